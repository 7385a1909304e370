import os
import subprocess
import sys

import pytest

SOURCE = """
from procbench_methods.shared.kernels import kernel

@kernel
def double(value):
    return 2 * value

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.fixture
def launch(tmp_path):
    """Runs a script with one kernel, and gives its answer and whether it skipped compiling."""
    (tmp_path / "script.py").write_text(SOURCE)
    # A file in place of a folder blocks writing, even for root.
    (tmp_path / "__pycache__").touch()
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}
    env = {**os.environ, **home, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, tmp_path / "script.py"]
    return lambda: subprocess.check_output(command, env=env, text=True).split()


def test_a_read_only_install_caches_in_the_users_folder(launch, tmp_path):
    assert launch() == ["42", "0"]
    assert list((tmp_path / "home").rglob("*.nbi"))
    assert launch() == ["42", "1"]


def test_works_with_no_writable_folder(launch, tmp_path):
    (tmp_path / "home").touch()
    assert launch() == ["42", "0"]

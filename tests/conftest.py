import os
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, so each keeps to one thread.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# A shell starts `make test &` with SIGINT ignored, which the processes that tests stop would
# inherit. A handler that does nothing is not inherited.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, lambda number, frame: None)

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the tests out of the user's cache and data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROCBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PROCBENCH_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("COLUMNS", "200")
        yield


class RealData(type(Path())):
    """`real_data / "inria"` is a plain path, and skips the test if the folder lacks it."""

    def __truediv__(self, part):
        path = Path(self, part)
        if not path.exists():
            pytest.skip(f"PROCBENCH_TEST_DATA has no {part}")
        return path


@pytest.fixture(scope="session")
def real_data(pytestconfig):
    folder = os.environ.get("PROCBENCH_TEST_DATA")
    if not folder:
        pytest.skip("PROCBENCH_TEST_DATA doesn't name a folder of real data")
    path = (pytestconfig.invocation_params.dir / folder).resolve()
    assert path.is_dir(), f"PROCBENCH_TEST_DATA names {path}, which is not a folder"
    return RealData(path)


@pytest.fixture(scope="session")
def unpacked(real_data, tmp_path_factory):
    """`unpacked("breakfast/labels-frames.tar.xz")` is the archive's one top folder."""
    folders = {}

    def unpack(name):
        if name not in folders:
            target = tmp_path_factory.mktemp("unpacked")
            with tarfile.open(real_data / name) as archive:
                archive.extractall(target, filter="data")
            (folders[name],) = target.iterdir()
        return folders[name]

    return unpack


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run a command in this process, from an empty folder."""
    from procbench.cli.main import main

    monkeypatch.chdir(tmp_path)

    def call(*words):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return subprocess.CompletedProcess(words, stop.value.code, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def command():
    """The words that start procbench as a process of its own."""
    return [sys.executable, "-m", "procbench"]


@pytest.fixture(scope="session")
def browser():
    """A headless Chromium that makes no connections of its own."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=Path(program), args=flags)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A timm model with a few random weights, as the value of `-p model=`."""
    import timm
    import torch

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("models") / "tiny"
    timm.models.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    return f"local-dir:{folder}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import procbench

        if procbench.choose_device() != "cuda":
            pytest.skip("there is no CUDA device")

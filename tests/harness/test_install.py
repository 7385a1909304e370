"""The package as users get it. Its dependencies come from this environment, to save time."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def call(*words, **more):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_outside_the_checkout(source, pytestconfig, tmp_path):
    root = pytestconfig.rootpath
    if source == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, root)
        (package,) = tmp_path.glob("*.whl")
    elif (root / ".git").exists() and shutil.which("git"):
        package = f"git+{root.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    home = tmp_path / "env"
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    site = next(home.glob("lib/*/site-packages"))
    # A path in a .pth file lends its packages, but not the editable install's own .pth file.
    lent = [entry for entry in sys.path if entry.endswith("site-packages")]
    (site / "lent.pth").write_text("\n".join(lent))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    call(python, "-m", "pip", "install", *offline, package, cwd=tmp_path)
    found = call(python, "-c", "import procbench_methods as m; print(m.__file__)", cwd=tmp_path)
    assert Path(found.strip()).is_relative_to(home)

    def procbench(*words):
        return call(home / "bin/procbench", *words, cwd=tmp_path)

    task = json.loads(procbench("run", "--method", "jointseqfl", "--json"))["results"][0]
    assert task["metrics"]["jaccard"] > 0.2
    procbench("leaderboard")
    assert "jointseqfl" in (tmp_path / "results/index.html").read_text()
    assert "paper1-table2" in procbench("list", "suites")
    assert "Wrote" in procbench("plugin", "new", "idea")

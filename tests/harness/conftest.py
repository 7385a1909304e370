import shutil
import sys

import pytest

import procbench
from tests.harness.fakes import Random
from tests.harness.helpers import FAKES, dataset_of, write_folder
from tests.harness.method_files import clusters
from tests.harness.processes import SEEDS
from tests.harness.reuse import ROWS


@pytest.fixture
def folder(tmp_path):
    """A dataset of two tasks, "tea" and "toast", in our own layout."""
    return write_folder(tmp_path / "data")


@pytest.fixture
def words(command, folder, tmp_path, monkeypatch):
    """The command that runs the method in fakes.py on `folder`."""
    monkeypatch.setenv("FAKE_LOG", str(tmp_path / "log"))
    monkeypatch.setenv("FAKE_FAULT", str(tmp_path / "fault"))
    monkeypatch.chdir(tmp_path)
    data = ["--dataset", "folder", "--data", str(folder)]
    return [*command, "run", "--method", f"{FAKES}:Random", *data, "--json"]


@pytest.fixture
def undisturbed(folder):
    """That method's scores when nothing goes wrong."""
    dataset = procbench.load_dataset("folder", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FAKE_LOG", raising=False)
        return procbench.run(Random(), dataset, seeds=SEEDS).results[0].metrics


@pytest.fixture
def clean_process(tmp_path, monkeypatch):
    """Leave no test's folders or modules for the next."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    # Bytecode is written as it is for users. Without it, each worker also compiles procbench anew.
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    yield
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture(scope="module")
def baselines(tmp_path_factory):
    """Results that hold only the baselines on `folder`, so that no test runs or counts those."""
    top = tmp_path_factory.mktemp("baselines")
    procbench.run("uniform", "folder", data=write_folder(top / "data"), out=top / "out")
    return top / "out"


@pytest.fixture
def in_worker(folder, baselines, tmp_path):
    """Runs on two tasks in a child process. Gives each method's cluster, and the units run."""

    def run(method, **more):
        outcome = procbench.run(method, "folder", data=folder, out=tmp_path / "out", **more)
        return clusters(outcome), outcome.ran

    shutil.copytree(baselines, tmp_path / "out")
    return run


@pytest.fixture
def here(tmp_path):
    """The same on one task, in this process."""

    def run(method, **more):
        outcome = procbench.run(method, dataset_of(ROWS), out=tmp_path / "out", **more)
        return clusters(outcome), outcome.ran

    run("uniform")  # So that the baselines aren't counted later.
    return run

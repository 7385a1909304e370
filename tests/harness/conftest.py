import pytest

import procbench
from tests.harness.fakes import Random
from tests.harness.helpers import FAKES, write_folder
from tests.harness.processes import SEEDS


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

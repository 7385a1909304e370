"""Names that aren't UTF-8, as old archives and other systems leave them."""

import json
import os
import shutil
import sys
from dataclasses import replace

import pytest

import procbench
from tests.harness.helpers import FAKES, task_of, write_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="others refuse such file names")

LATIN_1 = os.fsdecode(b"caf\xe9")
SHOWN = r"caf\udce9"
NOTED = """
import pathlib, procbench

class Noted(procbench.DiscoveryMethod):
    note: str = ""
    file: pathlib.Path | None = None

    def discover(self, task):
        return procbench.Discovery([[0] * video.rows for video in task.videos])
"""


def assert_refused(done):
    assert done.returncode == 2
    assert SHOWN in done.stderr
    assert "not valid UTF-8" in done.stderr


@pytest.mark.parametrize("what", ["task", "video"])
def test_such_a_file_name_is_refused_at_loading(cli, folder, what):
    if what == "task":
        (folder / "tea").rename(folder / LATIN_1)
    else:
        for file in list(folder.glob("tea/*/v0.*")):
            file.rename(file.with_stem(LATIN_1))
    assert_refused(cli("run", "--method", "uniform", "--dataset", "folder", "--data", folder))


@pytest.mark.parametrize(
    "task",
    [replace(task_of("AB"), steps=("A", LATIN_1)), task_of("AB", groups=[LATIN_1])],
    ids=["step", "group"],
)
def test_such_a_name_from_an_adapter_is_refused(task):
    with pytest.raises(procbench.InputError, match=r"caf\\udce9' is not valid UTF-8"):
        procbench.run("uniform", procbench.Dataset((task,)))


def test_such_a_name_on_the_command_line_is_refused(cli, folder, tmp_path):
    data = ["--dataset", "folder", "--data", folder]
    assert_refused(cli("score", folder / "tea/labels", *data, "--name", LATIN_1))
    (tmp_path / "noted.py").write_text(NOTED)
    for pair in (f"note={LATIN_1}", f"file={LATIN_1}"):
        assert_refused(cli("run", "--method", "noted.py:Noted", *data, "-p", pair))
    method = shutil.copy(FAKES, tmp_path / f"{LATIN_1}.py")
    assert_refused(cli("run", "--method", f"{method}:Random", *data))


def test_folders_may_have_such_names(cli, tmp_path):
    home = tmp_path / LATIN_1
    data = ["--dataset", "folder", "--data", write_folder(home / "data"), "--out", home / "out"]
    method = shutil.copy(FAKES, home)
    predictions = shutil.copytree(home / "data/tea/labels", tmp_path / "made" / LATIN_1)
    for words in (
        ["run", "--method", f"{method}:Random"],
        ["score", predictions, "--name", "mine"],
    ):
        done = cli(*words, *data, "--json", "--task", "tea")
        assert json.loads(done.stdout)["results"][0]["metrics"], done.stderr
    assert cli("leaderboard", home / "out", "--out", "board").returncode == 0
    assert "mine" in (tmp_path / "board/README.md").read_text()


def test_a_methods_error_may_hold_such_a_name(folder, tmp_path):
    class Failing(procbench.DiscoveryMethod):
        def discover(self, task):
            raise ValueError(LATIN_1)

    procbench.run(Failing, "folder", data=folder, tasks="tea", out=tmp_path / "out")
    (failed,) = [record for record in procbench.read_records(tmp_path / "out") if record.error]
    assert SHOWN in failed.error

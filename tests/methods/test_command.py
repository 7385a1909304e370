"""A program in another environment runs as a method."""

import csv
import json
import shlex
import shutil
import sys
import tempfile
import venv
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import procbench
from procbench import Dataset, InputError
from procbench.planning.plan import make_plan
from procbench.planning.request import make_request
from procbench_methods.discovery.command import Command
from tests.harness.helpers import task_of, wait_until, write_folder

EXAMPLE = Path(__file__).parents[2] / "examples/command/nearest_row.py"
PYTHON = shlex.join([sys.executable, "-S"])
ONE_TASK = Dataset((task_of("AABB./ABBBB"),))


def run(code, tmp_path, dataset=ONE_TASK, **params):
    script = tmp_path / "my script.py"
    script.write_text(f"import os, sys, pathlib\nout = pathlib.Path(sys.argv[2])\n{code}")
    return procbench.run(
        "command", dataset, params={"script": script, "interpreter": PYTHON} | params
    )


def test_the_example_reaches_the_board_from_another_environment_and_an_edit_runs_it_again(
    cli, tmp_path
):
    venv.create("env", symlinks=True)
    script = Path(shutil.copy(EXAMPLE, tmp_path))
    write_folder(tmp_path / "data")
    words = ["--debug", "run", "--method", "command", "--dataset", "folder", "--data", "data"]
    words += ["-p", f"script={script}", "-p", "interpreter=env/bin/python", "--seeds", 3, "--json"]

    def units():
        return json.loads(cli(*words).stdout)["units"]

    assert units() == {"ran": 18, "reused": 0}
    assert units() == {"ran": 0, "reused": 18}
    check = "import importlib.util\nassert importlib.util.find_spec('procbench') is None\n"
    script.write_text(script.read_text() + check)
    assert units() == {"ran": 6, "reused": 12}

    assert cli("leaderboard", "results", "--out", "board").returncode == 0
    with Path("board/leaderboard.csv").open() as file:
        (row,) = [row for row in csv.DictReader(file) if row["method"] == "command"]
    assert (row["seeds"], row["problems"]) == ("3", "")
    assert float(row["score"]) > 0.5
    assert str(tmp_path) not in row["command"]


def test_the_program_gets_no_labels_and_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "a b; touch hit $(touch hit) {seed}"
    task = task_of("AABB.", name)
    task = replace(task, videos=(replace(task.videos[0], name=name),))
    code = """
import json
given = pathlib.Path(sys.argv[1])
files = sorted(path.relative_to(given).as_posix() for path in given.rglob("*.*"))
about = json.loads((given / "task.json").read_text())
seen = [sys.argv[3:], files, about, os.environ.get("PROCBENCH_DATA")]
pathlib.Path("seen.json").write_text(json.dumps(seen))
(out / (about["videos"][0]["name"] + ".txt")).write_text("x\\nx\\ny\\ny\\n-1\\n")
"""
    outcome = run(code, tmp_path, Dataset((task,)), flags="--task={task} '{other} one'")
    assert outcome.results[0].metrics["mof"] == 1
    video = {"name": name, "rows": 5, "fps": 1, "segment_rows": 1, "group": None}
    assert json.loads(Path("seen.json").read_text()) == [
        ["2", "0", f"--task={name}", "{other} one"],
        [f"features/{name}.npy", "task.json"],
        {"task": name, "videos": [video]},
        None,
    ]
    assert not Path("hit").exists()


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("1 / 0", "my script.py exited with status 1. ZeroDivisionError: division by zero"),
        ("", "no prediction such as v0.txt"),
        ("(out / 'v0.txt').write_text('0\\n' * 500)", "v0.txt doesn't fit its video's 5 rows"),
        ("os.kill(os.getpid(), 9)", "was ended by signal 9."),
        ("for v in '01': (out / f'v{v}.txt').write_text('0\\n1\\n2\\n2\\n2')", "3 clusters"),
    ],
)
def test_a_fault_of_the_program_fails_its_unit_with_the_cause(code, error, tmp_path):
    (failure,) = run(code, tmp_path).failed
    assert error in failure["error"]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"script": "absent.py"}, "script=absent.py"),
        ({"interpreter": "absent/python"}, "no program absent/python"),
        ({"interpreter": ""}, "isn't executable"),
        ({"flags": "'open"}, "closing quotation"),
        ({"watch": "absent"}, "there is no absent"),
    ],
)
def test_wrong_parameters_are_refused_before_any_work(params, message, tmp_path):
    with pytest.raises(InputError, match=message):
        run("", tmp_path, **params)


def test_a_server_that_the_program_leaves_behind_doesnt_hold_up_the_unit(tmp_path, monkeypatch):
    monkeypatch.setattr("procbench_methods.discovery.command._RELAY_SECONDS", 0)
    script = tmp_path / "serve.sh"
    script.write_text(f"sleep 600 &\necho $! > '{tmp_path}/id'\necho 0 > \"$2/v0.txt\"\n")
    task = procbench.DiscoveryTask(videos=task_of("A").videos, steps=1)
    found = Command(script=script, interpreter="sh").discover(task)
    psutil.Process(int((tmp_path / "id").read_text())).kill()
    assert found.labels[0].tolist() == [0]


def test_a_timeout_ends_the_program_and_the_next_unit_removes_its_files(tmp_path, monkeypatch):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    script = tmp_path / "hang.sh"
    script.write_text(f"#!/bin/sh\nsleep 600 &\necho $$ $! > '{tmp_path}/ids'\nwait\n")
    script.chmod(0o755)
    data = write_folder(tmp_path / "data", tasks=["tea"])
    outcome = procbench.run("command", "folder", data=data, params={"script": script}, timeout=3)
    assert "timeout" in outcome.failed[0]["error"]

    def has_ended(number):
        try:
            return psutil.Process(number).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(has_ended(int(it)) for it in (tmp_path / "ids").read_text().split()), 20)
    assert len(list(temporary.iterdir())) == 1
    run("", tmp_path)
    assert list(temporary.iterdir()) == []


def test_among_all_methods_it_runs_only_with_a_script():
    def plan(params):
        request = make_request(method="all", dataset=ONE_TASK, params=params)
        return make_plan([request], device="cpu", baselines=False)

    reasons = {entry["method"]: entry["reason"] for entry in plan({}).skipped}
    assert reasons["command"] == "it needs -p script=..."
    given = plan({"command.script": EXAMPLE, "interpreter": PYTHON})
    assert "command" in {unit.info.method.name for unit in given.units.values()}

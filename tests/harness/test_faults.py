"""Real processes, killed and crashed."""

import json
import random
import re
import signal
import sys
import time

import psutil
import pytest

import procbench
from tests.harness.helpers import wait_until
from tests.harness.processes import SEEDS, alive, calls, finish, start


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_goes_on_to_the_same_scores(words, tmp_path, undisturbed, stop):
    words += ["--seeds", str(SEEDS), "--jobs", "2"]
    first = start(words, FAKE_SECONDS="0.3")
    wait_until(lambda: len(calls(tmp_path)) >= 4)
    time.sleep(random.Random(stop).uniform(0, 0.3))
    workers = [child.pid for child in psutil.Process(first.pid).children(recursive=True)]
    first.send_signal(stop)
    errors = first.communicate(timeout=100)[1]
    if stop != signal.SIGKILL:
        assert first.returncode == 130
        assert "Traceback" not in errors
        assert not any(map(alive, workers))
    wait_until(lambda: not any(map(alive, workers)))
    done = {(r.task, str(r.seed)) for r in procbench.read_records(tmp_path / "results")}
    assert len(workers) == 2
    assert 0 < len(done) < 2 * SEEDS

    (tmp_path / "log").unlink()
    assert finish(start(words))["results"][0]["metrics"] == undisturbed
    redone = {(task, seed) for task, seed, _ in calls(tmp_path)}
    assert not redone & done
    assert len(redone | done) == 2 * SEEDS


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", "ZeroDivisionError: division by zero (.../fakes.py, line"),
        ("exit", "exited with status 3"),
        ("kill", "died of signal 9"),
        ("hang", "timeout of 4 s"),
    ],
)
def test_a_fault_costs_one_unit_which_is_tried_again(words, cli, tmp_path, fault, message):
    (tmp_path / "fault").write_text(fault)
    words = [*words[3:], *(["--timeout", "4"] if fault == "hang" else [])]
    done = cli(*words)
    outcome = json.loads(done.stdout)
    assert done.returncode == 1
    assert [failure["task"] for failure in outcome["failed"]] == ["tea"]
    assert (list(outcome["results"][0]["tasks"]), outcome["results"][0]["metrics"]) == (
        ["toast"],
        {},
    )
    (recorded,) = [r for r in procbench.read_records("results") if r.error]
    assert message in recorded.error

    (tmp_path / "fault").unlink()
    done = cli(*words)
    assert (done.returncode, json.loads(done.stdout)["units"]["ran"]) == (0, 1)
    assert not any(record.error for record in procbench.read_records("results"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can end a process for its parent")
def test_a_worker_stuck_in_native_code_dies_with_the_run(words, tmp_path):
    (tmp_path / "fault").write_text("spin")
    run = start(words)
    wait_until(lambda: calls(tmp_path))
    worker = psutil.Process(int(calls(tmp_path)[0][2]))
    time.sleep(0.2)
    run.kill()
    try:
        wait_until(lambda: not alive(worker.pid), 20)
    finally:
        if alive(worker.pid):
            worker.kill()
        run.communicate()


def test_two_runs_share_a_folder(words, tmp_path, undisturbed):
    runs = [start([*words, "--seeds", str(SEEDS)], FAKE_SECONDS="0.05") for _ in range(2)]
    assert [finish(run)["results"][0]["metrics"] for run in runs] == [undisturbed] * 2
    records = procbench.read_records("results")
    assert len(records) == 3 * 2 * SEEDS
    assert all(procbench.read_prediction("results", record) for record in records)
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.slow
def test_serial_and_parallel_runs_agree(folder):
    serial, parallel = (
        procbench.run("kmeans,features-fl", "folder", data=folder, seeds=2, jobs=jobs).results
        for jobs in (1, 2)
    )
    assert len(serial) == 2
    assert [result.tasks for result in serial] == [result.tasks for result in parallel]


def test_an_absurd_number_of_jobs_is_refused(cli):
    done = cli("run", "--method", "uniform", "--jobs", 100_000)
    assert done.returncode == 2
    assert "--jobs" in done.stderr


FORKING = """
import os, sys
import numpy as np
import procbench

class Forking(procbench.DiscoveryMethod):
    ending: str

    def discover(self, task):
        child = os.fork()
        if child == 0:
            if self.ending == "raise":
                raise ValueError("in the child")
            if self.ending != "return":
                sys.exit(int(self.ending))
            return procbench.Discovery([np.zeros(video.rows, int) for video in task.videos])
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        print(f"The child ended with {status}.")
        return procbench.Discovery([np.arange(video.rows) % 3 for video in task.videos])
"""


@pytest.mark.parametrize("place", [["--timeout", "20"], ["--debug"]], ids=["worker", "in-process"])
def test_a_method_that_forks_gets_the_parents_answer(command, folder, tmp_path, place):
    (tmp_path / "forking.py").write_text(FORKING)
    (tmp_path / "suite.yaml").write_text(
        "runs: [{method: 'forking.py:Forking', dataset: folder, data: data, task: tea,"
        " sweep: {ending: ['0', '3', raise, return]}}]"
    )
    run = start([*command, "run", "suite.yaml", "--json", *place], cwd=tmp_path)
    out, errors = run.communicate(timeout=200)
    outcome = json.loads(out)
    assert outcome["failed"] == []
    assert re.findall(r"ended with (\d+)", errors) == ["0", "3", "1", "0"]
    assert "ValueError: in the child" in errors
    assert [len(result["procedures"]["tea"]) for result in outcome["results"]] == [3] * 4

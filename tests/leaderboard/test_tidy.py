"""Results in a notebook: rows, frames and tables."""

import csv
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import procbench
from procbench import Dataset, InputError
from procbench_leaderboard import score_frame, score_rows
from tests.harness.helpers import task_of

VARIED = "/".join("A" * cut + "B" * (8 - cut) for cut in (1, 2, 3, 4, 5, 6, 2, 3, 2, 2))
DATA = Dataset((task_of(VARIED, "tea"), task_of("/".join(["AABBBBB."] * 10), "toast")))


def test_rows_and_frames_hold_each_task_and_seed():
    outcome = procbench.run("uniform,constant", DATA, seeds=2, steps=2)
    frame = outcome.frame()
    assert (len(frame), set(frame["steps"])) == (8, {2})
    means = frame.groupby("method")["jaccard"].mean().to_dict()
    assert means == pytest.approx({it.method: it.metrics["jaccard"] for it in outcome.results})
    assert outcome.results[0].frame().to_dict("records") == outcome.rows()[:4]


def test_intervals_are_the_boards_and_a_tasks_are_those_of_a_run_on_it_alone(cli):
    outcome = procbench.run("uniform", DATA, out="results")
    cli("leaderboard", "results", "--out", "board")
    with Path("board/leaderboard.csv").open() as file:
        board = {row["method"]: row for row in csv.DictReader(file)}
    for source in ("results", outcome, procbench.read_records("results")):
        rows = score_rows(source)
        assert [row["method"] for row in rows] == ["uniform", "constant"]
        for name in ("score", "low", "high"):
            assert rows[0][name] == pytest.approx(float(board["uniform"][name]), abs=1e-6)

    by_task = score_frame(outcome.results[0], by="task").set_index("task")
    (alone,) = score_rows(procbench.run("uniform", DATA, tasks="tea"))
    assert alone["low"] < alone["high"]
    assert by_task.loc["tea", ["low", "high"]].tolist() == [alone["low"], alone["high"]]


def test_each_step_has_its_scores():
    outcome = procbench.run("uniform", DATA, tasks="toast")
    columns = ["step", "rows", "iou", "precision", "recall"]
    # The clusters are 00001111 and the truth is AABBBBB., in each of ten videos.
    assert score_frame(outcome, by="step")[columns].to_numpy().tolist() == [
        ["A", 20, 2 / 4, 2 / 4, 1],
        ["B", 50, 3 / 6, 3 / 4, 3 / 5],
    ]
    with pytest.raises(InputError, match="method, task, step"):
        score_rows(outcome, by="video")


class Fails(procbench.DiscoveryMethod):
    text: str = ""

    def discover(self, task):
        if task.name == "toast":
            raise ValueError("<i>")
        return procbench.Discovery([np.zeros(video.rows, int) for video in task.videos])


def test_a_notebooks_tables_show_the_scores_and_escape_all_text():
    tasks = (replace(DATA.tasks[0], name="<b>tea"), DATA.tasks[1])
    outcome = procbench.run([Fails(text="<u>"), "uniform"], Dataset(tasks, notes=("<s>",)))
    failing, uniform = outcome.results
    pages = [it._repr_html_() for it in (outcome, failing, *failing.records)]
    for tag in "bius":
        assert f"<{tag}>" not in "".join(pages)
        assert f"&lt;{tag}&gt;" in "".join(pages)
    assert f"<td>{100 * uniform.metrics['jaccard']:.1f}</td>" in pages[0]
    assert "incomplete" in pages[1]


def test_only_frames_need_pandas():
    code = """
import sys
sys.modules["pandas"] = None
import procbench, procbench_leaderboard
outcome = procbench.run("uniform", procbench.load_dataset("demo", options={"videos": 2}))
assert outcome.rows() and outcome._repr_html_() and procbench_leaderboard.score_rows(outcome)
"""
    subprocess.run([sys.executable, "-c", code], check=True)

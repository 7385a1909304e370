"""Storing, resuming and merging results."""

import errno
import json
import os
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest

import procbench
from procbench import metrics
from tests.harness.fakes import First, Random
from tests.harness.helpers import FAKES, write_folder


def run(folder, out, method=None, **settings):
    """In this process, which is quicker than a worker."""
    dataset = procbench.load_dataset("folder", folder)
    return procbench.run(method or Random(), dataset, out=out, **settings)


def saved(out, pattern="*.json"):
    return sorted(out.glob(f"*/random*/{pattern}"))


def test_a_second_run_reuses_everything_and_rewrites_nothing(folder, tmp_path):
    first = run(folder, out := tmp_path / "out", seeds=2)
    stamps = [path.stat().st_mtime_ns for path in saved(out)]
    second = run(folder, out, seeds=2)
    assert (first.ran, second.ran, second.reused) == (12, 0, 12)
    assert second.results == first.results
    assert [path.stat().st_mtime_ns for path in saved(out)] == stamps
    assert run(folder, out, seeds=2, force=True).ran == 12


def test_a_score_does_not_depend_on_what_else_ran(folder):
    alone = run(folder, None, tasks="toast").results[0]
    together = run(folder, None, ["kmeans", Random()]).results[1]
    assert alone.tasks["toast"] == together.tasks["toast"]


def test_only_the_task_whose_file_changed_runs_again(folder, tmp_path):
    procbench.run(f"{FAKES}:Random", "folder", data=folder, out=tmp_path / "out")
    np.save(path := folder / "tea/features/v0.npy", np.load(path) + 1)
    assert procbench.run(f"{FAKES}:Random", "folder", data=folder, out=tmp_path / "out").ran == 1


def test_an_edit_to_a_method_or_to_a_file_that_it_imports_runs_it_again(folder, tmp_path):
    (tmp_path / "neighbour.py").write_text("CLUSTER = 0")
    (tmp_path / "mine.py").write_text(
        "import procbench\nfrom neighbour import CLUSTER\n"
        "class Mine(procbench.DiscoveryMethod):\n"
        "    def discover(self, task):\n"
        "        return procbench.Discovery([[CLUSTER] * v.rows for v in task.videos])\n"
    )
    method, out = f"{tmp_path}/mine.py:Mine", tmp_path / "out"
    run(folder, out, method)
    assert run(folder, out, method).ran == 0
    for name in ("neighbour.py", "mine.py"):
        (tmp_path / name).write_text((tmp_path / name).read_text() + "\n# Edited\n")
        assert run(folder, out, method).ran == 2


NEIGHBOURLY = """
import pathlib, procbench
class Mine(procbench.DiscoveryMethod):
    file: pathlib.Path | None = None
    def discover(self, task):
        import utils
        return procbench.Discovery([[utils.CLUSTER] * v.rows for v in task.videos])
"""


def test_each_file_method_gets_its_own_neighbours(folder, tmp_path):
    for name, cluster in (("a", 0), ("b", -1)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "utils.py").write_text(f"CLUSTER = {cluster}")
        for file in (f"{name}.py", "same.py"):
            (tmp_path / name / file).write_text(NEIGHBOURLY)
    outcome = procbench.run([f"{tmp_path}/{n}/{n}.py:Mine" for n in "ab"], "folder", data=folder)
    assert [result.metrics["jaccard"] > 0 for result in outcome.results] == [True, False]
    with pytest.raises(procbench.InputError, match="Rename one"):
        procbench.run([f"{tmp_path}/{n}/same.py:Mine" for n in "ab"], "folder", data=folder)


def test_a_program_beside_the_file_of_a_method_stays_loaded(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/mine.py").write_text("class Mine: ...")
    (tmp_path / "study/__main__.py").write_text(
        "import sys, procbench\n"
        "for _ in range(2):\n"
        "    procbench.load_target('study/mine.py:Mine')\n"
        "print('__main__' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-m", "study"], cwd=tmp_path, text=True)
    assert output.strip() == "True"


def test_a_file_that_a_parameter_names_is_part_of_the_method(folder, tmp_path):
    (tmp_path / "utils.py").write_text("CLUSTER = 0")
    (tmp_path / "mine.py").write_text(NEIGHBOURLY)
    method, params, ran = f"{tmp_path}/mine.py:Mine", {"file": tmp_path / "weights"}, []
    for weights in ("old", "old", "newer"):
        (tmp_path / "weights").write_text(weights)
        ran.append(run(folder, tmp_path / "out", method, params=params).ran)
    assert ran == [6, 0, 2]


def test_a_narrower_run_forgets_nothing(folder, tmp_path):
    run(folder, out := tmp_path / "out", seeds=2, metrics="cte_f1")
    run(folder, out, tasks="tea", force=True)
    for record in procbench.read_records(out):
        assert (len(record.cohort), record.seeds, "cte_f1" in record.scores) == (2, 2, True)


def test_overlapping_runs_each_keep_a_whole_table(cli, tmp_path):
    folder = write_folder(tmp_path / "three", tasks="abc")
    for tasks in ("a,b", "b,c"):
        run(folder, tmp_path / "results", tasks=tasks)
    cli("leaderboard")
    board = (tmp_path / "results/README.md").read_text()
    assert ("(a, b)" in board, "(b, c)" in board, "no result for" in board) == (True, True, False)


def test_an_edit_that_fails_loses_its_rank_until_it_is_undone(cli, folder, tmp_path):
    shown = []
    for fault in ("", "1 / 0; ", ""):
        source = FAKES.read_text().replace("print(", f"{fault}print(")
        (tmp_path / "mine.py").write_text(source)
        run(folder, tmp_path / "results", f"{tmp_path}/mine.py:Random")
        cli("leaderboard")
        shown.append("ZeroDivisionError" in (tmp_path / "results/README.md").read_text())
    assert shown == [False, True, False]


def test_other_parameters_settings_and_data_never_replace_a_result(folder, tmp_path):
    run(folder, out := tmp_path / "out")
    run(folder, out, Random(stay=2))
    run(folder, out, steps=2)
    run(folder, out, normalize="unit")
    run(write_folder(tmp_path / "other", text="AB/BA"), out)
    assert len(saved(out)) == 10


def test_reused_records_learn_of_the_wider_run(folder, tmp_path):
    for task in ("tea", "toast"):
        run(folder, out := tmp_path / "out", tasks=task)
    assert run(folder, out).ran == 0
    assert all(set(record.cohort) == {"tea", "toast"} for record in procbench.read_records(out))


def test_scores_can_be_recomputed_from_predictions_and_from_counts(folder, tmp_path):
    run(folder, tmp_path / "merged/from-another-machine")
    tasks = {task.name: task for task in procbench.load_dataset("folder", folder).tasks}
    records = procbench.read_records(tmp_path / "merged")
    assert {record.method.name for record in records} == {"Random", "uniform", "constant"}
    for record in records:
        labels = procbench.read_prediction(tmp_path / "merged", record).labels
        assert metrics.step_f1(tasks[record.task].truth, labels) == record.scores["step_f1"]
        assert metrics.from_overlaps("mof", record.overlap_counts()) == record.scores["mof"]


def test_another_metric_is_taken_from_the_saved_prediction(folder, tmp_path):
    run(folder, out := tmp_path / "out")
    later = run(folder, out, metrics="video_mof")
    assert later.ran == 0
    assert later.results[0].metrics == run(folder, None, metrics="video_mof").results[0].metrics
    assert all("video_mof" in record.scores for record in procbench.read_records(out))


def test_finished_folds_serve_a_run_of_all_of_them(folder, tmp_path):
    run(folder, out := tmp_path / "out", First(), folds=1)
    whole = run(folder, out, First())
    assert (whole.reused, whole.ran) == (4, 8)
    assert whole.results[0].metrics == run(folder, None, First()).results[0].metrics


def test_a_record_holds_no_absolute_path_and_its_command_makes_it_again(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_DATA", str(write_folder(tmp_path / "sets/folder").parent))
    shutil.copy(FAKES, tmp_path / "my method.py")
    flags = ["--steps", 2, "--seeds", 2, "--task", "TEA", "-p", "stay=3", "-o", "background=none"]
    cli("run", "--method", tmp_path / "my method.py:Random", "--dataset", "folder", *flags)
    assert not any(str(tmp_path) in path.read_text() for path in tmp_path.rglob("*.json"))
    first = [r for r in procbench.read_records("results") if r.method.params]
    assert cli(*shlex.split(first[0].command)[1:], "--out", "again").returncode == 0
    again = [r for r in procbench.read_records("again") if r.method.params]
    assert len(first) == 2
    assert [(r.key, r.scores) for r in again] == [(r.key, r.scores) for r in first]


@pytest.mark.parametrize("pattern", ["*.json", "*.npz"])
@pytest.mark.parametrize("damage", [b"", b"{}", b"[]", b"PK\x03\x04 cut short", b"\xff" * 40])
def test_a_damaged_file_costs_only_its_unit(folder, tmp_path, caplog, pattern, damage):
    first = run(folder, out := tmp_path / "out")
    (path := saved(out, pattern)[0]).write_bytes(damage)
    assert len(procbench.read_records(out)) == (5 if pattern == "*.json" else 6)
    second = run(folder, out)
    assert f"{path} is damaged" in caplog.text
    assert (second.ran, second.results[0].metrics) == (1, first.results[0].metrics)


def test_a_record_from_a_later_release_is_never_replaced(folder, tmp_path):
    run(folder, out := tmp_path / "out")
    (path := saved(out)[0]).write_text(later := json.dumps({"format_version": 99}))
    with pytest.raises(procbench.InputError, match="format version 99"):
        run(folder, out, force=True)
    assert path.read_text() == later


def test_a_full_disk_loses_nothing_and_says_so(cli, folder, tmp_path, monkeypatch):
    words = ["run", "--method", "uniform", "--dataset", "folder", "--data", folder]
    cli(*words)
    before = {path: path.read_bytes() for path in (tmp_path / "results").rglob("[!.]*.*")}

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    done = cli(*words, "--force")
    assert done.returncode == 1
    assert "Can't write results/folder/uniform/" in done.stderr
    assert "No space left on device" in done.stderr
    assert len(before) == 8
    after = {path: path.read_bytes() for path in (tmp_path / "results").rglob("*.*")}
    assert after == before | {tmp_path / "results/.lock": b""}


def test_a_failure_never_replaces_a_finished_result(folder, tmp_path, monkeypatch):
    run(folder, out := tmp_path / "out")
    (tmp_path / "fault").write_text("raise")
    monkeypatch.setenv("FAKE_FAULT", str(tmp_path / "fault"))
    assert len(run(folder, out, force=True).failed) == 1
    assert len(saved(out, "*.seed0.json")) == 2
    assert str(FAKES.parent) not in saved(out, "*.failed.json")[0].read_text()

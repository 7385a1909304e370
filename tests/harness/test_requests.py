"""That a run gives all that was asked for, and says truly what it found."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import procbench
from procbench.results import store
from tests.harness.helpers import FAKES, dataset_of, write_folder


def run_suite(cli, tmp_path, *runs, **top):
    runs = [{"dataset": "folder", "data": "data", "method": "uniform", **run} for run in runs]
    (tmp_path / "suite.yaml").write_text(json.dumps({"runs": runs, **top}))
    return cli("run", "suite.yaml", "--json")


def test_suite_entries_that_share_a_unit_both_get_their_metrics(cli, folder, tmp_path):
    done = run_suite(
        cli,
        tmp_path,
        {"metrics": "cte_f1"},
        {"metrics": "video_mof"},
        {"metrics": "asot_f1", "task": "tea", "seeds": 2},
    )
    whole, tea = json.loads(done.stdout)["results"]
    assert {"cte_f1", "video_mof"} <= set(whole["metrics"])
    assert "asot_f1" in tea["metrics"]
    (toast,) = [
        record
        for record in procbench.read_records("results")
        if (record.method.name, record.task) == ("uniform", "toast")
    ]
    assert "--metrics cte_f1,video_mof" in toast.command


def test_a_later_entry_that_is_not_traced_loses_no_curve(cli, folder, tmp_path):
    method = f"{FAKES}:First"
    run_suite(cli, tmp_path, {"method": method, "trace": True}, {"method": method, "steps": 2})
    records = [r for r in procbench.read_records("results") if r.method.name == "fakes.py:First"]
    traced = [record for record in records if record.settings.steps is None]
    assert ["training/jaccard" in record.curves for record in traced] == [True, True]


@pytest.mark.parametrize("metric", ["order_agreement", "linked_jaccard", "completion_f1"])
def test_a_suite_cannot_rank_by_what_the_board_cannot(cli, folder, tmp_path, metric):
    done = run_suite(cli, tmp_path, {}, rank_by=metric)
    assert done.returncode == 2
    assert metric in done.stderr


def test_a_suite_of_two_tracks_says_which_one_its_metric_cannot_rank(cli, folder, tmp_path):
    done = run_suite(cli, tmp_path, {"method": "uniform,uniform-spaced"}, rank_by="mof")
    assert done.returncode == 0
    assert "completion is ranked by completion_f1" in done.stderr


@pytest.mark.parametrize(
    ("text", "tasks"),
    [
        ("salt, pepper", ["salt, pepper"]),
        ('"Salt, pepper", tea', ["salt, pepper", "tea"]),
        ("tea, toast", ["tea", "toast"]),
    ],
)
def test_a_task_with_a_comma_can_be_chosen_and_its_command_repeats(cli, tmp_path, text, tasks):
    write_folder(tmp_path / "data", tasks=["salt, pepper", "tea", "toast"])
    flags = ["--data", "data", "--json"]
    done = cli("run", "--method", "uniform", "--dataset", "folder", "--task", text, *flags)
    assert list(json.loads(done.stdout)["results"][0]["tasks"]) == tasks
    again = cli(*shlex.split(procbench.read_records("results")[0].command)[1:], *flags)
    assert list(json.loads(again.stdout)["results"][0]["tasks"]) == tasks


def test_metrics_that_are_named_are_printed(cli, folder):
    data = ["--dataset", "folder", "--data", folder, "--task", "tea"]
    for words in (["run", "--method", "uniform"], ["score", folder / "tea/labels"]):
        printed = cli(*words, *data, "--metrics", "mof,frame_f1").stdout.split()
        assert {"mof", "frame_f1"} <= set(printed)
        assert "step_recall" not in printed


def test_a_metric_of_another_track_is_refused(cli):
    done = cli("run", "--method", "uniform", "--metrics", "action_recall")
    assert (done.returncode, "is a completion metric" in done.stderr) == (2, True)


class Halves(procbench.DiscoveryMethod):
    needs = ()

    def discover(self, task):
        labels = [np.where(np.arange(v.rows) < v.rows / 2, 0, task.steps - 1) for v in task.videos]
        return procbench.Discovery(labels, notes=["It cut each video in two."])


def test_the_clusters_reported_are_those_that_hold_a_row():
    (result,) = procbench.run(Halves, dataset_of("AABBCC"), steps=15).results
    assert result.clusters == {"task": 2}
    assert result.records[0].notes == ("It cut each video in two.",)


def test_a_class_can_say_that_it_needs_no_features(folder):
    for path in folder.rglob("*.npy"):
        path.unlink()
    (result,) = procbench.run(Halves, "folder", data=folder).results
    assert result.records[0].method.needs == ()
    assert result.metrics["jaccard"] > 0


def test_an_unknown_need_is_refused():
    class Mistaken(Halves):
        needs = ("feature",)

    with pytest.raises(procbench.InputError, match="`needs` of Mistaken"):
        procbench.run(Mistaken, dataset_of("AB"))


def test_runs_that_save_one_unit_at_once_keep_each_others_metrics(tmp_path):
    (result,) = procbench.run("uniform", dataset_of("AABB"), out=tmp_path).results
    (record,) = result.records
    added = [f"metric{number}" for number in range(16)]

    def save(name):
        store.save_unit(tmp_path, record.model_copy(update={"scores": {name: 1.0}}), None)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(save, added))
    assert set(added) <= set(store.read_record(store.record_path(tmp_path, record)).scores)

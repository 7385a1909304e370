"""Suites of several datasets, and methods that a suite doesn't list."""

import json

import pytest

from tests.harness.helpers import FAKES, write_folder

SMALL_DEMO = {"name": "demo", "task": "brew_coffee", "options": {"videos": 3}}


@pytest.fixture
def run_suite(cli, tmp_path):
    write_folder(tmp_path / "all/folder")

    def call(runs, *flags):
        (tmp_path / "suite.yaml").write_text(json.dumps({"runs": runs}))
        return cli("--debug", "run", "suite.yaml", "--data", "all", "--json", *flags)

    return call


def results_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["results"]


def test_each_dataset_of_a_run_has_its_own_tasks_and_options(run_suite):
    run = {"method": "uniform", "dataset": ["folder", SMALL_DEMO], "task": "tea"}
    results = results_of(run_suite([run]))
    assert [(result["dataset"], list(result["tasks"])) for result in results] == [
        ("folder", ["tea"]),
        ("demo", ["brew_coffee"]),
    ]
    assert [result["options"] for result in results] == [{}, {"videos": 3}]


def test_data_holds_all_datasets_also_when_one_is_chosen(run_suite, tmp_path):
    write_folder(tmp_path / "all/other", tasks=["soup"])
    run = {"method": "uniform", "dataset": ["folder", SMALL_DEMO]}
    (result,) = results_of(run_suite([run], "--dataset", "folder"))
    assert "tea" in result["tasks"]


def test_a_new_method_takes_the_settings_of_its_tracks_runs(run_suite):
    runs = [
        {"method": "kmeans", "dataset": "folder", "steps": [2, 3]},
        {"method": "fl", "dataset": "folder", "steps": 2, "params": {"states": 5}},
        {"method": "uniform-spaced", "dataset": "folder", "seen": 1},
    ]
    results = results_of(run_suite(runs, "--method", f"{FAKES}:Random,uniform-spaced"))
    assert sorted((result["method"], result["settings"]["steps"]) for result in results) == [
        ("fakes.py:Random", 2),
        ("fakes.py:Random", 3),
        ("uniform-spaced", None),
    ]


def test_only_a_method_that_can_be_fitted_joins_recognition(run_suite):
    runs = [
        {"method": "constant", "dataset": [SMALL_DEMO]},
        {"method": "nearest-centroid", "dataset": [SMALL_DEMO], "labelled": 1},
    ]
    results = results_of(run_suite(runs, "--method", f"{FAKES}:Random,uniform"))
    assert sorted((result["method"], result["track"]) for result in results) == [
        ("fakes.py:Random", "discovery"),
        ("uniform", "discovery"),
        ("uniform", "recognition"),
    ]


@pytest.mark.parametrize(
    ("run", "method", "message"),
    [
        ({}, "uniform-spaced", "this suite has no such runs"),
        ({}, "unifrom", "Did you mean 'uniform'"),
        ({"dataset": []}, "all", "run 1: Bad key dataset"),
        ({"dataset": [{"name": "demo", "tsak": "a"}]}, "all", "Did you mean 'task'"),
        ({"dataset": ["demo", "folder"], "data": "here"}, "all", "this run has several"),
    ],
)
def test_what_cannot_run_is_refused(cli, tmp_path, run, method, message):
    runs = [{"method": "uniform", "dataset": "demo", **run}]
    (tmp_path / "suite.yaml").write_text(json.dumps({"runs": runs}))
    done = cli("run", "suite.yaml", "--method", method)
    assert done.returncode == 2
    assert message in done.stderr

"""A search chooses on other tasks than it scores, and makes one row."""

import json
import shlex

import pytest

import procbench
from procbench import Dataset, InputError
from procbench_leaderboard import sweep_figure
from procbench_leaderboard.board.descriptions import tags
from procbench_leaderboard.ranking.tables import make_tables
from tests.harness.fakes import Cut, Spend
from tests.harness.helpers import FAKES, task_of, write_folder

EARLY, MIDDLE, LATE = ("/".join(["A" * cut + "B" * (12 - cut)] * 5) for cut in (3, 6, 9))
GRID = {"cut": [3, 6, 9]}


def dataset(**texts):
    return Dataset(tuple(task_of(text, name) for name, text in texts.items()))


def chosen(outcome):
    choices = outcome.results[0].search["choices"]
    return {task: choice["params"]["cut"] for task, choice in choices.items()}


def rows_by_tasks(folder):
    tables = make_tables(procbench.read_records(folder))
    return {table.tasks: {row.name: row for row in table.rows} for table in tables}


@pytest.mark.parametrize("validate", [None, "b"])
def test_a_tasks_own_labels_never_choose_its_parameters(validate):
    def search(a, b):
        return procbench.tune(Cut, dataset(a=a, b=b), grid=GRID, validate=validate)

    for other, best_on_other in ((EARLY, 3), (LATE, 9)):
        for own in (EARLY, MIDDLE, LATE):
            outcome = search(own, other)
            assert chosen(outcome)["a"] == best_on_other
            plain = procbench.run(Cut(cut=best_on_other), dataset(a=own)).results[0]
            assert outcome.results[0].tasks["a"] == plain.tasks["a"]


def test_each_task_is_chosen_for_by_the_mean_of_all_others():
    outcome = procbench.tune(Cut, dataset(a=EARLY, b=LATE, c=LATE), grid={"cut": "3,9"})
    # b and c see a tie, which the first value wins.
    assert chosen(outcome) == {"a": 9, "b": 3, "c": 3}
    choice = outcome.results[0].search["choices"]["a"]
    assert choice["tasks"] == ["b", "c"]
    assert [trial["score"] for trial in choice["trials"]] == [pytest.approx(1 / 3), 1]


def test_the_result_is_one_row_beside_the_plain_run_and_the_trials_stay_apart(tmp_path):
    data = dataset(a=EARLY, b=LATE)
    procbench.run(Cut, data, out=tmp_path)
    outcome = procbench.tune(Cut, data, grid=GRID, seeds=2, out=tmp_path)
    assert (outcome.ran, chosen(outcome)) == (12, {"a": 9, "b": 3})

    (rows,) = rows_by_tasks(tmp_path).values()
    assert sorted(rows) == ["Cut", "Cut (tuned)", "constant", "uniform"]
    tuned = rows["Cut (tuned)"]
    assert tags(tuned) == ("tuned on other tasks",)
    assert tuned.score("jaccard") == pytest.approx(1 / 3)
    assert rows["Cut"].score("jaccard") == pytest.approx(7 / 12)
    assert procbench.read_prediction(tmp_path, tuned.records["a", 1]).labels[0].sum() == 3

    (line,) = sweep_figure(tmp_path / ".trials").as_dict()["lines"]
    assert [point["value"] for point in line["points"]] == ["3", "6", "9"]

    again = procbench.tune(Cut, data, grid=GRID, out=tmp_path)
    assert (again.ran, again.reused) == (0, 6)
    procbench.tune(Cut, data, grid={"cut": [3, 6]}, out=tmp_path)
    (rows,) = rows_by_tasks(tmp_path).values()
    searches = [row for name, row in rows.items() if name.startswith("Cut (tuned, search ")]
    assert [(row.seeds, row.problems) for row in searches] == [((0,), ())] * 2


def test_a_validated_search_is_ranked_on_the_other_tasks_with_the_plain_runs(tmp_path):
    data = dataset(a=EARLY, b=LATE, c=LATE)
    procbench.run(Cut, data, out=tmp_path)
    outcome = procbench.tune(Cut, data, grid=GRID, validate="c", out=tmp_path)
    assert (outcome.ran, chosen(outcome)) == (5, {"a": 9, "b": 9})
    tables = rows_by_tasks(tmp_path)
    assert sorted(tables["a", "b", "c"]) == ["Cut", "constant", "uniform"]
    assert sorted(tables["a", "b"]) == ["Cut", "Cut (tuned)", "constant", "uniform"]
    assert not any(row.problems for rows in tables.values() for row in rows.values())


def test_nothing_is_chosen_from_a_grid_of_which_a_point_failed(tmp_path):
    data = dataset(a=EARLY, b=LATE)
    outcome = procbench.tune(Cut(fails_at=9), data, grid=GRID, out=tmp_path)
    assert (outcome.results, len(outcome.failed)) == ([], 2)
    assert procbench.read_records(tmp_path) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dataset": dataset(a=EARLY)}, "two tasks or more, and has only a. A task's own labels"),
        ({"tasks": "b"}, "has only b"),
        ({"validate": "a,b"}, "leaves no task to score"),
        ({"validate": "z"}, "z"),
        ({"grid": {"cut": "3,03"}}, "two different values"),
        ({"grid": {"cut": ""}}, "no value for cut"),
        ({"grid": {"cutt": [1, 2]}}, "cutt"),
        ({"grid": {"cut": "3,x"}}, "cut=x"),
        ({"params": {"cut": 3}}, "cut is in the grid"),
        ({"steps": "2,3"}, "one value of --steps"),
        ({"method": "kmeans,cte"}, "one method"),
        ({"metric": "completion_f1"}, "ranks discovery"),
    ],
)
def test_wrong_input_is_refused_before_any_work(arguments, message, tmp_path):
    usual = {"method": Cut, "dataset": dataset(a=EARLY, b=LATE), "grid": GRID}
    with pytest.raises(InputError, match=message):
        procbench.tune(**usual | arguments, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("method", "grid", "settings", "track", "metric"),
    [
        ("kmeans", {"dimensions": [1, 2]}, {"labelled": 1, "folds": 1}, "recognition", "jaccard"),
        ("kmeans", {"dimensions": [1, 2]}, {"steps": "auto"}, "discovery", "strict_jaccard"),
        (Spend, {"budgets": [0, 1]}, {"seen": 1, "folds": 1}, "completion", "completion_f1"),
    ],
)
def test_every_track_can_be_tuned(method, grid, settings, track, metric, tmp_path):
    data = dataset(a=EARLY, b=LATE)
    outcome = procbench.tune(method, data, grid=grid, out=tmp_path, **settings)
    (result,) = outcome.results
    assert (result.track, result.search["metric"]) == (track, metric)
    (rows,) = rows_by_tasks(tmp_path).values()
    assert rows[f"{result.method} (tuned)"].score(metric) == pytest.approx(result.metrics[metric])


def test_the_recorded_command_makes_the_row_again(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_DATA", str(tmp_path))
    write_folder(tmp_path / "folder")
    (tmp_path / "fakes.py").write_text(FAKES.read_text())
    words = ["--method", "fakes.py:Random", "--dataset", "folder", "--grid", "stay=1,3"]
    first = cli("tune", *words, "--validate", "tea", "--jobs", 2)
    assert "Chosen by jaccard on tea:" in first.stdout
    (record,) = [it for it in procbench.read_records("results") if it.choice]
    again = json.loads(cli(*shlex.split(record.command)[1:], "--json").stdout)
    assert again["units"] == {"ran": 0, "reused": 3}
    assert again["results"][0]["tasks"] == {"toast": record.scores}

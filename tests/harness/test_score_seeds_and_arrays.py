"""Outside predictions as arrays, and as several seeds of one row."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import procbench
from procbench import Dataset, InputError
from procbench_leaderboard.ranking.tables import make_tables
from tests.harness.helpers import task_of, write_folder

DATA = Dataset((task_of("AABB/ABBB", "tea"), task_of("AAB./AAAB", "toast")))
RIGHT = [[0, 0, 1, 1], [0, 1, 1, 1]]
ONE_CLUSTER = [[0, 0, 0, 0], [0, 0, 0, 0]]


def outside_rows(folder):
    (table,) = make_tables(procbench.read_records(folder))
    return [row for row in table.rows if row.example.method.outside]


def save(predictions, out, **more):
    return procbench.score(predictions, DATA, tasks="tea", name="Mine", out=out, **more)


@pytest.mark.parametrize(
    "predictions",
    [
        RIGHT,
        np.array(RIGHT, float),
        {"tea": RIGHT, "toast": ONE_CLUSTER},
        {"tea": {"v1": list("xyyy"), "v0": pd.Series(list("xxyy"))}},
        {"v0": np.array([7, 7, 3, 3]), "v1": (7, 3, 3, 3)},
    ],
)
def test_every_form_of_arrays_gives_the_same_scores(predictions):
    (result,) = procbench.score(predictions, DATA, tasks="tea").results
    assert (result.metrics["mof"], result.clusters, result.notes) == (1, {"tea": 2}, [])


def test_arrays_may_cover_some_videos_and_hold_background_and_step_names():
    given = {"toast": {"v0": ["A", "A", "B", "-1"]}}
    (result,) = procbench.score(given, DATA, metrics="accuracy").results
    assert (result.metrics["accuracy"], result.clusters) == (1, {"toast": 2})
    assert result.notes == ["The predictions cover 1 of 4 videos."]


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (RIGHT, "Name that task"),
        ({"v0": RIGHT[0]}, "each have a video v0"),
        ({"taost": RIGHT}, "toast"),
        ({"tea": RIGHT[:1]}, "list of 2 arrays"),
        ({"tea": RIGHT[0]}, "an array for each video"),
        ({"tea": {"v9": RIGHT[0]}}, "v9"),
        ({"tea": {"v0": [0, 1, 1]}}, r"shape \(3,\)"),
        ({"tea": {"v0": np.eye(4)}}, r"shape \(4, 4\)"),
        ({"tea": {"v0": [0, 0.5, 1, np.nan]}}, "not fractions or NaN"),
        ({"tea": {"v0": [0, None, 1, 1]}}, "whole numbers or names"),
        ({}, "no prediction"),
    ],
)
def test_wrong_arrays_are_refused(predictions, message):
    with pytest.raises(InputError, match=message):
        procbench.score(predictions, DATA)


def test_seeds_make_one_row_in_which_a_seed_replaces_only_itself(tmp_path, caplog):
    save(RIGHT, tmp_path, seed=42)
    save(ONE_CLUSTER, tmp_path, seed=7)
    (row,) = outside_rows(tmp_path)
    assert (row.name, row.seeds, row.problems) == ("Mine", (7, 42), ())
    assert row.score("mof") == pytest.approx((1 + 5 / 8) / 2)
    assert all(procbench.read_prediction(tmp_path, record) for record in row.records.values())
    assert not caplog.records

    save(RIGHT, tmp_path, seed=7)
    (row,) = outside_rows(tmp_path)
    assert (row.seeds, row.score("mof")) == ((7, 42), 1)
    assert "replace the earlier ones" in caplog.text

    save(ONE_CLUSTER, tmp_path)
    (row,) = outside_rows(tmp_path)
    assert (row.seeds, row.score("mof")) == ((0,), 5 / 8)


def test_a_seed_on_other_videos_is_refused_and_loses_nothing(tmp_path):
    save(RIGHT, tmp_path, seed=0)
    both = {"tea": RIGHT, "toast": RIGHT}
    with pytest.raises(InputError, match="Seed 0 of Mine covers other videos"):
        procbench.score(both, DATA, name="Mine", seed=1, out=tmp_path)
    with pytest.raises(InputError, match="--seed"):
        save(RIGHT, tmp_path, seed=-1)
    assert [row.seeds for row in outside_rows(tmp_path)] == [(0,)]


def test_the_seeds_of_two_folders_never_mix(tmp_path):
    save(RIGHT, tmp_path / "one", seed=0)
    save(ONE_CLUSTER, tmp_path / "other", seed=1)
    assert [len(row.seeds) for row in outside_rows(tmp_path)] == [1, 1]


def test_a_rows_commands_make_all_its_seeds_again(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_DATA", str(tmp_path))
    write_folder(tmp_path / "folder", tasks=["tea"], text="AABB/ABBB")
    for folder, videos, flags in (("z", RIGHT, []), ("a", ONE_CLUSTER, ["--seed", 1])):
        Path(folder).mkdir()
        for index, rows in enumerate(videos):
            np.save(f"{folder}/v{index}.npy", rows)
        done = cli("score", folder, "--dataset", "folder", "--name", "Mine", *flags)
    assert "Its row now has 2 seeds." in done.stdout
    (row,) = outside_rows("results")
    shutil.rmtree("results")
    for command in row.commands:
        cli(*shlex.split(command)[1:])
    assert outside_rows("results")[0].records == row.records


@pytest.mark.parametrize("steps", ["auto", "150%", [2, 3]])
def test_the_limit_on_clusters_is_one_number(steps):
    with pytest.raises(InputError, match="takes one number"):
        procbench.score({"tea": RIGHT}, DATA, steps=steps)

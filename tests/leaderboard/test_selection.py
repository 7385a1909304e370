import csv

import pytest

import procbench
from procbench import InputError
from procbench_leaderboard.selection import select
from tests.leaderboard.helpers import run, store


def kept(records, **filters):
    chosen = select(records, **filters).records
    return sorted({(it.method.name, *it.method.params.values()) for it in chosen})


def test_a_method_keeps_all_its_rows_and_a_rows_name_keeps_one():
    records = run("a") + run("a", method={"params": {"x": 1, "y": 2}}) + run("b")
    assert kept(records, methods="a") == [("a",), ("a", 1, 2)]
    assert kept(records, methods="a (x=1, y=2),b") == [("a", 1, 2), ("b",)]
    assert kept(records, methods=["a ()"]) == [("a",)]
    with pytest.raises(InputError, match=r"have: a; a \(x=1, y=2\)"):
        select(records, methods="a (x=3)")


def test_a_name_with_a_comma_is_listed_in_quotes():
    records = run("ours, v2") + run("a") + run("b")
    assert kept(records, methods='a, "ours, v2"') == [("a",), ("ours, v2",)]
    assert kept(records, methods='"ours, v2","b"') == [("b",), ("ours, v2",)]


def test_a_feature_set_keeps_what_read_no_features():
    records = run("a") + run("b", features="G", dataset={"features": "imu"})
    records += run("uniform", features=None)
    assert kept(records, datasets="kitchen (imu)") == [("b",), ("uniform",)]
    assert len(kept(records, datasets="kitchen")) == 3


def test_settings_and_tracks_are_filters():
    records = run("a") + run("b", settings={"steps": 7}) + run("c", settings={"seen": "2"})
    assert kept(records, steps=7) == [("b",)]
    assert kept(records, steps="true", track="discovery") == [("a",)]
    assert kept(records, seen=[2]) == [("c",)]


@pytest.mark.parametrize("flag", ["method", "dataset", "task", "track", "steps", "labelled"])
def test_a_name_that_matches_nothing_is_an_error(cli, tmp_path, flag):
    done = cli("leaderboard", store(tmp_path / "results", run()), f"--{flag}", "typo")
    assert (done.returncode, "'typo'" in done.stderr) == (2, True)


def test_chosen_tasks_rank_a_row_that_lacks_the_others_and_drop_pooled_scores(cli, tmp_path):
    records = run("a", pooled_scores={"edit": 0.5}) + run("b", tasks=("tea",)) + run("c")
    cli("leaderboard", store(tmp_path / "results", records), "--task=tea", "--method=a,b")
    lines = list(csv.DictReader((tmp_path / "results/leaderboard.csv").read_text().splitlines()))
    assert sorted(line["rank"] for line in lines) == ["1", "2"]
    (line,) = [line for line in lines if line["method"] == "a"]
    assert float(line["score"]) == pytest.approx(records[1].scores["jaccard"], abs=1e-6)
    assert "1 of 2 tasks" in line["data"]
    assert "edit" not in line


def test_a_record_holds_the_numbers_that_were_left_at_their_defaults():
    class Cut(procbench.DiscoveryMethod):
        needs = ()
        share: float = 0.05
        limit: float = float("inf")
        rounds: int = 1
        file: str = "/home/someone/weights"

        def discover(self, task):
            return procbench.Discovery([[0] * video.rows for video in task.videos])

    outcome = procbench.run(Cut(rounds=2), "demo", tasks="brew_coffee")
    assert outcome.results[0].records[0].method.defaults == {"share": 0.05}

import json

import numpy as np
import pytest
from scipy import stats

from procbench import InputError
from procbench_leaderboard import compare
from procbench_leaderboard.paper.significance import holm
from tests.leaderboard.helpers import discovery_videos, lines, record, run, store
from tests.leaderboard.simulation import EIGHT_PEOPLE, simulate_comparisons


@pytest.mark.slow
def test_equal_methods_are_called_different_about_5_percent_of_the_time():
    corrected, uncorrected = simulate_comparisons(EIGHT_PEOPLE, "completion_f1", 400, datasets=1)
    assert 0.025 <= corrected == uncorrected <= 0.075


@pytest.mark.slow
def test_the_correction_keeps_that_rate_over_several_datasets():
    corrected, uncorrected = simulate_comparisons(EIGHT_PEOPLE, "completion_f1", 200, datasets=4)
    assert 0.02 <= corrected <= 0.08
    assert uncorrected > 0.12


def test_holms_correction_of_known_values():
    assert holm([0.04, None, 0.01, 0.03, 0.9]) == pytest.approx([0.09, None, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]


def test_for_a_plain_mean_p_is_about_that_of_a_paired_t_test():
    details = {"tasks": ("tea",), "people": 12, "settings": {"seen": "2"}}
    records = run("a", 0.52, **details) + run("b", 0.5, **details)
    a, b = ([video.scores["completion_f1"] for video in it.videos] for it in records)
    (found,) = compare("a", "b", records).comparisons
    assert found.p == pytest.approx(stats.ttest_rel(a, b).pvalue, abs=0.03)


def test_the_json_agrees_with_the_board_and_is_a_less_b(cli, tmp_path):
    records = run("a", 0.4, seeds=2) + run("b", 0.6, seeds=2)
    store(tmp_path / "results", records + run("a", dataset={"name": "alone"}))
    (found,) = json.loads(cli("compare", "a", "b", "--json").stdout)["comparisons"]
    _, behind = lines(records)
    gap, margin = float(behind["gap"]), float(behind["gap_margin"])
    assert (found["dataset"], found["metric"]) == ("kitchen", "jaccard")
    interval = [found[key] for key in ("low", "difference", "high")]
    assert interval == pytest.approx([gap - margin, gap, gap + margin], abs=1e-5)
    assert (found["p"] < 0.05, found["wins"], found["losses"]) == (True, 0, 2)
    assert "b is better." in cli("compare", "a", "b").stdout


def test_steps_are_compared_under_each_methods_own_matching():
    def confusing(name, clusters_of_steps):
        counts = np.zeros((2, 4, 4), dtype=int)
        counts[:, clusters_of_steps, [0, 1, 2]] = 10, 20, 30
        return record(name, tasks=("salad",), videos=discovery_videos(counts, ["p", "q"]))

    (found,) = compare("a", "b", [confusing("a", [2, 0, 0]), confusing("b", [1, 1, 2])]).comparisons
    steps = [(it.step, round(it.score_a, 2), round(it.score_b, 2)) for it in found.steps]
    assert steps == [("cut", 1, 0), ("pour", 0.6, 1), ("mix", 0, 0.67)]
    assert (found.low, found.p) == (None, None)  # Two people are too few for a test.


def test_a_methods_name_means_its_defaults_or_else_its_only_row():
    one, two = (run("a", method={"params": {"x": x}}) for x in (1, 2))
    (found,) = compare("a", "a (x=1)", run("a") + one + two).comparisons
    assert (found.a, found.b) == ("a", "a (x=1)")
    assert compare("a", "b", one + run("b")).comparisons[0].a == "a (x=1)"
    with pytest.raises(InputError, match=r"Name one of: a \(x=1\); a \(x=2\)"):
        compare("a", "b", one + two + run("b"))
    with pytest.raises(InputError, match="two rows"):
        compare("b", "b", run("b"))


def test_an_incomplete_row_is_compared_only_on_chosen_tasks(cli, tmp_path):
    store(tmp_path / "results", run("a") + run("b", tasks=("tea",)))
    refused = cli("compare", "a", "b")
    assert (refused.returncode, "salad" in refused.stderr) == (2, True)
    assert "Of 1 task," in cli("compare", "a", "b", "--task", "tea").stdout

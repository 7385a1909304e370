import numpy as np
import pytest
from scipy import stats

from procbench_leaderboard.board.files import build_board
from procbench_leaderboard.ranking.sections import make_sections
from procbench_leaderboard.ranking.standings import rank_table
from tests.leaderboard.helpers import lines, run
from tests.leaderboard.simulation import Scenario, each_of, simulate

COMPLETION = {"settings": {"seen": "2"}}


def ranking(records):
    (section,) = make_sections(records)
    return rank_table(section.tables[0])


def regrouped(records, group):
    """The same records, with `group(task, index)` as each video's person."""
    return [
        it.model_copy(
            update={
                "videos": tuple(
                    video.model_copy(update={"group": group(it.task, index)})
                    for index, video in enumerate(it.videos)
                )
            }
        )
        for it in records
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "metric"),
    [
        (Scenario("few people", (each_of(range(5), 2),), 1, seed_luck=0), "jaccard"),
        (Scenario("shared people", (each_of(range(6)),) * 2, 3), "completion_f1"),
        (Scenario("lucky seeds", (each_of(range(8)),), 3, 1, suitability=0), "completion_f1"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_intervals_cover_95_percent_and_part_equal_methods_5_percent(scenario, metric):
    covered, parted = simulate(scenario, metric, trials=300)
    assert 0.925 <= covered <= 0.98
    assert 0.015 <= parted <= 0.08


@pytest.mark.parametrize("people", [5, 8, 40])
def test_a_plain_mean_gets_about_students_interval(people):
    records = run(tasks=("tea",), people=people, **COMPLETION)
    values = [video.scores["completion_f1"] for video in records[0].videos]
    expected = stats.t.ppf(0.975, people - 1) * stats.sem(values)
    assert ranking(records).standings[0].margin == pytest.approx(expected, rel=0.08)


def test_a_person_is_resampled_once_for_all_tasks():
    salad, tea = run(people=30, **COMPLETION)
    twins = [salad, tea.model_copy(update={"videos": salad.videos})]
    strangers = regrouped(twins, lambda task, index: f"{task}-{index}")
    ratio = ranking(twins).standings[0].margin / ranking(strangers).standings[0].margin
    assert ratio == pytest.approx(np.sqrt(2), rel=0.1)


def test_pairing_finds_a_steady_gap_that_the_intervals_would_hide():
    def lowered(scores):
        return {name: value - 0.002 for name, value in scores.items()}

    ahead = run("a", **COMPLETION)
    behind = [
        it.model_copy(
            update={
                "method": it.method.model_copy(update={"name": "b"}),
                "scores": lowered(it.scores),
                "videos": [v.model_copy(update={"scores": lowered(v.scores)}) for v in it.videos],
            }
        )
        for it in ahead
    ]
    first, second = ranking(ahead + behind).standings
    assert second.interval[1] > first.score
    assert second.verdict == "behind"


def test_ties_show_as_ties_whatever_the_numbers_of_seeds():
    board = lines(run("a", 0.5, seeds=3) + run("b", 0.5, seeds=2) + run("c", 0.3))
    assert [line["verdict"] for line in board] == ["leader", "tie", "behind"]


def test_equal_scores_share_a_rank():
    records = run("a")
    copies = [it.model_copy(update={"method": run("b")[0].method}) for it in records]
    board = lines(copies + records + run("c", 0.2))
    assert [(line["method"], line["rank"]) for line in board] == list(
        zip("abc", "113", strict=True)
    )


@pytest.mark.parametrize(
    "records",
    [
        run("a", people=4) + run("b", 0.2, people=4),
        run("a", people=1) + run("b", 0.2, people=1),
        regrouped(run("a", people=20) + run("b", 0.2, people=20), lambda _, i: f"p{max(i, 14)}"),
    ],
    ids=["four people", "one video", "one person in most videos"],
)
def test_the_board_says_when_there_are_too_few_groups(records):
    assert [(it["low"], it["verdict"]) for it in lines(records)] == [("", "leader"), ("", "")]
    assert "Too few groups for intervals or ties" in build_board(records)["README.md"]


def test_intervals_from_a_handful_of_people_carry_a_caution():
    assert "resample 5 people, too few to be sure" in build_board(run(people=5))["README.md"]
    assert "resample 8 people." in build_board(run(people=8))["pages/kitchen.md"]


@pytest.mark.parametrize("person", [None, "the cook"])
def test_videos_stand_in_for_unknown_people_or_a_single_one(person):
    records = regrouped(run(), lambda task, index: person)
    assert "Intervals resample 16 videos." in build_board(records)["pages/kitchen.md"]


def test_one_seed_is_warned_of_unless_it_is_a_fixed_baseline():
    records = run("a") + run("b", seeds=2) + run("uniform", method={"baseline": True})
    assert "One seed only for a. " in build_board(records)["README.md"]

"""Which records meet in a table, and which rows are ranked."""

import pytest

from procbench import InputError
from procbench_leaderboard.board.baselines import missing_baselines, run_command
from procbench_leaderboard.board.files import build_board
from procbench_leaderboard.ranking.sections import make_sections
from tests.leaderboard.helpers import lines, record, run


def tables(records):
    return {
        (section.title, table.title): [row.name for row in table.rows]
        for section in make_sections(records)
        for table in section.tables
    }


def by_method(records, rank_by=None):
    return {line["method"]: line for line in lines(records, rank_by)}


@pytest.mark.parametrize(
    "difference",
    [
        {"labels": "other"},
        {"features": "other"},
        {"dataset": {"name": "garage"}},
        {"dataset": {"options": {"background": "none"}}},
        {"settings": {"steps": 7}},
        {"settings": {"normalize": "zscore"}},
        {"settings": {"seen": "2"}},
    ],
    ids=str,
)
def test_other_data_or_settings_make_another_table_with_another_title(difference):
    assert sorted(tables(run("a") + run("b", **difference)).values()) == [["a"], ["b"]]


def test_limited_folds_stand_apart_and_say_so():
    records = run("a", settings={"seen": "2"}) + run("b", settings={"seen": "2", "folds": 1})
    assert [title for _, title in tables(records)] == [
        "Completion, 2 seen",
        "Completion, 2 seen, only 1 fold",
    ]


def test_parameters_make_rows_of_one_table():
    records = run("a") + run("a", method={"params": {"beta": 0, "vote": "slots"}})
    assert sorted(*tables(records).values()) == ["a", "a (beta=0, vote=slots)"]


def test_what_reads_no_features_joins_every_feature_set_with_its_labels():
    records = [
        *run("uniform", features=None),
        *run("theirs", features=None, method={"outside": True}, settings={"normalize": None}),
        *run("a"),
        *run("b", features="G", dataset={"options": {"features": "flow"}}),
        *run("c", settings={"normalize": "unit"}),
        *run("d", labels="other"),
        *run("constant", features=None, settings={"steps": 7}),
    ]
    assert sorted(tables(records).values()) == [
        ["a", "theirs", "uniform"],
        ["b", "theirs", "uniform"],
        ["c", "theirs", "uniform"],
        ["constant"],
        ["d"],
    ]


def test_a_score_is_the_mean_over_tasks_then_seeds():
    values = {("salad", 0): 0.1, ("tea", 0): 0.3, ("salad", 1): 0.5, ("tea", 1): 0.7}
    records = [
        record(task=task, seed=seed, seeds=2, scores={"jaccard": value})
        for (task, seed), value in values.items()
    ]
    (line,) = lines(records)
    assert (line["score"], line["seed_sd"], line["seconds"]) == ("0.400000", "0.282843", "3.000000")


def edited(records, **fields):
    return [it.model_copy(update=fields) for it in records]


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        (run("best", 0.9, tasks=("tea",)), "no result for salad"),
        (run("best", 0.9)[:1], "no result for tea"),
        (run("best", 0.9, seeds=3)[:-1], "fewer than its 3 seeds for tea"),
        (edited(run("best", 0.9), seeds=2), "fewer than its 2 seeds"),
        ([record("best", 0.9), record("best", task="tea", error="Boom\nmore")], "on tea (Boom)"),
        (run("best", error="Boom"), "failed on salad, tea"),
        ([record("best"), record("best", task="tea", method={"source": "new"})], "versions"),
        (run("best", 0.9) + run("best", 0.8), "disagree"),
        (edited(run("best", 0.9), videos=()), "no videos"),
    ],
)
def test_an_incomplete_row_is_shown_without_a_mean_or_a_rank(records, reason):
    board = by_method(run("whole", 0.3) + records)
    assert board["whole"]["rank"] == "1"
    assert [board["best"][name] for name in ("rank", "score", "jaccard", "step_f1")] == [""] * 4
    assert reason in board["best"]["problems"]


def test_a_table_of_nothing_but_failures_is_drawn():
    page = build_board(run("broken", error="Out of memory"))["README.md"]
    assert "no complete row" in page
    assert "Unranked: broken: failed on salad, tea (Out of memory)." in page


def test_a_finished_unit_supersedes_its_failure():
    assert build_board([record("a", error="Boom"), *run("a")]) == build_board(run("a"))


def test_a_failure_of_other_code_stands():
    failure = record("a", error="Boom", method={"source": "edited"})
    assert "Unranked: a: failed on salad (Boom)" in build_board([failure, *run("a")])["README.md"]


def test_runs_on_separate_tasks_add_up_to_a_row_with_both_commands():
    board = by_method(run("a") + run("b", tasks=("tea",)) + run("b", tasks=("salad",)))
    assert board["b"]["rank"]
    assert board["b"]["command"].count("procbench run") == 2
    assert board["a"]["command"] == "procbench run --method a --task salad,tea"


def test_a_score_pooled_over_one_run_never_stands_for_more_tasks():
    pooled = {"pooled_scores": {"edit": 0.5}}
    parts = run("b", tasks=("tea",), **pooled) + run("b", tasks=("salad",), **pooled)
    board = by_method(run("a", **pooled) + parts)
    assert (board["a"]["edit"], board["b"]["edit"]) == ("0.500000", "")


def test_the_flag_beats_the_suite_which_beats_the_default():
    def metrics(records, rank_by=None):
        return {line["track"]: line["rank_by"] for line in lines(records, rank_by)}

    completion = run("c", settings={"seen": "2"})
    assert metrics(run() + completion) == {"discovery": "jaccard", "completion": "completion_f1"}
    suite = run("b", rank_by="step_f1") + run() + completion
    assert metrics(suite)["discovery"] == "step_f1"
    assert metrics(suite, "mof") == {"discovery": "mof", "completion": "completion_f1"}


def test_the_order_follows_the_ranking_metric():
    records = run("a", scores={"jaccard": 0.4, "mof": 0.1})
    records += run("b", scores={"jaccard": 0.2, "mof": 0.3})
    assert list(by_method(records)) == ["a", "b"]
    assert list(by_method(records, "mof")) == ["b", "a"]


def test_other_peoples_metrics_never_rank():
    with pytest.raises(InputError, match="Can't rank by 'cte_f1'"):
        build_board(run(), "cte_f1")


def test_a_missing_baseline_is_named_with_its_command():
    details = {
        "tasks": ("tea",),
        "dataset": {"options": {"skip": ["a b", "c"]}},
        "settings": {"steps": 7, "normalize": "unit"},
    }
    (section,) = make_sections(run("a", seeds=2, **details) + run("uniform", **details))
    (table,) = section.tables
    names = missing_baselines(table)
    assert names == ["constant", "kmeans"]
    assert run_command(names, table) == (
        "procbench run --method constant,kmeans --dataset kitchen -o 'skip=a b,c'"
        " --task tea --steps 7 --normalize unit --seeds 2"
    )


@pytest.mark.parametrize(
    ("settings", "missing", "flag"),
    [
        ({"steps": "auto"}, ["kmeans"], "--steps auto"),
        ({"labelled": 0}, ["uniform"], "--labelled 0"),
        ({"labelled": "all"}, ["nearest-centroid"], "--labelled all"),
    ],
)
def test_only_baselines_that_can_run_under_a_setting_are_missed(settings, missing, flag):
    (table,) = make_sections(run(settings=settings))[0].tables
    assert missing_baselines(table) == missing
    assert run_command(missing, table).endswith(flag)

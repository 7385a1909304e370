"""The board never compares what only looks alike: other code, scorers or submissions."""

import random

import pytest

import procbench
from procbench import TRACKS
from procbench_leaderboard.board.files import SIGNATURES, build_board
from procbench_leaderboard.ranking.sections import make_sections
from procbench_leaderboard.ranking.standings import rank_table
from procbench_leaderboard.report import curves
from tests.leaderboard.helpers import lines, markdown, record, run, store

OUTSIDE = {"features": None, "method": {"outside": True, "source": None}}
OLD_FILE, NEW_FILE = "0123456789abcdef", "fedcba9876543210"


def ranks(records):
    return {line["method"]: line["rank"] for line in lines(records)}


def with_beta(beta, skill, settings=(), **method):
    return run("a", skill, method={"params": {"beta": beta}, **method}, settings=settings)


@pytest.mark.parametrize(
    ("track", "metric"), [(track, name) for track in TRACKS for name in TRACKS[track].rankable]
)
def test_every_metric_that_a_suite_may_ask_for_ranks(track, metric):
    settings = {"completion": {"seen": "2"}, "recognition": {"labelled": 3}}.get(track, {})
    (line,) = lines(run(rank_by=metric, settings=settings))
    assert (line["rank_by"], line["score"]) == (metric, line[metric])
    assert float(line["low"]) < float(line["score"]) < float(line["high"])


@pytest.mark.parametrize("name", ["README.md", "index.html", "leaderboard.tex"])
def test_a_suites_metric_that_cant_rank_gets_a_note(name):
    text = build_board(run(rank_by="order_agreement"))[name].replace("\\_", "_")
    assert "A suite asked to rank by order_agreement" in text
    assert "It is ranked by jaccard." in text


def test_a_metric_that_cant_rank_doesnt_outvote_one_that_can():
    records = run("a", rank_by="order_agreement") + run("b", rank_by="order_agreement")
    assert {line["rank_by"] for line in lines(records + run("c", rank_by="mof"))} == {"mof"}


def test_a_suite_of_methods_without_features_is_honoured_under_its_own_options():
    records = run("uniform", features=None, rank_by="mof") + run("a")
    records += run("b", features="G", dataset={"options": {"features": "flow"}})
    metrics = {line["method"]: line["rank_by"] for line in lines(records)}
    assert (metrics["a"], metrics["b"]) == ("mof", "jaccard")


def test_one_method_cant_rerank_the_table_of_a_suite_that_keeps_the_default():
    records = run("a", suite="standard") + run("b", suite="standard") + run("c", rank_by="mof")
    assert {line["rank_by"] for line in lines(records)} == {"jaccard"}
    assert "Ranked by jaccard, though a suite asked for mof." in markdown(records)
    assert "suite asked" not in markdown(run(suite="standard"), "mof")


def test_a_suite_that_is_overruled_gets_a_note():
    assert "Ranked by mof, though a suite asked for step_f1." in markdown(
        run(rank_by="step_f1"), "mof"
    )
    assert "suite asked" not in markdown(run(rank_by="step_f1"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"source": "buggy"}, {"source": "fixed"}),
        ({"imports": {"helper": OLD_FILE}}, {"imports": {"helper": NEW_FILE, "extra": "x"}}),
    ],
)
def test_other_code_of_the_leaders_method_is_marked_and_never_called_behind(old, new):
    records = with_beta(0, 0.9, **new) + with_beta(1, 0.6, **new) + with_beta(2, 0.3, **old)
    leader, same, stale, other = lines(records + run("b", 0.1))

    assert leader["marks"].startswith("code version ")
    assert same["marks"] == leader["marks"] != stale["marks"]
    assert stale["marks"].startswith("code version ")
    assert other["marks"] == ""
    assert [line["verdict"] for line in (same, stale, other)] == ["behind", "", "behind"]
    assert (stale["rank"], stale["gap_margin"]) == ("3", "")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"files": "early checkpoint"}, {"files": "late checkpoint"}),
        ({"imports": {"helper": OLD_FILE}}, {"imports": {"helper": OLD_FILE, "extra": NEW_FILE}}),
        ({"imports": {"numpy": "2.2.0"}}, {"imports": {"numpy": "2.3.1"}}),
    ],
)
def test_other_files_or_more_imports_are_not_other_code(one, other):
    board = lines(with_beta(0, 0.9, **one) + with_beta(1, 0.3, **other))
    assert [(line["marks"], line["verdict"]) for line in board] == [("", "leader"), ("", "behind")]


def test_every_output_marks_other_code(cli, tmp_path):
    results = store(tmp_path / "results", with_beta(0, 0.9) + with_beta(1, 0.3, source="old"))
    cli("leaderboard")
    cli("report")
    versions = [line["marks"] for line in lines(procbench.read_records(results))]
    for name in [*SIGNATURES, "report.html"]:
        text = (results / name).read_text(encoding="utf-8")
        assert all(version and version in text for version in versions)
    page = (results / "README.md").read_text(encoding="utf-8")
    assert "can't tell for a (beta=1), whose code differs" in page
    assert "The rows of a come from different versions of its code" in page


def test_no_line_of_a_parameter_chart_joins_two_versions():
    records = with_beta(0, 0.9) + with_beta(1, 0.8) + with_beta(2, 0.3, source="old")
    (chart,) = curves.parameter_charts(rank_table(make_sections(records)[0].tables[0]))
    assert [text for _, text in chart.x_ticks] == ["0", "1"]


def test_a_sweep_of_k_across_versions_is_marked():
    first = with_beta(0, 0.9, {"steps": 7})
    assert "code differs" in markdown(first + with_beta(0, 0.5, {"steps": 10}, source="old"))
    assert "code differs" not in markdown(first + with_beta(0, 0.5, {"steps": 10}))


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (
            {"imports": {"helper": OLD_FILE}},
            {"imports": {"helper": NEW_FILE}},
            "versions of helper",
        ),
        ({"files": "old"}, {"files": "new"}, "a file that a parameter names"),
    ],
)
def test_one_row_never_averages_other_imports_or_files(one, other, reason):
    (line,) = lines([record(method=one), record(task="tea", method=other)])
    assert line["score"] == ""
    assert reason in line["problems"]


def test_a_row_from_machines_with_other_libraries_ranks_with_a_note():
    one, other = ({"imports": {"torch": version}} for version in ("2.5.1+cpu", "2.5.1+cu121"))
    records = [record(method=one), record(task="tea", method=other)]
    assert ranks(records) == {"alpha": "1"}
    assert "The results of alpha come from several versions of torch." in markdown(records)
    assert "several versions" not in markdown(run(method=one))


def test_variants_of_a_method_have_a_row_each():
    records = run("a", 0.9, method={"variant": "1" * 16}) + run("a", method={"variant": "2" * 16})
    board = lines(records)
    assert [line["rank"] for line in board] == ["1", "2"]
    assert [line["marks"] for line in board] == ["variant 111111", "variant 222222"]


def test_classes_from_one_factory_are_not_versions_of_one_code():
    records = run("a", 0.9, method={"variant": "1" * 16, "source": "one closure"})
    records += run("a", 0.3, method={"variant": "2" * 16, "source": "another"})
    assert [line["verdict"] for line in lines(records)] == ["leader", "behind"]
    assert "Run them all again" not in markdown(records)
    assert "The variants of a are different classes or objects" in markdown(records)


def scorer(**changed):
    return {**TRACKS["discovery"].scorer(), **changed}


def test_the_installed_scorer_ranks_even_in_a_minority():
    old = scorer(jaccard="old")
    records = run("a", 0.9, scorer=old) + run("b", scorer=old) + run("c", 0.2, scorer=scorer())
    assert ranks(records) == {"c": "1", "a": "", "b": ""}

    stale = lines(records)[1]
    assert (stale["score"], stale["marks"]) == ("", "other scorer")
    page = markdown(records)
    assert "Unranked: a: it was scored by another version of jaccard (run the same command" in page
    assert f"{100 * records[0].scores['jaccard']:.1f}" not in page  # Not by task either.


def test_without_the_installed_scorer_the_largest_group_ranks_whatever_the_repeats():
    lone = run("a", scorer=scorer(mof="x"))
    records = lone * 3 + run("b", 0.6, scorer=scorer(mof="y")) + run("c", scorer=scorer(mof="y"))
    random.Random(0).shuffle(records)
    assert ranks(records) == {"b": "1", "c": "2", "a": ""}


def test_records_that_agree_with_each_other_rank_under_any_installed_scorer():
    old = scorer(jaccard="old")
    records = run("a", 0.9, scorer=old) + run("b", scorer={**old, "extra": "x"})
    assert ranks(records) == {"a": "1", "b": "2"}


def test_records_that_name_no_scorer_have_that_of_the_first_release():
    unnamed = run("a", 0.9)
    first = TRACKS["discovery"].scorer_of(unnamed[0])
    assert ranks(unnamed + run("b", scorer=first)) == {"a": "1", "b": "2"}
    assert "" in ranks(unnamed + run("b", scorer={**first, "jaccard": "other"})).values()


def test_a_rescored_record_supersedes_its_older_copy():
    current = run("a", scorer=scorer())
    assert build_board(run("a", 0.9, scorer=scorer(jaccard="old")) + current) == build_board(
        current
    )


def test_one_row_never_averages_two_scorers():
    (line,) = lines([record(scorer=scorer()), record(task="tea", scorer=scorer(mof="old"))])
    assert (line["rank"], line["marks"]) == ("", "other scorer")


@pytest.mark.parametrize(
    "halves",
    [
        [
            record("x", 1, submission="first", **OUTSIDE),
            record("x", 1, task="tea", submission="second", **OUTSIDE),
        ],
        [record("x", 1, **OUTSIDE), record("x", 1, task="tea", tasks=("tea",), **OUTSIDE)],
    ],
    ids=["named submissions", "only their tasks differ"],
)
def test_halves_of_two_submissions_never_make_a_row(halves):
    honest, first, second = lines(halves + run("honest", 0.3))
    assert (honest["method"], honest["rank"]) == ("honest", "1")
    assert (first["score"], second["score"]) == ("", "")


def test_two_whole_submissions_of_one_name_have_a_row_each():
    records = run("x", 0.9, submission="aaaaaaaa", **OUTSIDE)
    records += run("x", 0.5, submission="bbbbbbbb", **OUTSIDE)
    board = lines(records)
    assert [line["rank"] for line in board] == ["1", "2"]
    assert board[1]["marks"] == "outside predictions; submission bbbbbb"
    assert "x (submission aaaaaa)" in markdown(records)
    assert "submission" not in markdown(records[:2])


@pytest.mark.parametrize("track", TRACKS.values(), ids=list(TRACKS))
def test_a_tracks_baselines_are_the_installed_ones(track):
    specs = procbench.available(procbench.MethodSpec)
    expected = {*track.baselines, *track.feature_baselines}
    # A track may also use another's baseline, as recognition does with uniform.
    own = [spec for spec in specs if spec.track == track.name or spec.name in expected]
    baselines = [spec for spec in own if spec.baseline]
    assert set(track.baselines) == {spec.name for spec in baselines if not spec.needs}
    assert set(track.feature_baselines) == {spec.name for spec in baselines if spec.needs}


def test_scoring_one_name_again_on_fewer_tasks_never_leads_with_half_of_each(cli, tmp_path):
    right, wrong = "cut\ncut\npour\npour\n", "cut\npour\ncut\npour\n"
    files = {
        "data/salad/labels/a.txt": right,
        "data/tea/labels/b.txt": right,
        "first/salad/a.txt": right,
        "first/tea/b.txt": wrong,
        "second/tea/b.txt": right,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    for folder in ("first", "second"):
        assert cli("score", folder, "--dataset=folder", "--data=data", "--name=x").returncode == 0

    board = lines(procbench.read_records(tmp_path / "results"))
    scores = [line["score"] for line in board if line["method"] == "x"]
    assert scores
    assert "1.000000" not in scores

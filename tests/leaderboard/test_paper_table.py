import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from procbench import InputError
from procbench_leaderboard import select, table
from tests.leaderboard.helpers import lines, run, store

GARAGE = {"dataset": {"name": "garage"}}
RECORDS = [
    *run("a", 0.5, seeds=3),
    *run("b", 0.49, seeds=2),
    *run("c", 0.3),
    *run("a", 0.2, **GARAGE),
    *run("c", 0.6, **GARAGE),
]


def cells(made, key):
    rows = made.as_dict()["rows"]
    return {row["name"]: [score and score[key] for score in row["scores"]] for row in rows}


def headings(made):
    return [column["heading"] for column in made.as_dict()["columns"]]


def cited(tmp_path, scores):
    path = tmp_path / "cited.yaml"
    path.write_text(f"reported:\n- method: Theirs\n  source: A paper\n  scores: {scores}\n")
    return path


def test_rows_and_columns_follow_the_order_asked_with_the_boards_scores_and_ties():
    made = table(select(RECORDS, methods="c,b,a", datasets="kitchen,garage"))
    assert headings(made) == [("kitchen",), ("garage",)]
    marks = [("c", [None, "best"]), ("b", ["tie", None]), ("a", ["best", None])]
    assert list(cells(made, "mark").items()) == marks
    for line in lines(RECORDS):
        column = ["kitchen", "garage"].index(line["dataset"])
        shown = cells(made, "value")[line["method"]][column]
        assert shown == pytest.approx(float(line["score"]), abs=1e-6)


def test_each_format_holds_the_same_numbers_and_marks(cli, tmp_path):
    store(tmp_path / "results", RECORDS)
    for ending in ("tex", "md", "csv", "csv"):
        done = cli("table", "--dataset=kitchen", "--out", f"t.{ending}", "--json")
    best, tie, _ = (100 * row["scores"][0]["value"] for row in json.loads(done.stdout)["rows"])
    assert f"a & \\textbf{{{best:.1f}}}" in Path("t.tex").read_text()
    assert f"b & \\underline{{{tie:.1f}}}" in Path("t.tex").read_text()
    assert f"| a | **{best:.1f}** ± " in Path("t.md").read_text(encoding="utf-8")
    first = next(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert float(first["kitchen, jaccard"]) == pytest.approx(best, abs=1e-3)
    assert first["kitchen, jaccard, notes"] == "best"


def test_columns_by_task_and_metric():
    records = run("a", 0.5, pooled_scores={"edit": 0.25})
    made = table(records, metrics="mof,edit", by_task=True, names={"mof": "MoF"})
    assert [heading[1:] for heading in headings(made)] == [
        ("salad", "MoF"),
        ("tea", "MoF"),
        ("Mean", "MoF"),
        ("Mean", "edit"),
    ]
    salad, tea = (it.scores["mof"] for it in records)
    assert cells(made, "value")["a"] == pytest.approx([salad, tea, (salad + tea) / 2, 0.25])
    assert "ties weren't tested" in made.markdown()


def test_only_what_tells_columns_apart_is_in_their_headings(caplog):
    records = run() + run(features="G", dataset={"features": "imu"})
    records += run(settings={"steps": 7}) + run("other", settings={"seen": "2"})
    assert sorted(headings(table(records))) == [
        ("kitchen (cnn)", "K = 7"),
        ("kitchen (cnn)", "true K"),
        ("kitchen (imu)", "true K"),
    ]
    assert "leaves out completion" in caplog.text
    assert list(cells(table(select(records, methods="alpha,other")), "mark")) == ["alpha", "other"]


def test_held_out_tasks_have_their_own_column_and_filter():
    tuned = {"method": {"tuned_on": ("kitchen/salad",)}}
    records = run(tasks=("salad",), **tuned) + run(tasks=("tea",), **tuned)
    made = table(records)
    assert headings(made) == [("kitchen",), ("kitchen (held out)",)]
    assert r"kitchen\\(held out)" in made.latex()
    for split, task in {"held out": "tea", "development": "salad"}.items():
        assert [it.task for it in select(records, datasets=f"kitchen ({split})").records] == [task]


def test_what_a_reader_must_know_is_marked_where_it_holds():
    tuned = {"method": {"tuned_on": ("kitchen",)}}
    synthetic = {"dataset": {"name": "garage", "synthetic": True}}
    records = run("a", seeds=2, **tuned) + run("a", seeds=2, **synthetic, **tuned)
    made = table(records + run("b", tasks=("tea",)))
    notes = made.as_dict()["footnotes"]
    assert notes == {"a": "synthetic data", "b": "tuned on this data", "c": "incomplete"}
    assert cells(made, "letters")["a"] == [("b",), ()]
    assert cells(made, "value")["b"] == [None, None]


def test_a_row_with_one_seed_is_marked_as_its_ties_cannot_be_trusted():
    made = table(select(RECORDS, datasets="kitchen")).as_dict()
    assert [row["letters"] for row in made["rows"]] == [(), (), ("a",)]
    assert made["footnotes"]["a"].startswith("one seed")


def test_reported_figures_are_marked_and_never_best(tmp_path, caplog):
    path = cited(tmp_path, "{kitchen: {jaccard: 99.5, mof: 3}, garage: {jaccard: 0.5%}}")
    made = table(RECORDS, reported=path)
    assert cells(made, "value")["Theirs"] == [0.005, 0.995]
    assert cells(made, "mark")["Theirs"] == [None, None]
    assert "Theirs (reported)" in made.markdown()
    assert "As reported in A paper" in made.latex()
    assert "no column for Theirs's reported mof on kitchen" in caplog.text


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ("{garage: {jaccard: 0.418}}", "entry 1, scores, garage, jaccard: .* write 41.8"),
        ("{garage: {jaccard: 41,8}}", "decimal point"),
        ("{garage: {jaccard: 418}}", "100"),
        ("{garage: {jaccard: .nan}}", "jaccard"),
        ("{garage: 41.8}", "garage"),
        ("{garage: {jaccard: 41}, Garage: {jaccard: 42}}", "twice"),
        ("{kitchen: {jaccard: 41.8}}", "Write one of: kitchen, true K; kitchen, K = 7"),
    ],
)
def test_an_unclear_reported_figure_is_refused(tmp_path, scores, cause):
    with pytest.raises(InputError, match=cause):
        table(RECORDS + run(settings={"steps": 7}), reported=cited(tmp_path, scores))


@pytest.mark.parametrize(
    "flag",
    [
        "--metrics=typo",
        "--name=typo=X",
        "--name=typo",
        "--label=typo}",
        "--out=typo.pdf",
        "--out=typo.md",
    ],
)
def test_a_wrong_flag_is_named_and_no_file_is_replaced(cli, tmp_path, flag):
    Path("typo.md").write_text("mine")
    done = cli("table", store(tmp_path / "results", run()), flag)
    assert (done.returncode, "typo" in done.stderr) == (2, True)
    assert Path("typo.md").read_text() == "mine"


def test_names_stay_text_in_every_format(tmp_path):
    name = r"=[a]_b & *c* | 5% $x^2$ \input{y} <i>#"
    names = {"a": name, "kitchen": name, "garage": "g (*, [b])", "b": "Ours (λ≤0.1, --lr)"}
    made = table(RECORDS, names=names, caption=name, metrics="mof,jaccard")
    assert r"Ours ($\lambda$$\leq$0.1, -{}-lr)" in made.latex()
    html = MarkdownIt().enable("table").render(made.markdown())
    assert "<td>=[a]_b &amp; *c* | 5% $x^2$ \\input{y} &lt;i&gt;#</td>" in html
    assert f"\n'{name}," in made.csv()

    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not on PATH")
    made.save(tmp_path / "table.tex")
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{table}\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout

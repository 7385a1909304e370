"""The four files: what they hold, that they repeat, and that names stay text."""

import csv
import io
import random
import re
import shutil
import subprocess
from html import unescape

import pytest
from markdown_it import MarkdownIt

from procbench_leaderboard.board.files import SIGNATURES, build_board
from procbench_leaderboard.render.palette import step_class
from tests.leaderboard.helpers import joined_markdown, run, store

NAMES = [
    "a|b",
    "<script>alert(1)</script>",
    "_x_ __y__ z_z",
    "100% & $5$ #1 {~^}",
    "=SUM(A1)",
    "[link](x) *b* `c` \\| &amp;",
    "``` </details>",
]


def varied():
    records = run("uniform", 0.2, features=None, method={"baseline": True})
    for steps in (None, 12, 7):
        records += run("alpha", 0.6, seeds=2, settings={"steps": steps})
    for seen in ("10", "2", "40%"):
        records += run("beta", 0.7, settings={"seen": seen}, method={"told": ("seen segments",)})
    return records + run("gamma", 0.4, method={"tuned_on": ("kitchen",)}, device="cuda")


def awkward():
    dataset = {"name": NAMES[0], "features": NAMES[1], "notes": tuple(NAMES)}
    details = {"tasks": tuple(NAMES), "dataset": dataset}
    records = [it for name in NAMES for it in run(name, **details)]
    return records + run("failed", error=NAMES[1], **details)


def markdown_tables(text):
    """Each table's cells as a reader sees them."""
    page = MarkdownIt("commonmark").enable("table").render(text)
    return [
        [
            [unescape(re.sub("<[^>]*>", "", it)) for it in re.findall("<t[dh].*?>(.*)</t", line)]
            for line in re.findall("<tr>(.*?)</tr>", table, re.S)
        ]
        for table in re.findall("<table>(.*?)</table>", page, re.S)
    ]


def table_with(header, text):
    (table,) = [it[1:] for it in markdown_tables(text) if it[0] == header]
    return table


@pytest.fixture(scope="module")
def board():
    return build_board(varied())


@pytest.fixture(scope="module")
def awkward_board():
    return build_board(awkward())


def test_order_repeats_and_last_digits_change_no_byte(board):
    records = varied() * 2
    random.Random(0).shuffle(records)
    nudged = [
        it.model_copy(update={"scores": {k: v * (1 + 1e-15) for k, v in it.scores.items()}})
        for it in records
    ]
    assert build_board(nudged) == board


def test_a_score_on_a_rounding_boundary_prints_the_same_from_either_side():
    below, above = (build_board(run(scores={"jaccard": 0.1225 + step})) for step in (-1e-16, 1e-16))
    assert below == above


def test_copies_that_differ_only_in_time_give_one_board_in_either_order():
    assert build_board(run() + run(seconds=9.0)) == build_board(run(seconds=9.0) + run())


def test_sweeps_put_methods_down_and_settings_across(board):
    by_k = table_with(["Method", "true K", "K = 7", "K = 12"], joined_markdown(board))
    assert [line[0].split()[0] for line in by_k] == ["alpha", "gamma", "uniform"]
    assert by_k[1][2:] == ["\N{EN DASH}"] * 2
    assert table_with(["Method", "2 seen", "10 seen", "40% seen"], joined_markdown(board))


def test_the_shared_table_holds_both_tracks_under_the_hungarian_metrics(board):
    header = ["Method", "jaccard", "step_f1", "segment_precision", "Track", "Told"]
    shared = table_with(header, joined_markdown(board))
    linked = [it.scores["linked_jaccard"] for it in varied() if it.settings.seen == "2"]
    assert shared[0][:2] == ["beta", f"{50 * sum(linked):.1f}"]
    assert [line[-1] for line in shared] == ["seen segments"] * 3 + ["K"] * 3


@pytest.mark.parametrize("name", [*SIGNATURES, "pages/kitchen.md"])
def test_every_file_carries_every_mark(name):
    dataset = {"synthetic": True, "supervised_features": True}
    records = run("a", dataset=dataset, method={"tuned_on": ("kitchen",)})
    records += run("b", dataset=dataset, features=None, method={"outside": True})
    text = build_board(records)[name]
    for mark in ("synthetic", "supervised features", "tuned on this data", "outside predictions"):
        assert mark in text
    assert name == "README.md" or "used 3 clusters" in text


def test_our_uniform_stands_beside_the_papers_only_on_real_inria():
    def page(**dataset):
        details = {"features": None, "settings": {"steps": 10}, "dataset": dataset}
        return build_board(run("uniform", scores={"jaccard": 0.1, "step_f1": 0.1586}, **details))

    header = ["Uniform", "K = 7", "K = 10", "K = 12", "K = 15"]
    ours, theirs = table_with(header, page(name="inria")["pages/papers.md"])
    assert (ours[2], theirs[1:]) == ("15.9", ["15.3", "17.9", "14.8", "15.4"])
    assert theirs[0].startswith("Reported")
    assert "beside" not in page(name="inria", synthetic=True)["pages/papers.md"]
    assert "beside" not in page(name="inria", tasks=5)["pages/papers.md"]


def test_names_stay_text_in_markdown(awkward_board):
    text = joined_markdown(awkward_board)
    by_task = table_with(["Method", *sorted(NAMES)], text)
    assert sorted(line[0] for line in by_task) == sorted([*NAMES, "failed"])
    page = MarkdownIt("commonmark").render(text)
    assert "<script>" not in page
    assert page.count("<details>") == page.count("</details>")


def test_names_stay_text_in_csv(awkward_board):
    found = {it["method"] for it in csv.DictReader(io.StringIO(awkward_board["leaderboard.csv"]))}
    assert found == {*NAMES, "failed", "'=SUM(A1)"} - {"=SUM(A1)"}


def test_names_stay_text_in_latex(awkward_board):
    text = awkward_board["leaderboard.tex"]
    assert r"100\% \& \$5\$ \#1 \{\textasciitilde{}\textasciicircum{}\}" in text
    assert r"a\textbar{}b" in text
    assert not re.search(r"(?<!\\)_|<script", text)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_latex_compiles(board, awkward_board, tmp_path):
    tables = board["leaderboard.tex"] + awkward_board["leaderboard.tex"]
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{tables}\n\\end{{document}}", encoding="utf-8")
    words = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_forty_steps_all_look_different():
    assert len({step_class(step) for step in range(-1, 40)}) == 41


def test_the_page_sorts_and_opens_a_task_offline(board, visit, tmp_path):
    (tmp_path / "index.html").write_text(board["index.html"], encoding="utf-8")
    page = visit(tmp_path / "index.html")
    page.locator("nav").get_by_text("kitchen").click()
    card = page.locator(".card", has_text="Commands").first
    table = card.locator("table").first

    def order_after(heading):
        table.get_by_role("button", name=heading).click()
        return [it.split()[0] for it in table.locator("td:nth-child(2)").all_inner_texts()]

    assert order_after("step_f1") == ["alpha", "gamma", "uniform"]
    assert order_after("step_f1") == ["uniform", "gamma", "alpha"]
    assert order_after("Rank") == ["alpha", "gamma", "uniform"]

    tea = card.locator("table[aria-label=tea]")
    assert not tea.is_visible()
    card.get_by_text("jaccard by task").click()
    card.locator("summary", has_text="tea").click()
    (gamma,) = [it for it in varied() if (it.method.name, it.task) == ("gamma", "tea")]
    assert f"gamma\t{100 * gamma.scores['jaccard']:.1f}" in tea.inner_text()


def test_names_stay_text_on_a_narrow_dark_page(awkward_board, visit, tmp_path):
    (tmp_path / "index.html").write_text(awkward_board["index.html"], encoding="utf-8")
    narrow = {"width": 360, "height": 700}
    page = visit(tmp_path / "index.html", color_scheme="dark", viewport=narrow)
    shown = page.locator("table").nth(1).inner_text()
    assert all(name in shown for name in NAMES)
    assert page.locator("script").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 24)"


def test_the_command_writes_four_files_and_checks_them(cli, tmp_path):
    results = store(tmp_path / "results", run("a"))
    assert cli("leaderboard", "--check").returncode == 1
    assert not (results / "README.md").exists()
    assert cli("leaderboard").returncode == 0
    written = {name: (results / name).read_bytes() for name in SIGNATURES}
    assert str(tmp_path).encode() not in b"".join(written.values())
    assert cli("leaderboard", "results", results, "--check").returncode == 0

    store(results, run("b"))
    stale = cli("leaderboard", "--check")
    assert stale.returncode == 1
    assert "README.md doesn't match" in stale.stderr
    assert written == {name: (results / name).read_bytes() for name in SIGNATURES}
    assert cli("leaderboard").returncode == 0
    assert cli("leaderboard", "--check").returncode == 0


@pytest.mark.parametrize("name", list(SIGNATURES))
def test_a_users_own_file_is_never_overwritten(name, cli, tmp_path):
    store(tmp_path / "results", run())
    (tmp_path / name).write_text("Mine")
    refused = cli("leaderboard", "--out", ".")
    assert refused.returncode == 2
    assert name in refused.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"results", name}
    assert (tmp_path / name).read_text() == "Mine"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "nowhere is not a folder"),
        (["results", "empty"], "empty holds no results"),
        (["--out", "file"], "file is not a folder"),
        (["--rank-by", "luck"], "Can't rank by 'luck'"),
    ],
)
def test_wrong_input_gets_one_clear_message(words, message, cli, tmp_path):
    store(tmp_path / "results", run())
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").touch()
    refused = cli("leaderboard", *words)
    assert refused.returncode == 2
    assert message in refused.stderr

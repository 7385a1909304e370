"""The front page, and the pages that it leads to."""

import errno
import os
import re
from xml.etree import ElementTree

import pytest

from procbench_leaderboard import write_leaderboard
from procbench_leaderboard.board.files import build_board
from tests.leaderboard.helpers import lines, run, store
from tests.leaderboard.test_outputs import awkward, markdown_tables

HELD_OUT = ("soup", "stew")
TUNED = {"tuned_on": ("kitchen/salad", "kitchen/tea")}
DASH = "\N{EN DASH}"


def made_by(release):
    return {"versions": {"procbench-suite": release}}


def standard():
    """Two datasets, of which one has held-out tasks from an earlier release."""
    records = []
    for name, skill, method in [("keystep", 0.8, TUNED), ("close", 0.81, {}), ("weak", 0.3, {})]:
        records += run(name, skill, method=method, **made_by("0.2.0"))
        records += run(
            name, skill - 0.2, tasks=("tyre", "oil"), dataset={"name": "garage"}, **made_by("0.2.0")
        )
        earlier = {"tuned_on": ("kitchen",)} if method else {}
        records += run(name, skill - 0.1, tasks=HELD_OUT, method=earlier, **made_by("0.1.0"))
    return records + run("uniform", 0.1, features=None, dataset={"name": "words"})


@pytest.fixture(scope="module")
def board():
    return build_board(standard())


def track_table(board):
    header, _, *rows = markdown_tables(board["README.md"])[1]
    return header, {row[0]: row[1:] for row in rows}


def test_held_out_stands_beside_development_and_each_has_its_mean_and_release(board):
    header, rows = track_table(board)
    assert (header[1], header[4]) == ("Development, 0.2.0Mean", "Held out, 0.1.0kitchen")
    scores = [float(it["score"]) for it in lines(standard()) if it["method"] == "weak"]
    garage, kitchen, held_out = scores
    expected = [(garage + kitchen) / 2, garage, kitchen, held_out]
    assert rows["weak"] == [*(f"{100 * score:.1f}" for score in expected), "6.0 s"]


def test_an_earlier_algorithm_of_the_same_name_has_a_row_of_its_own(board):
    _, rows = track_table(board)
    assert rows["keystep (tuned)"][3] == DASH
    earlier = rows["keystep of 0.1.0 (earlier algorithm)"]
    assert [cell == DASH for cell in earlier] == [True, True, True, False, True]
    assert "keystep of 0.1.0 are of an earlier, different algorithm" in board["README.md"]
    assert board["pages/kitchen.md"].count("keystep** *(earlier algorithm)*") == 1


def test_an_earlier_algorithm_is_named_so_even_without_the_present_one():
    page = build_board(run("keystep", **made_by("0.1.0")))["README.md"]
    assert "**keystep of 0.1.0**" in page
    assert "an earlier, different algorithm than the current one" in page


def test_the_first_table_marks_a_leader_that_was_tuned_on_its_data():
    records = run("keystep", 0.9, method=TUNED) + run("keystep", 0.9, method=TUNED, tasks=HELD_OUT)
    _, development, held_out = markdown_tables(build_board(records)["README.md"])[0]
    assert (development[1].startswith("keystep (tuned) "), "tuned" in held_out[1]) == (True, False)


def test_the_mean_is_bold_for_the_leader_and_its_ties_alone(board):
    means = dict(re.findall(r"^\| \[(\w+)\]\(pages/methods[^|]*\| (\S+)", board["README.md"], re.M))
    assert {name for name, mean in means.items() if "**" in mean} == {"keystep", "close"}
    assert "weak" in means


def test_a_method_that_skips_a_dataset_has_no_mean():
    _, rows = track_table(build_board(standard() + run("picky", 0.99)))
    assert rows["picky"][:2] == [DASH, DASH]


@pytest.mark.parametrize("other", [{"labels": "other"}, {"tasks": ("salad", "tea", *HELD_OUT)}])
def test_one_run_on_other_data_adds_no_column_and_takes_no_mean_away(board, other):
    header, rows = track_table(build_board(standard() + run("new", **other, **made_by("0.2.0"))))
    before_header, before = track_table(board)
    assert len(header) == len(before_header)
    assert rows["weak"] == before["weak"]


def test_records_of_the_first_release_are_held_out_even_with_no_later_ones():
    details = {"dataset": {"name": "50salads"}, "method": {"tuned_on": ("50salads",)}}
    (line,) = lines(run("keystep", tasks=("split_4",), **details))
    assert (line["held_out"], line["marks"]) == ("true", "")


def test_label_only_tables_and_the_papers_are_only_linked(board):
    assert "uniform" not in board["README.md"]
    assert "Results that used no features: [words](pages/words.md#" in board["README.md"]
    assert "Reported:" not in board["README.md"]
    assert "Reported:" in board["pages/papers.md"]


def test_the_front_page_stays_short_and_keeps_the_best_baseline():
    every = [{}, {"steps": "auto"}, {"seen": "2"}, *({"labelled": n} for n in (0, 1, 3, "all"))]
    records = [it for it in standard() if it.task not in ("salad", "tea")]
    for settings in every:
        details = {"settings": settings, **made_by("0.2.0")}
        records += run("trivial", 0.01, method={"baseline": True}, **details)
        for name in ("keystep", "close", "weak", *"abcdefghi"):
            records += run(name, **details)
    page = build_board(records)["README.md"]
    assert len(page.splitlines()) <= 150
    assert page.count("[trivial]") == len(every)
    assert re.findall(r"\*\*\*(\w+) labelled", page) == ["0", "1", "3", "all"]


@pytest.mark.parametrize("records", [standard, awkward])
def test_every_link_leads_somewhere_and_the_picture_is_xml(records):
    board = build_board(records())
    found = re.findall(r"[^\\]\]\(([^)#]+)#?([^)]*)\)", board["README.md"])
    assert len(found) > 8
    for page, anchor in found:
        assert not anchor or f'<a id="{anchor}">' in board[page]
        assert page in board
    page = board["index.html"]
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall(' id="(.*?)"', page))
    assert ElementTree.fromstring(board["pages/time.svg"]).findall(".//{*}circle")


def test_a_page_goes_with_its_records_but_a_users_file_stays(tmp_path):
    results = store(tmp_path / "results", run() + run(dataset={"name": "methods"}))
    before = set(write_leaderboard(results).files)
    (results / "pages/notes.md").write_text("Mine")
    only = {"datasets": "kitchen"}
    stale = write_leaderboard(results, check=True, filters=only).stale
    (gone,) = before - set(write_leaderboard(results, filters=only).files)
    assert stale[gone] == "has no records any more"
    assert (gone.exists(), (results / "pages/notes.md").exists()) == (False, True)


def test_a_full_disk_names_the_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    results = store(tmp_path / "results", run())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"Can't write .*README.md: No space left"):
        write_leaderboard(results)


def test_on_a_phone_names_stay_in_view_and_lead_to_their_own_view(board, visit, tmp_path):
    (tmp_path / "index.html").write_text(board["index.html"], encoding="utf-8")
    page = visit(tmp_path / "index.html", viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    def left_of_the_name_when_scrolled(table):
        assert table.evaluate(
            "it => (it.parentElement.scrollLeft = 999, it.parentElement.scrollLeft)"
        )
        return table.locator("td.name").first.bounding_box()["x"]

    assert left_of_the_name_when_scrolled(page.locator("table.track")) >= 0
    page.locator("table.track").get_by_text("weak").click()
    assert page.locator("h1:visible").all_inner_texts() == ["weak"]
    page.get_by_role("link", name="garage, cnn").click()
    assert page.locator("h1:visible").all_inner_texts() == ["garage"]
    assert left_of_the_name_when_scrolled(page.locator("table:visible").first) >= 0

import json
import re
from pathlib import Path

import numpy as np
import pytest

import procbench
from procbench import InputError
from procbench_leaderboard import select, steps_figure, sweep_figure, timelines_figure
from tests.leaderboard.helpers import lines, run, store

ODD_NAME = "_cut $x^{$"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One task at two rows a second, with `uniform` run on it."""
    folder = tmp_path_factory.mktemp("figures")
    labels = folder / "data/tea/labels"
    labels.mkdir(parents=True)
    (folder / "data/dataset.yaml").write_text("fps: 2\n")
    (labels / "one.txt").write_text("pour\n" * 3 + f"{ODD_NAME}\n" * 4 + "background\n")
    (labels / "two.txt").write_text("pour\n" * 2 + f"{ODD_NAME}\n" * 2)
    procbench.run("uniform", "folder", data=folder / "data", out=folder / "results")
    return folder


def test_timelines_draw_each_step_at_its_times(folder):
    chosen = select(folder / "results", methods="uniform")
    made = timelines_figure(chosen, videos="one", data=folder / "data", names={"pour": "Pour"})
    truth, predicted = made.as_dict()["videos"][0]["lanes"]
    spans = [("Pour", 0, 1.5), (ODD_NAME, 1.5, 3.5), ("background", 3.5, 4)]
    assert [tuple(span.values()) for span in truth["spans"]] == spans
    assert [span["end"] for span in predicted["spans"]] == [2, 4]
    (axes,) = made.figure.axes
    bars = [path.get_extents().intervalx for it in axes.collections for path in it.get_paths()]
    assert sorted(map(tuple, bars)) == [(0, 1.5), (0, 2), (1.5, 3.5), (2, 4), (3.5, 4)]
    assert b"<path" in made._draw(".svg")  # The odd name isn't read as mathematics.


def test_timelines_say_what_they_lack(folder, tmp_path):
    data = {"data": folder / "data"}
    for results, arguments, cause in [
        (folder / "results", {}, "need the data"),
        (folder / "results", data | {"videos": "typo"}, "have: one; two"),
        (folder / "results", data | {"seed": 3}, "the seed 3"),
        (procbench.read_records(folder / "results"), data, "Give the results folder"),
        (store(tmp_path, procbench.read_records(folder / "results")), data, "no prediction file"),
    ]:
        with pytest.raises(InputError, match=cause):
            timelines_figure(results, **arguments)


def test_the_confusion_counts_rows_in_the_steps_usual_order(folder):
    shown = steps_figure(folder / "results", data=folder / "data").as_dict()
    assert shown["predicted"] == ["pour", ODD_NAME, "no step", "background"]
    assert shown["methods"] == [
        {"name": "uniform", "rows": [[5, 0, 0, 0], [1, 5, 0, 0], [0, 1, 0, 0]]}
    ]


def test_a_sweep_draws_the_default_at_its_value_with_the_boards_intervals():
    records = run("mine", 0.4, method={"defaults": {"share": 0.05}})
    for share in (0.2, 0.0, 0.1):
        records += run("mine", 0.5 + share, method={"params": {"share": share}})
    made = sweep_figure(records)
    (axes,) = made.figure.axes
    assert axes.get_xticks() == pytest.approx([0, 0.25, 0.5, 1])
    assert axes.get_xticklabels()[1].get_text() == "0.05\n(default)"
    default = made.as_dict()["lines"][0]["points"][1]
    (line,) = [line for line in lines(records) if line["params"] == "{}"]
    for key in ("score", "low", "high"):
        assert default[key] == pytest.approx(float(line[key]), abs=1e-6)
    assert axes.lines[0].get_ydata()[1] == pytest.approx(100 * default["score"])


def test_no_line_leads_to_the_true_k_and_a_choice_is_warned_of(caplog):
    records = [it for steps in (None, 5, 9) for it in run(settings={"steps": steps})]
    records += run(method={"params": {"x": 1}})
    (line,) = sweep_figure(records).figure.axes[0].lines
    assert np.isnan(line.get_ydata()).tolist() == [True, False, True, False, False]
    assert "Showing the first of 2" in caplog.text
    with pytest.raises(InputError, match="Choose from: K, x"):
        sweep_figure(records, over="typo")


def test_a_pdf_is_vectors_at_a_columns_width_and_replaces_only_a_figure(cli, tmp_path):
    store(tmp_path / "results", run())
    drawn = []
    for _ in range(2):
        done = cli("figure", "steps", "--task=tea", "--out=a.pdf", "--json")
        assert json.loads(done.stdout)["file"] == "a.pdf"
        drawn.append(Path("a.pdf").read_bytes())
    assert drawn[0] == drawn[1]
    assert re.search(rb"/MediaBox \[ 0 0 234 ", drawn[0])
    assert not re.search(rb"/Subtype /(Image|Type3)", drawn[0])

    Path("mine.pdf").write_text("mine")
    assert cli("figure", "steps", "--out=mine.pdf").returncode == 2
    assert Path("mine.pdf").read_text() == "mine"

"""The papers' own figures. They come from other features and scorers, so they stand apart."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

import yaml

from procbench_leaderboard.ranking.tables import Section
from procbench_leaderboard.render.cells import Cell, Grid, score_cell


def _tables() -> list[dict[str, Any]]:
    text = (
        files("procbench_leaderboard.paper").joinpath("reported.yaml").read_text(encoding="utf-8")
    )
    return list(yaml.safe_load(text)["tables"])


def _line(name: str, figures: Sequence[float]) -> list[Cell]:
    return [Cell(name), *(score_cell(figure / 100) for figure in figures)]


def reported_grids() -> list[Grid]:
    return [
        Grid(
            f"Reported: {table['title']}",
            [table.get("corner", "Method"), *table["columns"]],
            [_line(name, figures) for name, figures in table["rows"].items()],
            [f"As reported in {table['source']}. Not run here."],
        )
        for table in _tables()
    ]


def uniform_grid(sections: Sequence[Section]) -> Grid | None:
    """Uniform reads no feature, so it is the one row of the papers that we can check."""
    paper = next(table for table in _tables() if table.get("id") == "inria-by-k")
    ours = list(_our_lines(sections, paper["columns"]))
    if not ours:
        return None
    return Grid(
        "Uniform on Inria: our step_f1 beside the reported F1",
        ["Uniform", *paper["columns"]],
        [*ours, _line(f"Reported: {paper['source']}", paper["rows"]["Uniform"])],
        ["Uniform reads no features, so this compares only the labels and the scorers."],
    )


def _our_lines(sections: Sequence[Section], columns: Sequence[str]) -> Iterator[list[Cell]]:
    for section in sections:
        dataset = section.tables[0].example.dataset
        scores = {
            table.swept: row.score("step_f1")
            for table in section.tables
            for row in table.rows
            if row.name == "uniform" and not row.example.method.outside
            if table.swept in columns and len(table.tasks) == dataset.tasks
        }
        if dataset.name == "inria" and not dataset.synthetic and scores:
            yield [Cell(f"Ours: {section.title}"), *(score_cell(scores.get(k)) for k in columns)]

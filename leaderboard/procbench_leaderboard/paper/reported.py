"""The papers' own figures. They come from other features and scorers, so they stand apart."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import yaml

from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.render.cells import Cell, Grid, score_cell


def reported_grids() -> list[Grid]:
    """Every table of reported.yaml."""
    return [
        Grid(
            title=f"Reported: {table['title']}",
            header=[table.get("corner", "Method"), *table["columns"]],
            rows=[_reported_cells(name, figures) for name, figures in table["rows"].items()],
            notes=[f"As reported in {table['source']}. Not run here."],
        )
        for table in _read_tables()
    ]


def uniform_grid(sections: Sequence[Section]) -> Grid | None:
    """Our Uniform on Inria beside the reported one. None if we have no such result.

    Uniform reads no feature, so it is the one row of the papers that we can check.
    """
    paper = next(table for table in _read_tables() if table.get("id") == "inria-by-k")
    columns = paper["columns"]
    ours = []
    for section in sections:
        scores = _uniform_on_inria(section)
        if scores.keys() & columns:
            cells = [score_cell(scores.get(column)) for column in columns]
            ours.append([Cell(f"Ours: {section.title}"), *cells])
    if not ours:
        return None
    theirs = _reported_cells(f"Reported: {paper['source']}", paper["rows"]["Uniform"])
    return Grid(
        title="Uniform on Inria: our step_f1 beside the reported F1",
        header=["Uniform", *columns],
        rows=[*ours, theirs],
        notes=["Uniform reads no features, so this compares only the labels and the scorers."],
    )


def _read_tables() -> list[dict[str, Any]]:
    path = files("procbench_leaderboard.paper") / "reported.yaml"
    return list(yaml.safe_load(path.read_text(encoding="utf-8"))["tables"])


def _reported_cells(name: str, percentages: Sequence[float]) -> list[Cell]:
    return [Cell(name), *(score_cell(percentage / 100) for percentage in percentages)]


def _uniform_on_inria(section: Section) -> dict[str, float | None]:
    """Uniform's step_f1 for each K. Empty unless the section holds every task of the real Inria."""
    first = section.tables[0]
    dataset = first.example.dataset
    if dataset.name != "inria" or dataset.synthetic or len(first.tasks) != dataset.tasks:
        return {}
    scores = {}
    for table in section.tables:
        for row in table.rows:
            if row.name == "uniform" and not row.example.method.outside:
                scores[table.varied_setting] = row.score("step_f1")
    return scores

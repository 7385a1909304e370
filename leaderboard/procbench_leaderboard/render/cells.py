"""What the Markdown, HTML and LaTeX templates all draw: grids of plain-text cells."""

from collections.abc import Sequence
from dataclasses import dataclass

from procbench_leaderboard.ranking.rows import Row
from procbench_leaderboard.ranking.standings import steady


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None
    """What it sorts by, if it is a number."""
    aside: str = ""
    """Follows the text, less prominently."""
    strong: bool = False
    tags: tuple[str, ...] = ()
    anchor: str = ""
    """The part of the page that it links to."""


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    lines: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    @property
    def numeric(self) -> list[bool]:
        columns = range(len(self.header))
        return [any(line[column].value is not None for line in self.lines) for column in columns]


BLANK = Cell("\N{EN DASH}")


def percent(fraction: float) -> str:
    return f"{steady(100 * fraction):.1f}".replace("-", "\N{MINUS SIGN}")


def score_cell(score: float | None, spread: float | None = None, *, strong: bool = False) -> Cell:
    if score is None:
        return BLANK
    aside = "" if spread is None else f"± {percent(spread)}"
    return Cell(percent(score), round(steady(score), 6), aside, strong)


def rank_cell(rank: int | None) -> Cell:
    return BLANK if rank is None else Cell(str(rank), rank)


def time_cell(seconds: float | None) -> Cell:
    if seconds is None:
        return BLANK
    seconds = steady(seconds)
    if seconds < 120:
        text = f"{seconds:.1f} s"
    else:
        text = f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
    return Cell(text, round(seconds, 3))


def tags(row: Row) -> tuple[str, ...]:
    method, dataset = row.example.method, row.example.dataset
    marks = {
        "baseline": method.baseline,
        "outside predictions": method.outside,
        "tuned on this data": dataset.name.lower() in map(str.lower, method.tuned_on),
        "incomplete": bool(row.problems),
    }
    devices = {record.device for record in row.units.values()} - {"cpu"}
    return (*(mark for mark, holds in marks.items() if holds), *sorted(devices))


def name_cell(row: Row, *, strong: bool = False) -> Cell:
    return Cell(row.name, strong=strong, tags=tags(row))


def told(row: Row) -> str:
    """What the method was given that comes from labels, or else how many clusters it used."""
    record = row.example
    if record.method.outside:
        used = [unit.clusters for unit in row.units.values()] or [0]
        span = "\N{EN DASH}".join(map(str, sorted({min(used), max(used)})))
        return f"unknown; used {span} clusters"
    return ", ".join(record.method.told) or "nothing"

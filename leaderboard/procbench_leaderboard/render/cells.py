"""What the Markdown, HTML and LaTeX templates all draw: grids of plain-text cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from procbench_leaderboard.rounding import without_noise

_PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_MINUTE = 60
_HOUR = 3600


@dataclass(frozen=True)
class Link:
    """A part of the board. Markdown has several pages, and HTML has one."""

    page: str
    anchor: str


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None
    """What it sorts by, if it is a number."""
    detail: str = ""
    """Follows the text and its tags, less prominently."""
    bold: bool = False
    tags: tuple[str, ...] = ()
    link: Link | None = None

    @property
    def is_plain_number(self) -> bool:
        """Whether its text can sort it, so that a page needn't also hold its value."""
        return _PLAIN_NUMBER.fullmatch(self.text) is not None


@dataclass(frozen=True)
class Grid:
    """A table as it is printed."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        columns = range(len(self.header))
        return [any(row[column].value is not None for row in self.rows) for column in columns]

    @property
    def column_kinds(self) -> list[str]:
        """For each column, its CSS class. The "name" stays in view when the table scrolls."""
        kinds = ["number" if numeric else "" for numeric in self.numeric]
        kinds[self.header.index("Method") if "Method" in self.header else 0] = "name"
        return kinds


BLANK = Cell("\N{EN DASH}")


def percent(fraction: float) -> str:
    return f"{without_noise(100 * fraction):.1f}".replace("-", "\N{MINUS SIGN}")


def score_cell(score: float | None, plus_minus: float | None = None, *, bold: bool = False) -> Cell:
    if score is None:
        return BLANK
    detail = "" if plus_minus is None else f"± {percent(plus_minus)}"
    return Cell(percent(score), value=round(without_noise(score), 6), detail=detail, bold=bold)


def integer_cell(number: int | None) -> Cell:
    if number is None:
        return BLANK
    return Cell(str(number), value=number)


def time_cell(seconds: float | None) -> Cell:
    if seconds is None:
        return BLANK
    seconds = without_noise(seconds)
    if seconds < 2 * _MINUTE:
        text = f"{seconds:.1f} s"
    elif seconds < 2 * _HOUR:
        text = f"{seconds / _MINUTE:.0f} min"
    else:
        text = f"{seconds / _HOUR:.1f} h"
    return Cell(text, value=round(seconds, 3))

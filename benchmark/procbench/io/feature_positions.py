"""Checks the column that places a feature table's rows, as rows are read as evenly spaced."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from procbench.errors import InputError
from procbench.io.annotations.headers import heading_role
from procbench.io.spans import is_time, parse_time

# Gaps may differ by less than this share of the usual one, as times are rounded and clocks jitter.
_ROUNDING = 0.75


class Spacing(NamedTuple):
    notes: tuple[str, ...] = ()
    time_step: float | None = None
    """The mean rise of a column of times from row to row, in its own unit."""


def check_positions(
    heading: str, cells: Sequence[str], lines: Sequence[int], path: Path, *, is_clock: bool
) -> Spacing:
    """Refuses numbered rows that are out of order, and notes those that are missing or repeated."""
    if len(set(cells)) < 2 or not all(map(is_time, cells)):
        return Spacing()
    gaps = np.diff([parse_time(cell, str(path)) for cell in cells])
    column = f"the column {heading!r}" if heading else "the first column"
    falls = gaps < 0
    if is_clock and falls.any():
        # No error, as a time of day starts again at midnight, and a `t` may be a measurement.
        return Spacing((f"Rows were read in the file's order, though {column} falls",))
    if falls.any():
        row = int(falls.argmax())
        raise InputError(
            f"{path}, line {lines[row + 1]}: {column} falls from {cells[row]} to {cells[row + 1]}. "
            "Sort the rows of one video by it, or delete it if they are in the video's order."
        )
    usual = np.median(gaps)
    if (np.abs(gaps - usual) > _ROUNDING * usual).any():
        note = (
            f"Rows were read as evenly spaced, but {column} rises unevenly; if rows are missing, "
            "fill them in, or labels in time will be out of step"
        )
        return Spacing((note,))
    holds_times = is_clock and heading_role(heading) == "time"
    return Spacing(time_step=float(gaps.mean()) if holds_times else None)

"""Labels given as stretches of time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from procbench.errors import InputError
from procbench.io.labels import Labels
from procbench.io.limits import MAX_ROWS

_TOLERANCE = 1e-6
_TIME = re.compile(
    r"(?:0 days (?=\d+:\d+:))?"  # As pandas writes a timedelta.
    r"(?:(?:(\d{1,6}):)?(\d{1,6}):)?\+?((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)"
    r" ?(?:s|secs?|seconds)?",
    re.I,
)


@dataclass(frozen=True)
class Span:
    """One occurrence of a step."""

    name: str
    """The step's name."""
    start: float
    """When it starts, in seconds."""
    end: float
    """When it ends, in seconds."""


def label_rows(spans: Sequence[Span], fps: float, rows: int | None = None) -> Labels:
    """Turn spans of time into a label for each row.

    A span covers rows floor(start x fps) to ceil(end x fps) - 1, and at least one. Where spans
    overlap, the one that starts later wins, and of two that start together the longer.

    Args:
        spans: One video's spans, in any order.
        fps: Rows a second.
        rows: The video's length. By default, it ends with the last span.

    Returns:
        The labels, with an id of -1 for a row that no span covers.

    Raises:
        InputError: A span starts before 0 or runs backwards, or the video is too long.

    Example:
        >>> spans = [io.Span("boil", 0, 1), io.Span("pour", 1.5, 2)]
        >>> io.label_rows(spans, fps=2).ids.tolist()
        [0, 0, -1, 1]
    """
    covered = []
    for span in sorted(spans, key=lambda span: (span.start, span.end, span.name)):
        if not 0 <= span.start <= span.end:
            raise InputError(f"{span.name!r} can't run from {span.start:g} s to {span.end:g} s.")
        if span.end * fps > MAX_ROWS:
            raise InputError(
                f"{span.name!r} ends at {span.end:g} s, beyond the limit of {MAX_ROWS:,} rows."
            )
        first = math.floor(span.start * fps + _TOLERANCE)
        covered.append((span.name, first, max(math.ceil(span.end * fps - _TOLERANCE), first + 1)))
    if rows is None:
        rows = max((stop for _, _, stop in covered), default=0)
    elif rows > MAX_ROWS:
        raise InputError(f"The video is longer than the limit of {MAX_ROWS:,} rows.")
    numbers: dict[str, int] = {}
    ids = np.full(rows, -1, np.int32)
    for name, first, stop in covered:
        ids[first:stop] = numbers.setdefault(name, len(numbers))
    return Labels(tuple(numbers), ids)


def parse_time(text: str, where: str) -> float:
    """Read one time.

    Args:
        text: Such as `12.5`, `12,5`, `1:02` or `0:01:02.5`.
        where: The file and line that it came from, for errors to name.

    Returns:
        The time in seconds.

    Raises:
        InputError: The text is not a time.

    Example:
        >>> io.parse_time("1:02.5", "a.csv, line 3")
        62.5
    """
    match = _TIME.fullmatch(text.replace(",", "."))
    if match is None or not math.isfinite(float(match[3])):
        raise InputError(f"{where}: {text[:50]!r} is not a time, such as 62.5 or 1:02.5.")
    return int(match[1] or 0) * 3600 + int(match[2] or 0) * 60 + float(match[3])


def is_time(text: str) -> bool:
    return _TIME.fullmatch(text.replace(",", ".")) is not None


def label_spans(labels: Labels, bounds: Sequence[float] | NDArray[np.float64]) -> tuple[Span, ...]:
    """A span for each run of one label, where row i lasts from bounds[i] to bounds[i + 1]."""
    starts = np.flatnonzero(np.diff(labels.ids, prepend=-2)).tolist()
    spans = []
    for first, stop in pairwise([*starts, len(labels.ids)]):
        if labels.ids[first] >= 0:
            name = labels.names[labels.ids[first]]
            spans.append(Span(name, float(bounds[first]), float(bounds[stop])))
    return tuple(spans)

"""Labels given as stretches of time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from procbench.errors import InputError
from procbench.io.labels import Labels, label_column, label_name
from procbench.io.limits import MAX_ROWS
from procbench.io.text import TableRow, read_text, split_table

_TOLERANCE = 1e-6
_TIME = re.compile(
    r"(?:(?:(\d{1,6}):)?(\d{1,6}):)?\+?((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?(?:s|secs?|seconds)?",
    re.I,
)
_START = re.compile(r"(start|begin|from|onset|t0|t ?start)", re.I)
_END = re.compile(r"(end|stop|to\b|until|finish|offset|t1|t ?end)", re.I)
_OTHER_UNIT = re.compile(r"frame|\b(ms|msec|millis\w*|min|minutes?|rows?|duration|length)\b", re.I)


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


def read_spans(path: Path) -> tuple[Span, ...]:
    r"""Read when each step of a video starts and ends.

    Args:
        path: A table of step, start and end, in seconds or [hh:]mm:ss. A header may reorder them.

    Returns:
        The spans, in the file's order.

    Raises:
        InputError: The file is unreadable or empty, or a line is no span.

    Example:
        >>> _ = Path("a.csv").write_text("start,end,step\n0:58,1:02.5,pour\n")
        >>> io.read_spans(Path("a.csv"))
        (Span(name='pour', start=58.0, end=62.5),)
    """
    return parse_spans(read_text(path), path)


def parse_spans(text: str, path: Path) -> tuple[Span, ...]:
    table = split_table(text, path, 3)
    if not table:
        raise InputError(f"{path}: the file is empty.")
    columns, width, body = _columns(table, path)
    spans = []
    marks: dict[str, str] = {}
    for line, cells in body:
        where = f"{path}, line {line}"
        if _is_header(cells) or (line == body[-1][0] and cells[0].casefold() == "total"):
            continue
        if len(cells) <= max(columns) or any(map(_is_time, cells[width:])):
            if cells[0].startswith("#"):
                continue
            raise InputError(
                f"{where}: expected step, start, end, but found {' | '.join(cells)[:100]!r}."
            )
        name, start, end = (cells[column] for column in columns)
        span = Span(label_name(name), parse_time(start, where), parse_time(end, where))
        if not span.name:
            raise InputError(f"{where}: the step has no name.")
        if span.end < span.start:
            raise InputError(f"{where}: the span ends at {end}, before its start at {start}.")
        marks |= {mark: time for time in (start, end) for mark in ".," if mark in time}
        if len(marks) > 1 and any(re.fullmatch(r"\d{1,3}[.,]\d{3}", t) for t in marks.values()):
            raise InputError(
                f"{where}: of the times {marks['.']} and {marks[',']}, one may have a thousands "
                "separator. Write all times with one decimal mark and no other."
            )
        spans.append(span)
    return tuple(spans)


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


def _is_time(text: str) -> bool:
    return _TIME.fullmatch(text.replace(",", ".")) is not None


def _has_times(cells: list[str]) -> bool:
    return len(cells) > 1 and any(_is_time(cell.lstrip("-")) for cell in cells)


def holds_spans(table: list[TableRow]) -> bool:
    """Whether the head of a table is that of spans, and not of one label a row."""
    rows = [cells for _, cells in table[:20]]
    if any(map(_is_header, rows)):
        return True
    if any(label_column(cells) and not _has_times(cells) for cells in rows):
        return False
    return any(len(cells) >= 3 and sum(c[:1].isdigit() for c in cells) >= 2 for cells in rows)


def _words(cells: list[str]) -> list[str]:
    return [cell.lstrip("# ").replace("_", " ") for cell in cells]


def _is_header(cells: list[str]) -> bool:
    words = _words(cells)
    if len(cells) < 3 or not any(map(_START.match, words)) or _has_times(cells):
        return False
    # Not a step such as "start the car" whose times are damaged.
    return any(map(_END.match, words)) or any(map(_START.match, words[1:]))


def _columns(table: list[TableRow], path: Path) -> tuple[tuple[int, int, int], int, list[TableRow]]:
    """Where step, start and end are, how many cells a row may have, and the rows below the head."""
    for place, (line, cells) in enumerate(table[:10]):
        if not _is_header(cells):
            continue
        words = _words(cells)
        starts = [column for column, word in enumerate(words) if _START.match(word)]
        ends = [column for column, word in enumerate(words) if _END.match(word)]
        start, end = (
            next((column for column in found if not _OTHER_UNIT.search(words[column])), None)
            for found in (starts, ends)
        )
        if start is None or end is None:
            raise InputError(
                f"{path}, line {line}: expected columns for the start and the end in seconds, "
                f"but found {', '.join(cells)}."
            )
        others = [c for c, word in enumerate(words) if word and c not in (*starts, *ends)]
        named = label_column(cells)
        if named is None and len(others) != 1:
            raise InputError(f"{path}, line {line}: name the column of the steps `step`.")
        return (others[0] if named is None else named, start, end), len(cells), table[place + 1 :]
    first = next((place for place, (_, cells) in enumerate(table) if _has_times(cells)), 0)
    # A title has no digit after its first cell, so a first span with bad times is still reported.
    first = next((p for p in range(first) if _is_damaged(table[p][1])), first)
    cells = table[first][1]
    name_last = len(cells) == 3 and all(map(_is_time, cells[:2])) and cells[2][0].isalpha()
    return ((2, 0, 1) if name_last else (0, 1, 2)), 3, table[first:]


def _is_damaged(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(cell[:1].isdigit() for cell in cells[1:3])

"""The tables without a header whose shape allows one reading."""

import re
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from procbench.errors import InputError
from procbench.io.annotations.options import IGNORED, Unit
from procbench.io.spans import is_time, parse_time
from procbench.io.tables import TableRow

_ROWS_JUDGED = 1000
_ROUNDING = 0.002
_DASHES = ("-", "\u2013", "\u2014")
_NOTE_ON_TIER = (
    "The first column never changes, so the last was read as the steps; -o columns changes that"
)
_NOTE_ON_REMARKS = (
    "The first column was read as the steps and the last as remarks; -o columns changes that"
)


class Shape(NamedTuple):
    roles: list[str]
    unit: Unit | None = None
    needs_unit: bool = False
    notes: tuple[str, ...] = ()


def roles_by_shape(rows: list[TableRow], path: Path) -> Shape:
    """What each column holds, told by which columns are times (T) and which are words (w)."""
    if not rows:
        raise InputError(f"{path}: the file is empty.")
    judged = [cells for _, cells in rows[:_ROWS_JUDGED]]
    width = sorted(map(len, judged))[len(judged) // 2]
    if max(map(len, judged)) == 3 and all(all(map(is_time, row[:2])) for row in judged):
        width = 3  # Most labels may be empty.
    columns = [[row[n] if n < len(row) else "" for row in judged] for n in range(width)]
    kinds = "".join("T" if _holds_times(column) else "w" for column in columns)
    variety = [len(set(column)) for column in columns]

    if kinds in ("T", "TT", "Tw"):
        return Shape(["time", "step"], needs_unit=True)
    if kinds == "wT" and all(":" in cell for cell in columns[1]):
        return Shape(["step", "start"])
    if kinds == "TTw" or (kinds == "TTT" and _ends_with_step_number(columns)):
        return Shape(["start", "end", "step"])
    if kinds in ("wTT", "TTT"):
        return Shape(["step", "start", "end"])
    if kinds == "TTwT":
        return Shape(["start", "end", "step", IGNORED], needs_unit=True)
    if kinds == "TwTT" and counts_rows(columns[0]):
        return Shape([IGNORED, "step", "start", "end"])
    elan = _elan_export(kinds, columns)
    if elan is not None:
        return elan
    # A column that never changes names the tier or the file, and not the steps.
    if kinds == "wTTw" and variety[0] == 1 < variety[3] and all(columns[3]):
        return Shape([IGNORED, "start", "end", "step"], notes=(_NOTE_ON_TIER,))
    if kinds == "wwTTw" and not any(columns[1]):  # ELAN's export, without a participant.
        return Shape(["tier", IGNORED, "start", "end", "step"])
    if kinds == "wwTTw" and variety[0] == variety[1] == 1 < variety[4] and all(columns[4]):
        return Shape([IGNORED, IGNORED, "start", "end", "step"])
    if kinds == "wwTT" and variety[0] == 1 < variety[1]:
        return Shape([IGNORED, "step", "start", "end"])
    if re.fullmatch("[wT]TTw+", kinds) and variety[0] > 1:
        is_sparse = variety[3] == 1 or not all(columns[3])
        may_be_ids = kinds[0] == "T" and variety[0] == len(judged)
        if is_sparse or (not may_be_ids and _is_one_timeline(columns[1], columns[2])):
            return Shape(["step", "start", "end"], notes=(_NOTE_ON_REMARKS,))
    raise _no_single_reading(rows[0], path)


def join_words(rows: list[TableRow], path: Path) -> list[TableRow]:
    """Where spaces part the cells, make one cell of the words between the columns of times."""
    worded = [cells for _, cells in rows if not all(map(is_time, cells))]
    if not worded:
        return rows
    before = min(len(list(takewhile(is_time, cells))) for cells in worded)
    after = min(len(list(takewhile(is_time, reversed(cells)))) for cells in worded)
    if before and after:
        # The last number may be an id, or the end of a name such as "part 2".
        raise _no_single_reading(rows[0], path)
    if not before and not after:
        return rows
    joined = []
    for line, cells in rows:
        stop = len(cells) - after
        words = cells[before:stop]
        if before and words and words[0] in _DASHES:
            words = words[1:]
        joined.append((line, [*cells[:before], " ".join(words), *cells[stop:]]))
    return joined


def counts_rows(cells: list[str]) -> bool:
    first = 1 if cells[:1] == ["1"] else 0
    return bool(cells) and all(cell == str(number) for number, cell in enumerate(cells, first))


def _holds_times(column: list[str]) -> bool:
    """At least half do, so that a damaged time is reported as that."""
    times = sum(is_time(cell.lstrip("-")) for cell in column)
    return times > 0 and 2 * times >= len(column)


def _ends_with_step_number(columns: list[list[str]]) -> bool:
    """Only the last column is written as whole numbers, as in Audacity's labels."""
    first, second, third = (all(map(str.isdecimal, column)) for column in columns)
    if third and second and not first:
        # The first column may hold steps such as 1.2 or -1, before times in whole seconds.
        return any(float(end) < float(start) for start, end in zip(*columns[1:], strict=True))
    return third and not first


def _is_one_timeline(starts: list[str], ends: list[str]) -> bool:
    """Whether no span starts before the last one's end, as those of another video or tier do."""
    return all(
        is_time(end) and is_time(start) and parse_time(end, "") <= parse_time(start, "")
        for end, start in zip(ends, starts[1:], strict=False)
    )


def _elan_export(kinds: str, columns: list[list[str]]) -> Shape | None:
    """Tier, participant, begin, end, duration, value and file. Each time has up to three forms.

    ELAN can leave out any of them, so a duration or a second form must confirm the reading.
    """
    first = kinds.find("T")
    if not 0 <= first <= 2:
        return None
    for forms, times in ((3, 3), (2, 3), (3, 2), (2, 2), (1, 3)):
        step = first + forms * times
        if not re.fullmatch(f"T{{{forms * times}}}[wT]w*", kinds[first:]):
            continue
        rows = list(zip(*columns[first:step], strict=True))
        if (first or kinds[step] == "w") and all(_is_elan_row(row, forms) for row in rows):
            break
    else:
        return None
    roles = [IGNORED] * len(kinds)
    roles[0] = "tier"
    roles[first], roles[first + forms], roles[step] = "start", "end", "step"
    for column in range(step + 1, len(kinds)):
        if "video" not in roles and all(cell.endswith(".eaf") for cell in columns[column]):
            roles[column] = "video"
    # ELAN writes seconds with decimals. Without a tier, the table may be another program's.
    is_whole = all(cell.isdecimal() for cell in (*columns[first], *columns[first + forms]))
    return Shape(roles, "milliseconds" if is_whole and first else None, needs_unit=not first)


def _is_elan_row(cells: tuple[str, ...], forms: int) -> bool:
    if not all(map(is_time, cells)):
        return False
    times = [parse_time(cell, "") for cell in cells]
    start, end, *duration = times[::forms]
    if duration:
        return abs(end - start - duration[0]) <= _ROUNDING
    pairs = [(time, times[n - n % forms]) for n, time in enumerate(times)]
    return all(min(abs(time - same), abs(time / 1000 - same)) <= _ROUNDING for time, same in pairs)


def _no_single_reading(row: TableRow, path: Path) -> InputError:
    line, cells = row
    return InputError(
        f"{path}, line {line}: expected step, start, end in seconds, or one label a line, but "
        f"found {' | '.join(cells)[:100]!r}. Give the table a header, or say what the columns "
        "hold, as in -o columns=start,end,step,- (- skips one; several steps are joined). Add "
        "-o unit=frames if the times count frames."
    )

"""From the rows of a table, whose columns are known, to annotations."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from procbench.errors import InputError
from procbench.io.annotations.annotation import (
    EMPTY_LABELS,
    Annotation,
    Entry,
    SpanUnit,
    choose_tiers,
    group_entries,
)
from procbench.io.annotations.headers import heading_role, heading_unit
from procbench.io.annotations.options import LabelOptions
from procbench.io.annotations.table import Table, unclear_columns
from procbench.io.annotations.timelines import settle_video_column
from procbench.io.labels import Labels, label_name, merge_names
from procbench.io.spans import Span, is_time, label_spans, parse_time

_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def read_rows(table: Table, options: LabelOptions) -> list[Annotation]:
    """An annotation for each video of the table."""
    _check_widths(table)
    roles = table.columns.keys()
    statuses = set(table.cells(table.columns["status"])) if "status" in roles else set()
    if table.has_spans:
        annotations = _read_spans(table, options)
    elif roles & {"end", "duration"} and not statuses:
        raise unclear_columns(table, "no column is known to hold the starts")
    elif "time" in roles and {"START", "STOP"} & set(map(str.upper, statuses)):
        annotations = _read_events(table, options)
    else:
        annotations = [
            replace(_read_marks(part, options), video=video)
            for video, part in _split_videos(table, options).items()
        ]
    if not annotations:
        annotations = [Annotation(table.path)]
    return [replace(each, notes=(*table.notes, *each.notes)) for each in annotations]


def _check_widths(table: Table) -> None:
    timed = [table.columns.get(role, 0) for role in ("start", "end")]
    step_is_last = table.width - 1 in table.steps
    for line, cells in table.rows:
        surplus = cells[table.width :]
        if len(cells) <= max(timed) or any(map(is_time, surplus)) or (surplus and step_is_last):
            expected = "step, start, end" if "end" in table.columns else "one label a line"
            raise InputError(
                f"{table.path}, line {line}: expected {expected} as in the other rows, but found "
                f"{' | '.join(cells)[:100]!r}. A cell that holds the separator needs quotes."
            )


def _names(table: Table) -> list[str]:
    parts = zip(*map(table.cells, table.steps), strict=True)
    return [label_name(" ".join(words)) for words in parts]


def _optional(table: Table, role: str) -> list[str | None]:
    if role not in table.columns:
        return [None] * len(table.rows)
    cells = table.cells(table.columns[role])
    if role == "video" and len(set(cells) - {""}) == 1:
        return [max(cells)] * len(cells)
    if role == "video" and "" in cells:
        line = table.rows[cells.index("")][0]
        raise InputError(f"{table.path}, line {line}: the row names no video.")
    return list(cells)


def _read_times(
    table: Table, roles: list[str], options: LabelOptions
) -> tuple[list[list[float]], SpanUnit | None]:
    """The columns of these roles in seconds or frames, and which, if anything says so."""
    texts = [table.cells(table.columns[role]) for role in roles]
    headings = [table.heading(table.columns[role]) for role in roles]
    stated = [heading_unit(heading) for heading in headings]
    shared = next(filter(None, stated), None) or table.unit or options.unit
    if roles == ["frame"]:
        shared = "frames"
    if roles[1:] == ["duration"] and stated[0] is None and shared != "seconds" and stated[1]:
        # A start in seconds beside a duration in milliseconds is as common as both in one unit.
        shared = options.unit
        if shared is None and not any(":" in cell for cell in texts[0]):
            raise InputError(
                f"{table.path}: {headings[1]!r} has a unit, but {headings[0]!r} has none. Give it "
                "by -o unit=seconds, milliseconds or frames."
            )

    columns, units = [], set()
    for cells, own in zip(texts, stated, strict=True):
        unit = "seconds" if any(":" in cell for cell in cells) else own or shared
        values = [
            parse_time(cell, f"{table.path}, line {line}")
            for cell, (line, _) in zip(cells, table.rows, strict=True)
        ]
        _check_thousands(table, [cell for column in texts for cell in column], unit)
        if unit == "milliseconds":
            values, unit = [value / 1000 for value in values], "seconds"
        if unit == "frames" and any(value % 1 for value in values):
            raise InputError(f"{table.path}: expected whole frames, but some are fractions.")
        columns.append(values)
        units.add(unit)
    if "frames" in units and len(units) > 1:
        raise InputError(f"{table.path}: the columns {' and '.join(headings)} differ in unit.")
    return columns, "frames" if "frames" in units else "seconds" if "seconds" in units else None


def _check_thousands(table: Table, cells: list[str], unit: str | None) -> None:
    """1,234 is a fraction where it counts seconds and no other time has another decimal mark."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    doubtful = [cell for cell in marked if _THOUSANDS.fullmatch(cell)]
    is_mixed = any("." in cell for cell in marked) and any("," in cell for cell in marked)
    may_be_whole = unit in ("frames", "milliseconds") and len(doubtful) == len(marked)
    if doubtful and (is_mixed or may_be_whole):
        raise InputError(
            f"{table.path}: the time {doubtful[0]} may have a thousands separator. Write all "
            "times with one decimal mark and no other."
        )


def _unit_needed(table: Table) -> InputError:
    line, cells = table.rows[0]
    extra = "an extra column, " if table.width > 3 else ""
    return InputError(
        f"{table.path}, line {line}: {' | '.join(cells)[:100]!r} has {extra}no header, and numbers "
        "that may count frames or seconds. Pass -o unit=frames or -o unit=seconds. For one label "
        "a line, row numbers must rise evenly from the first row."
    )


def _read_spans(table: Table, options: LabelOptions) -> list[Annotation]:
    second = "end" if "end" in table.columns else "duration"
    (starts, ends), unit = _read_times(table, ["start", second], options)
    if unit is None and table.needs_unit and not any(time % 1 for time in (*starts, *ends)):
        raise _unit_needed(table)
    if second == "duration":
        last_included = unit == "frames" and options.end_frame != "exclusive"
        shift = 1 if last_included else 0
        ends = [max(a + length - shift, a) for a, length in zip(starts, ends, strict=True)]
    for (line, _), start, end in zip(table.rows, starts, ends, strict=True):
        if end < start:
            hint = "" if table.header else " If the columns have another order, pass -o columns."
            raise InputError(
                f"{table.path}, line {line}: the span ends at {end:g}, before its start at "
                f"{start:g}.{hint}"
            )
    spans = list(map(Span, _names(table), starts, ends))
    is_stated = any(column.startswith("video") for column in options.columns)
    if table.header and not is_stated:
        settle_video_column(table, spans)
    rows = zip(_optional(table, "video"), _optional(table, "tier"), spans, strict=True)
    annotations = group_entries(table.path, [Entry(*row, unit) for row in rows], options)
    if "score" in map(heading_role, table.header) and any(map(_has_overlaps, annotations)):
        table.notes.append(
            "Scores were not used, and where spans overlap a row takes the one that starts later"
        )
    return annotations


def _has_overlaps(annotation: Annotation) -> bool:
    spans = sorted(annotation.spans, key=lambda span: span.start)
    return any(later.start < earlier.end for earlier, later in pairwise(spans))


def _read_events(table: Table, options: LabelOptions) -> list[Annotation]:
    """A step's START and its STOP are on separate rows, as BORIS writes them."""
    (times,), unit = _read_times(table, ["time"], options)
    keys = zip(_optional(table, "video"), _optional(table, "tier"), _names(table), strict=True)
    statuses = [cell.upper() for cell in table.cells(table.columns["status"])]
    entries = []
    running: dict[tuple[str | None, str | None, str], tuple[float, int]] = {}
    for (line, _), key, status, time in zip(table.rows, keys, statuses, times, strict=True):
        video, tier, name = key
        if status == "POINT":
            entries.append(Entry(video, tier, Span(name, time, time), unit))
        elif status == "START" and key not in running:
            running[key] = time, line
        elif status == "STOP" and key in running:
            entries.append(Entry(video, tier, Span(name, running.pop(key)[0], time), unit))
        else:
            expected = "STOP" if key in running else "START"
            raise InputError(
                f"{table.path}, line {line}: expected {expected} for {name!r}, not {status!r}."
            )
    for (_, _, name), (_, line) in running.items():
        raise InputError(f"{table.path}, line {line}: {name!r} starts but never stops.")
    return group_entries(table.path, entries, options)


def _split_videos(table: Table, options: LabelOptions) -> dict[str | None, Table]:
    tiers = _optional(table, "tier")
    chosen = choose_tiers(tiers, table.path, options)
    rows = defaultdict(list)
    for row, video, tier in zip(table.rows, _optional(table, "video"), tiers, strict=True):
        if tier in chosen:
            rows[video].append(row)
    return {video: replace(table, rows=own) for video, own in rows.items()}


def _read_marks(table: Table, options: LabelOptions) -> Annotation:
    """Rows without an end: a label for each row of the video, or for each time a step starts."""
    names = _names(table)
    labels = merge_names(names, np.arange(len(names)))
    notes: tuple[str, ...] = () if all(names) else (EMPTY_LABELS,)
    by_row = Annotation(table.path, labels=labels, notes=notes)
    has_runs = any(one == other for one, other in pairwise(names))
    roles = [role for role in ("start", "time", "frame") if role in table.columns]
    # Such columns could be the ends of spans, or both their starts and their ends.
    may_be_spans = not has_runs and len(table.unexplained) > 1
    if table.unexplained and (may_be_spans or roles[:1] in ([], ["start"])):
        heading = table.header[table.unexplained[0]]
        raise unclear_columns(table, f"the column {heading!r} is not understood")
    if not roles:
        _check_row_numbers(table)
        return by_row

    role = roles[0]
    (marks,), unit = _read_times(table, [role], options)
    gaps = np.diff(marks)
    if (gaps <= 0).any():
        line = table.rows[int(np.argmax(gaps <= 0)) + 1][0]
        raise InputError(
            f"{table.path}, line {line}: expected one label a line, after a row number or time "
            "that rises. If the file holds several videos, head their column `video`."
        )
    is_whole = not any(mark % 1 for mark in marks)
    is_bare = is_whole and table.needs_unit and ":" not in table.rows[0][1][0]
    counts_rows = is_whole and marks[0] <= 1 and (gaps == 1).all()
    if counts_rows and (role == "frame" or is_bare):
        return by_row

    # Times are rounded, so their gaps may differ a little.
    is_even = len(gaps) > 0 and gaps.max() <= gaps.min() * (1 if is_whole else 1.5)
    is_sampled = is_even and role != "start" and (has_runs or counts_rows or role == "frame")
    if table.unexplained and not (is_sampled and (has_runs or counts_rows)):
        raise unclear_columns(table, "the rows are neither spans nor evenly spaced")
    if is_bare and unit is None:
        if is_sampled and marks[0] <= gaps[0]:
            return by_row
        raise _unit_needed(table)
    if is_sampled:
        spans = _spans_between(labels, [*marks, marks[-1] + gaps[-1]], unit, options)
        return replace(by_row, spans=spans, unit=unit)
    if not table.header and all(map(is_time, names)):
        raise unclear_columns(table, "the rows are neither spans nor evenly spaced")
    spans = _spans_between(labels, [*marks, math.inf], unit, options)
    notes = (*notes, "Only starts are given, so each step lasts until the next")
    return Annotation(table.path, spans=spans, unit=unit, notes=notes)


def _check_row_numbers(table: Table) -> None:
    """pandas writes its index without a heading, and keeps it when the rows are shuffled."""
    if not table.header or table.header[0] or 0 in table.assigned():
        return
    cells = table.cells(0)
    if not all(cell.isdecimal() and is_time(cell) for cell in cells):
        return
    falls = np.diff([float(cell) for cell in cells]) < 0
    if falls.any():
        raise InputError(
            f"{table.path}, line {table.rows[int(falls.argmax()) + 1][0]}: the row numbers fall. "
            "Sort the rows by them, or pass -o columns=-=1 if the rows are in the video's order."
        )


def _spans_between(
    labels: Labels, marks: list[float], unit: SpanUnit | None, options: LabelOptions
) -> tuple[Span, ...]:
    spans = label_spans(labels, marks)
    if unit != "frames" or options.end_frame == "exclusive":
        return spans
    return tuple(replace(span, end=span.end - 1) for span in spans)

"""Tells the forms of labels in text apart: lines, ranges, VIA's export and other tables."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from procbench.contracts.arrays import Ints
from procbench.errors import InputError
from procbench.io.annotations.align import follow_as_frames
from procbench.io.annotations.annotation import Annotation, Entry, group_entries
from procbench.io.annotations.columns import find_columns, is_header_line
from procbench.io.annotations.label_studio import is_label_studio_header, parse_label_studio_rows
from procbench.io.annotations.lines import distinct_lines, parse_lines
from procbench.io.annotations.options import LabelOptions
from procbench.io.annotations.table import Table
from procbench.io.annotations.table_rows import read_rows
from procbench.io.annotations.via import VIA_HEADER, parse_via_table
from procbench.io.labels import NUMBER, label_name
from procbench.io.limits import MAX_NAME_LENGTH
from procbench.io.spans import Span, is_time
from procbench.io.tables import TableRow, check_table_size, choose_delimiter, split_table

_LINES_JUDGED = 200
_HEAD_TEXT = 20_000
_LONG_TEXT = 2**22
_TIME = r"\d[\d:.]{0,20}"
_RANGE = re.compile(rf'"?({_TIME})(?:[-\u2013]| [-\u2013] )({_TIME})"?(?:[\s,;]+(?:- )?(.*))?')
_GTEA = re.compile(r"((?:<[^<>]*> ?)+)\((\d{1,12}) ?- ?(\d{1,12})\).*")
_SECOND_CELL = re.compile(r'\s*("[^"]*"|[^\s",;][^",;\t]*)[,;\t] *[^\s,;]')
_STARTS_WITH_NUMBER = re.compile(r'\s*"?\d[\d:.,]*"?[\s,;|]+[^\s,;]')
_HAS_TIME = re.compile(r"\d:\d\d|^\d+:|\b\d+ ?[-\u2013] ?\d+\b")
_TIME_AND_NAME = re.compile(r"(\d+-\d+|\d+:\d\d\S*)\s+\S")
_TWO_NUMBERS = re.compile(r'(^|[,;|\t ])"?-?\d[\d.:e+-]{0,30}"?[,;|\t ]+"?-?\d')


def parse_text(text: str, path: Path, options: LabelOptions) -> list[Annotation]:
    is_csv = path.suffix.lower() in (".csv", ".tsv")
    # A table beyond the limits is refused before all of its lines are indexed.
    is_long = len(text) > _LONG_TEXT
    if is_long and _is_table(*distinct_lines(text[:_HEAD_TEXT], path), is_csv=is_csv):
        return parse_table(text, path, options)
    lines, ids = distinct_lines(text, path)
    if is_csv and not text.strip():
        raise InputError(f"{path}: the file is empty.")
    if _is_table(lines, ids, is_csv=is_csv):
        return parse_table(text, path, options)
    if is_csv and any(line.startswith('"') and line.count('"') % 2 for line in lines):
        raise InputError(f"{path}: a quoted label runs over two lines. Put one label on each line.")
    return [parse_lines(lines, ids, path)]


def _is_table(lines: list[str], ids: Ints, *, is_csv: bool) -> bool:
    """Whether lines have several cells. A label such as "1, 2 eggs" repeats, and a row doesn't."""
    if not is_csv and 2 * len(lines) <= len(ids) and "\t" not in lines[0].strip():
        return False
    head = [lines[index][:MAX_NAME_LENGTH].strip() for index in ids[:_LINES_JUDGED].tolist()]
    head = [line for line in head if line.strip(',;"') and not line.startswith("# ")]
    if any(VIA_HEADER in line for line in lines[:_LINES_JUDGED] if line.startswith("#")):
        return True
    if head and head.count(head[0]) == 1 and is_header_line(head[0]):
        return True
    are_distinct = len(set(head)) == len(head)
    mostly_distinct = 2 * len(set(head)) > len(head)
    rows = 0
    for line in head:
        is_decimal = NUMBER.fullmatch(line) and not are_distinct
        is_row = (
            (not is_decimal and (is_csv or "\t" in line) and _SECOND_CELL.match(line))
            or (are_distinct and (_STARTS_WITH_NUMBER.match(line) or _HAS_TIME.search(line)))
            or (not is_decimal and mostly_distinct and _TWO_NUMBERS.search(line))
            or (mostly_distinct and _TIME_AND_NAME.match(line))
            or _GTEA.fullmatch(line.lstrip('"'))
        )
        if is_row:
            rows += 1
    # Titles may outnumber the rows of a short table, but they stand above them.
    ends_as_table = bool(head) and _TWO_NUMBERS.search(head[-1]) and not NUMBER.fullmatch(head[-1])
    return 2 * rows > len(head) or bool(are_distinct and rows and (ends_as_table or is_csv))


def parse_table(text: str, path: Path, options: LabelOptions) -> list[Annotation]:
    head = [line.strip() for line in text[:_HEAD_TEXT].split("\n") if line.strip()]
    if any(VIA_HEADER in line.upper() for line in head):
        return parse_via_table(text, path, options)
    if any(_GTEA.fullmatch(line[:MAX_NAME_LENGTH].lstrip('"')) for line in head):
        return _parse_gtea(text, path, options)
    ranges = sum(_RANGE.fullmatch(line) is not None for line in head)
    if 2 * ranges >= len(head) > 0 and not _has_other_times(head[-1]):
        return _parse_ranges(text, path, options)

    delimiter = choose_delimiter(text, _count_times, "\t;,| ")
    if delimiter == " " and _fits_its_header(head):
        delimiter = None  # The spaces stand within cells, as in "12:00:05 AM".
    delimiter = delimiter or choose_delimiter(text, lambda cells: len(cells[1:3]), "\t;,|") or " "
    rows = split_table(text, delimiter, path)
    if rows and is_label_studio_header(rows[0][1]):
        return parse_label_studio_rows(rows, path, options)
    # Audacity puts a label's frequencies on a line of their own.
    rows = [row for row in rows if row[1][0] != "\\"]
    return read_rows(find_columns(rows, path, options, spaced=delimiter == " "), options)


def _fits_its_header(lines: list[str]) -> bool:
    """Whether a header's cells are parted by a mark that the next line has as often."""
    for line, below in pairwise(lines):
        if is_header_line(line) and not line.startswith("#"):
            return any(0 < line.count(mark) <= below.count(mark) for mark in "\t;,")
    return False


def _count_times(cells: list[str]) -> int:
    """The right delimiter leaves whole times in their cells."""
    if len(cells) < 2 or cells[0].startswith("# "):
        return 0
    return min(sum(map(is_time, cells)), 2)


def _has_other_times(line: str) -> bool:
    """Then the range is a name, as in the row 1-2,0.5,3."""
    match = _RANGE.fullmatch(line)
    return match is not None and _TWO_NUMBERS.search(match[3] or "") is not None


def _matching_lines(
    text: str, pattern: re.Pattern[str], example: str, path: Path
) -> list[tuple[int, re.Match[str]]]:
    """Each line's number and match. Above the first there may be titles, which have no digit."""
    matches: list[tuple[int, re.Match[str]]] = []
    check_table_size(text, "\n", path)
    for line, raw in enumerate(text.split("\n"), 1):
        content = label_name(raw[: 2 * MAX_NAME_LENGTH])
        match = pattern.fullmatch(content)
        is_title = not matches and not content[:1].isdigit() and not content.startswith("<")
        if match is not None:
            matches.append((line, match))
        elif content and not is_title and not content.startswith("#"):
            raise InputError(
                f"{path}, line {line}: expected a span such as {example}, not {content[:100]!r}."
            )
    return matches


def _parse_ranges(text: str, path: Path, options: LabelOptions) -> list[Annotation]:
    """Lines such as `1-30 SIL` or `0:00 - 0:12 intro`."""
    matches = _matching_lines(text, _RANGE, "1-30 pour", path)
    rows: list[TableRow] = [(line, [match[3] or "", match[1], match[2]]) for line, match in matches]
    table = Table(path, rows, [], 3, [0], {"start": 1, "end": 2}, needs_unit=True)
    if options.unit is None and all(re.fullmatch(r"\d+", a + b) for _, (_, a, b) in rows):
        spans = [Span(name, float(start), float(end)) for _, (name, start, end) in rows]
        if follow_as_frames(spans):
            table.unit = "frames"
    return read_rows(table, options)


def _parse_gtea(text: str, path: Path, options: LabelOptions) -> list[Annotation]:
    """Lines such as `<open><jar> (5-40)`. Those with one tag say when an object is in view."""
    actions: list[Entry] = []
    objects: list[Entry] = []
    for _, match in _matching_lines(text, _GTEA, "<open><jar> (5-40)", path):
        tags = re.findall(r"<([^<>]*)>", match[1])
        entry = Entry(None, None, Span(" ".join(tags), float(match[2]), float(match[3])), "frames")
        (actions if len(tags) > 1 else objects).append(entry)
    (annotation,) = group_entries(path, actions or objects, options, [None])
    if actions and objects:
        note = "Lines that name an object but no action were left out"
        annotation = replace(annotation, notes=(*annotation.notes, note))
    return [annotation]

"""Features in text, with a row on each line."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from procbench.errors import InputError
from procbench.io.annotations.headers import heading_role, heading_words
from procbench.io.arrays import check_size
from procbench.io.feature_positions import Spacing, check_positions
from procbench.io.limits import MAX_ROWS, MAX_WIDTH

_MAX_HEAD_LINES = 10
_MAX_CELL_CHARACTERS = 50
# Not the errors that a spreadsheet leaves in a cell, such as #DIV/0!.
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")
_NUMBER = re.compile(r"[-+\u2212]?([\d.]+(e[-+]?\d*)?|nan|inf|infinity)", re.I)
_ROW_NUMBER = re.compile(r"index|idx|row|unnamed 0( \d)?")
_CLOCK = re.compile(
    r"((frame|unix|start|end) ?)?(time|timestamp)( (in )?(s|secs?|seconds|ms|us|ns))?"
    r"|(t|start|end)( (s|secs?|ms|frame))?|seconds"
)
_TRUTH = re.compile(r"(label|class|step|ground ?truth|gt)( (id|name))?")
_MISSING = ("na", "n/a", "#n/a", "none", "null")
_EMPTY_CELLS = ' \t,;"\xa0'


@dataclass(frozen=True)
class Layout:
    lines: list[tuple[int, str]]
    """The numbered lines of numbers."""
    delimiter: str | None
    """None for any white space."""
    cells: int
    """On each line."""
    features: list[int]
    """The columns that are features."""
    notes: tuple[str, ...]
    time_step: float | None


def find_layout(text: str, path: Path) -> Layout:
    if text.count("\n") > MAX_ROWS + _MAX_HEAD_LINES:
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows.")
    every_line = text.split("\n")
    if max(map(len, every_line)) > MAX_WIDTH * _MAX_CELL_CHARACTERS:
        raise InputError(f"{path}: a line is beyond the limit of {MAX_WIDTH:,} columns.")
    lines = [
        (number, line)
        for number, line in enumerate(every_line, 1)
        if line.strip(_EMPTY_CELLS) and not _COMMENT.match(line)
    ]
    head = enumerate(lines[:_MAX_HEAD_LINES])
    first = next((place for place, (_, line) in head if _is_numbers(line)), None)
    if first is None:
        cause = "expected rows of numbers, but found text" if lines else "the file is empty"
        raise InputError(f"{path}: {cause}.")
    sample = lines[min(first + 1, len(lines) - 1)][1].strip()
    # The space between a date and its time of day parts no cells.
    spaced = re.search(r'[\d"]\s+(?!\d\d?:)[-+\d"]', sample) is not None
    delimiter = ";" if ";" in sample else "," if "," in sample and not spaced else None

    notes = []
    top = lines[first][1].replace('"', "")
    if _is_pandas_header(top, [line for _, line in lines[first + 1 :]], delimiter):
        first += 1
        notes.append("A first line 0, 1, ... above the features was read as their header")
    # numpy.savetxt writes its header as a comment, so this looks at those too.
    above = [line for line in every_line[: lines[first][0] - 1] if line.strip(_EMPTY_CELLS)]
    cells = len(_cells(lines[first][1], delimiter))
    check_size((len(lines) - first, cells), path)
    header = _find_header(above[-_MAX_HEAD_LINES:], lines[first:], delimiter, path)
    positions = _positions(header)
    truth = [n for n, heading in enumerate(header) if _TRUTH.fullmatch(heading_words(heading))]
    skipped = [*positions, *truth]
    if len(skipped) == cells:
        raise InputError(f"{path}: it has only columns of row numbers, times and labels.")
    for columns, content in ((positions, "only place a row"), (truth, "hold labels")):
        named = ", ".join(header[column] for column in columns if header[column])
        if named:
            notes.append(f"Columns that {content} were not used as features: {named}")
    between = every_line[lines[first][0] : lines[-1][0]]
    if any(line.strip(" ") and not line.strip(_EMPTY_CELLS) for line in between):
        notes.append("Rows of empty cells were dropped; if they stand for frames, fill them in")
    features = sorted(set(range(cells)) - set(skipped))
    spacing = _spacing(header, lines[first:], delimiter, path)
    notes += spacing.notes
    return Layout(lines[first:], delimiter, cells, features, tuple(notes), spacing.time_step)


def _spacing(
    header: list[str], lines: list[tuple[int, str]], delimiter: str | None, path: Path
) -> Spacing:
    """By the frames and the times. Row numbers count only without those, as sorting keeps them."""
    placing = [column for column in _positions(header) if heading_role(header[column]) != "video"]
    frames = [column for column in placing if heading_role(header[column]) == "frame"]
    clocks = [column for column in placing if _CLOCK.fullmatch(heading_words(header[column]))]
    numbers = [number for number, _ in lines]
    spacing = Spacing()
    for column in frames[:1] + clocks[:1] or placing[:1]:
        rows = (_plain(line, delimiter).split(delimiter, column + 1) for _, line in lines)
        cells = [row[column].strip() if column < len(row) else "" for row in rows]
        found = check_positions(header[column], cells, numbers, path, is_clock=column in clocks)
        spacing = Spacing(spacing.notes or found.notes, found.time_step)
    return spacing


def parse_values(layout: Layout, path: Path) -> NDArray[np.float64]:
    lines, delimiter = layout.lines, layout.delimiter
    # The other columns may hold text, such as a date or the video's name.
    others = set(range(layout.cells)) - set(layout.features)
    unread: dict[Any, Any] = dict.fromkeys(others, lambda _: 0)
    try:
        plain = (_plain(line, delimiter) for _, line in lines)
        values = np.loadtxt(plain, delimiter=delimiter, ndmin=2, comments=None, converters=unread)
        if values.shape != (len(lines), layout.cells):
            raise ValueError("some lines hold no numbers.")
    except ValueError as error:
        for number, line in lines:
            cells, where = _cells(line, delimiter), f"{path}, line {number}"
            read = [cell for column, cell in enumerate(cells) if column not in unread]
            wrong = [cell for cell in read if not _NUMBER.fullmatch(cell.strip())]
            if wrong:
                raise InputError(f"{where}: {wrong[0][:50]!r} is not a number.") from None
            if len(cells) != layout.cells:
                raise InputError(
                    f"{where}: {len(cells)} values, but line {lines[0][0]} has {layout.cells}."
                ) from None
        raise InputError(f"{path}: {error}") from None
    return values if len(layout.features) == layout.cells else values[:, layout.features]


def _is_numbers(line: str) -> bool:
    """Mostly numbers, so that a damaged first row is an error and not taken for a title."""
    cells = re.findall(r'[^\s,;"]+', line[:1000])
    if cells and all(cell.lower() in _MISSING for cell in cells):
        return True
    if cells and _is_position(cells[0], 0):  # As in frame,0,1,2.
        return False
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return numbers > 0 and (numbers == len(cells) or (2 * numbers >= len(cells) > 2))


def _is_pandas_header(line: str, below: list[str], delimiter: str | None) -> bool:
    """pandas heads the columns 0, 1, 2, ... A row of small whole numbers would come again."""
    cells = [cell.strip() for cell in _cells(line, delimiter)]
    if not below or cells != [str(number) for number in range(len(cells))]:
        return False
    if line.startswith((",", ";", "\t")):
        return True
    if len(cells) == 1 or (delimiter is None and "\t" not in line):
        return all("." in cell for other in below[:100] for cell in other.split())
    return line.strip() not in (other.replace('"', "").strip() for other in below)


def _find_header(
    above: list[str], lines: list[tuple[int, str]], delimiter: str | None, path: Path
) -> list[str]:
    """Of the lines above the numbers and as wide as they, the one that heads most positions."""
    width = len(_cells(lines[0][1], delimiter))
    fitting, cut = [], []
    for line in above:
        header = _headings(line, delimiter)
        if len(header) == width - 1 and _has_row_names(lines, delimiter):
            header = ["", *header]
        if len(header) == width:
            fitting.append(header)
        elif (delimiter or "\t" in line) and len(header) > max(width, 2) and _positions(header):
            cut.append(header)
    if cut and not fitting:
        raise InputError(
            f"{path}, line {lines[0][0]}: {width} values, but the header has {len(cut[0])}."
        )
    return max(reversed(fitting), key=lambda header: len(_positions(header)), default=[])


def _positions(header: list[str]) -> list[int]:
    return [column for column, heading in enumerate(header) if _is_position(heading, column)]


def _headings(line: str, delimiter: str | None) -> list[str]:
    mark = delimiter or ("\t" if "\t" in line else " ")
    try:
        (cells,) = csv.reader([line.lstrip("# ").rstrip()], delimiter=mark, skipinitialspace=True)
    except csv.Error:
        return []
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _has_row_names(lines: list[tuple[int, str]], delimiter: str | None) -> bool:
    """R numbers the rows from 1, and writes no heading above those numbers."""
    firsts = [_cells(line, delimiter)[:1] for _, line in lines[:100]]
    return len(lines) > 1 and firsts == [[str(number + 1)] for number in range(len(firsts))]


def _is_position(heading: str, column: int) -> bool:
    """Whether a column says where its row is. A method would read the time from it."""
    if not heading:
        return column == 0
    words = heading_words(heading)
    if _ROW_NUMBER.fullmatch(words):
        return column == 0 or words.startswith("unnamed")
    return heading_role(heading) in ("frame", "video") or _CLOCK.fullmatch(words) is not None


def _plain(line: str, delimiter: str | None) -> str:
    line = line.replace('"', "").replace("\u2212", "-").strip().strip(",;")
    return line if delimiter == "," else line.replace(",", ".")


def _cells(line: str, delimiter: str | None) -> list[str]:
    return _plain(line, delimiter).split(delimiter)

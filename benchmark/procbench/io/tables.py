"""Tables of text, split into cells by the csv module."""

import csv
from collections.abc import Callable
from contextlib import suppress
from io import StringIO
from pathlib import Path

from procbench.errors import InputError
from procbench.io.limits import MAX_TABLE_CELLS, MAX_TABLE_ROWS
from procbench.io.text import composed, read_text

TableRow = tuple[int, list[str]]
"""A line number and the cells on that line."""

_HEAD_CHARACTERS = 20_000


def read_table(path: Path, columns: int) -> list[TableRow]:
    r"""Read a table whose cells are parted by tabs, semicolons, commas, bars or spaces.

    Args:
        path: The file.
        columns: How many cells a row should have. The delimiter is the one that gives the most
            rows at least that many.

    Returns:
        The line number and the stripped cells of each row that isn't blank.

    Raises:
        InputError: The file is unreadable, or is not a table.

    Example:
        >>> _ = Path("mapping.txt").write_text("0; boil\n\n1; pour\n")
        >>> io.read_table(Path("mapping.txt"), columns=2)
        [(1, ['0', 'boil']), (3, ['1', 'pour'])]
    """
    text = read_text(path)
    delimiter = choose_delimiter(text, lambda cells: int(len(cells) >= columns), "\t;,|")
    return split_table(text, delimiter or " ", path)


def choose_delimiter(text: str, score: Callable[[list[str]], int], delimiters: str) -> str | None:
    """The first of the delimiters under which the first rows score most. None if none scores."""
    head = text[:_HEAD_CHARACTERS]
    best, best_score = None, 0
    for delimiter in delimiters:
        if delimiter not in head:
            continue
        total = 0
        with suppress(csv.Error):
            for cells in csv.reader(StringIO(head), delimiter=delimiter, skipinitialspace=True):
                total += score(_tidy(cells))
        if total > best_score:
            best, best_score = delimiter, total
    return best


def check_table_size(text: str, delimiter: str, path: Path) -> None:
    lines = text.count("\n")
    if lines > MAX_TABLE_ROWS or lines + text.count(delimiter) > MAX_TABLE_CELLS:
        raise InputError(
            f"{path}: beyond the limits of {MAX_TABLE_ROWS:,} rows and {MAX_TABLE_CELLS:,} cells "
            "for a table."
        )


def split_table(text: str, delimiter: str, path: Path) -> list[TableRow]:
    """The rows that aren't blank, without the empty cells at their ends."""
    check_table_size(text, delimiter, path)
    # The last line shows whether every quote was closed: an open one takes that line in.
    reader = csv.reader(StringIO(text + "\n\0"), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for raw in reader:
            cells = _tidy(raw)
            if cells:
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: not a table ({error}).") from None
    line, cells = rows.pop()
    if cells != ["\0"]:
        raise InputError(f"{path}, line {line}: a quote is never closed.")
    return rows


def _tidy(raw: list[str]) -> list[str]:
    cells = [" ".join(composed(cell).replace("\ufeff", "").split()) for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return cells

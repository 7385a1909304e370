"""Which column of a table is which: by the user's option, by its header, or by its shape."""

import re
from pathlib import Path

from procbench.errors import InputError
from procbench.io.annotations.headed_columns import read_header
from procbench.io.annotations.headers import heading_role, heading_words
from procbench.io.annotations.options import LabelOptions
from procbench.io.annotations.shapes import join_words, roles_by_shape
from procbench.io.annotations.table import (
    HEAD_ROWS,
    TIME_ROLES,
    Table,
    count_times,
    unclear_columns,
)
from procbench.io.tables import TableRow

_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|###+")


def find_columns(
    rows: list[TableRow], path: Path, options: LabelOptions, *, spaced: bool = False
) -> Table:
    """`spaced` says that spaces part the cells, so that a step's name may fill several."""
    header, body = _split_head(rows, path, spaced=spaced)
    return assign_columns(header, body, path, options, spaced=spaced)


def assign_columns(
    header: list[str],
    body: list[TableRow],
    path: Path,
    options: LabelOptions,
    *,
    spaced: bool = False,
) -> Table:
    table = Table(path, body, header, len(header) or max((len(row) for _, row in body), default=0))
    by_heading = [column.split("=", 1) for column in options.columns if "=" in column]
    in_order = [column for column in options.columns if "=" not in column]

    for role, heading in by_heading:
        table.assign(role.strip(), _named_column(table, heading.strip()))
    if options.tier in header and not table.steps:  # ELAN can export a column for each tier.
        table.assign("step", header.index(options.tier or ""))
    if header:
        read_header(table, is_settled=bool(in_order))
    is_understood = table.steps and {"start", "time", "frame"} & table.columns.keys()
    if in_order and (not is_understood or table.unexplained):
        table = Table(path, body, header, len(in_order))
        for column, role in enumerate(in_order):
            table.assign(role, column)
    elif not header and not by_heading:
        if spaced:
            table.rows = join_words(body, path)
        shape = roles_by_shape(table.rows, path)
        table.width, table.unit, table.needs_unit = len(shape.roles), shape.unit, shape.needs_unit
        table.notes += shape.notes
        for column, role in enumerate(shape.roles):
            table.assign(role, column)

    if not table.steps:
        raise unclear_columns(table, "no column is known to hold the steps")
    if spaced:
        table.rows = [(line, _join_step(cells, table)) for line, cells in table.rows]
    return table


def _split_head(
    rows: list[TableRow], path: Path, *, spaced: bool
) -> tuple[list[str], list[TableRow]]:
    """The header, if any, and the rows of data. A title has fewer cells than those."""
    head = [cells for _, cells in rows[:HEAD_ROWS]]
    known = [0 if count_times(cells) else len(_known_roles(cells)) for cells in head]
    if max(known, default=0) >= 2:
        place = known.index(max(known))
        first = place + 1
        for line, cells in rows[:place]:
            if len(cells) >= len(head[place]) and count_times(cells) >= 2:
                raise InputError(f"{path}, line {line}: this row stands above the header.")
    else:
        place, first = _split_by_times(head, spaced=spaced)
    header = head[place] if place < first else []
    if not header and _is_pandas_header(head[first:]):
        first += 1
    body = [row for row in rows[first:] if row[1] != header and not _is_comment(row[1])]
    if body and body[-1][1][0].casefold() == "total" and len(body) > 1:
        body.pop()
    if spaced and header[:1] == ["#"]:
        header = header[1:]
    # R writes no heading above its row names.
    if header and _has_row_names(header, body) and heading_role(header[0]) not in TIME_ROLES:
        header = ["", *header]
    return header, body


def is_header_line(line: str) -> bool:
    cells = [cell.strip('" ') for cell in re.split("[,;\t]", line)]
    return len(_known_roles(cells)) >= 2 and not count_times(cells)


def _known_roles(cells: list[str]) -> set[str]:
    return {role for role in map(heading_role, cells) if role}


def _split_by_times(head: list[list[str]], *, spaced: bool) -> tuple[int, int]:
    """Where a header that we don't know is, and where the data starts. Equal without a header."""
    if head and len(head[0]) == 2 and head[0][0] == "":
        return 0, 1  # Row numbers and one column, which pandas heads with 0.
    timed = [count_times(cells) > 0 and not _is_comment(cells) for cells in head]
    if not any(timed):
        return 0, 1 if head and _known_roles(head[0]) == {"step"} else 0
    first = timed.index(True)
    while first > 0:
        above = head[first - 1]
        is_sentence = spaced or len(above[0].split()) > 2
        is_remark = above[0].startswith("#") and (is_sentence or len(above) != len(head[first]))
        if is_remark or len(above) < max(min(len(head[first]), 3), 2):
            break
        if not any(cell[:1].isdigit() for cell in above):
            return first - 1, first
        first -= 1  # A row of data with a damaged time, which is reported later.
    return first, first


def _is_pandas_header(head: list[list[str]]) -> bool:
    """pandas heads unnamed columns 0, 1, 2. Above a column of words, that is no span."""
    if len(head) < 2 or len(head[0]) < 3:
        return False
    numbers = head[0] if head[0][0] else head[0][1:]
    has_words = all(count_times(cells) < len(cells) for cells in head[1:])
    return has_words and numbers == [str(number) for number in range(len(numbers))]


def _is_comment(cells: list[str]) -> bool:
    """A step may be named "#1", and a spreadsheet leaves errors such as #N/A."""
    if _SPREADSHEET_ERROR.fullmatch(cells[0]):
        return False
    is_marked = cells[0] == "#" or cells[0].startswith("# ")
    return cells[0].startswith("#") and count_times(cells) < (2 if is_marked else 1)


def _has_row_names(header: list[str], body: list[TableRow]) -> bool:
    if len(body) < 2:
        return False
    numbered = enumerate(body, start=1)
    return all(len(row) == len(header) + 1 and row[0] == str(n) for n, (_, row) in numbered)


def _named_column(table: Table, heading: str) -> int:
    for column, cell in enumerate(table.header):
        if heading_words(cell) == heading_words(heading):
            return column
    if heading in map(str, range(1, table.width + 1)):
        return int(heading) - 1
    raise unclear_columns(table, f"there is no column {heading!r}")


def _join_step(cells: list[str], table: Table) -> list[str]:
    first = table.steps[-1]
    stop = first + 1 + len(cells) - table.width
    if stop <= first + 1:
        return cells
    return [*cells[:first], " ".join(cells[first:stop]), *cells[stop:]]

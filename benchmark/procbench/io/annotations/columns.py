"""Which column of a table is which: by the user's option, by its header, or by its shape."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from procbench.errors import InputError
from procbench.io.annotations.headers import (
    has_unknown_unit,
    heading_role,
    heading_unit,
    heading_words,
)
from procbench.io.annotations.options import IGNORED, LabelOptions, Unit
from procbench.io.annotations.shapes import join_words, roles_by_shape
from procbench.io.labels import label_name
from procbench.io.spans import is_time
from procbench.io.tables import TableRow

_HEAD_ROWS = 40
_TIME_ROLES = ("start", "end", "duration", "time", "frame")
_UNIT_PREFERENCE = ("seconds", None, "milliseconds", "frames")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|###+")
_TRUTH_OR_PREDICTION = re.compile(r"\b(true|gt|ground|pred)")


@dataclass
class Table:
    """The rows below a table's head, and what their columns hold."""

    path: Path
    rows: list[TableRow]
    header: list[str]
    """Empty if the table has none."""
    width: int
    steps: list[int] = field(default_factory=list)
    """The columns that together name the step."""
    columns: dict[str, int] = field(default_factory=dict)
    """The column of each other role."""
    unit: Unit | None = None
    """Where the table's shape gives it."""
    needs_unit: bool = False
    """Whether whole numbers in such a table are as often frames as seconds."""
    unexplained: list[int] = field(default_factory=list)
    """The columns of numbers whose heading means nothing to us."""
    notes: list[str] = field(default_factory=list)

    def cells(self, column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in self.rows]

    def heading(self, column: int) -> str:
        return self.header[column] if column < len(self.header) else ""

    def assign(self, role: str, column: int) -> None:
        if role == "step":
            self.steps.append(column)
        elif role != IGNORED:
            self.columns[role] = column


def find_columns(
    rows: list[TableRow], path: Path, options: LabelOptions, *, spaced: bool = False
) -> Table:
    """`spaced` says that spaces part the cells, so that a step's name may fill several."""
    header, body = _split_head(rows, path, spaced=spaced)
    table = Table(path, body, header, len(header) or max((len(row) for _, row in body), default=0))
    by_heading = [column.split("=", 1) for column in options.columns if "=" in column]
    in_order = [column for column in options.columns if "=" not in column]

    for role, heading in by_heading:
        table.assign(role.strip(), _named_column(table, heading.strip()))
    if options.tier in header and not table.steps:  # ELAN can export a column for each tier.
        table.assign("step", header.index(options.tier or ""))
    if header:
        _read_header(table, is_settled=bool(in_order))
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


def unclear_columns(table: Table, cause: str) -> InputError:
    found = table.header or (table.rows[0][1] if table.rows else [])
    return InputError(
        f"{table.path}: {cause}, in {' | '.join(found)[:200]!r}. Expected one label a line, or "
        "the headings step, start and end. Or say what the columns hold, as in "
        "-o columns=start,end,step,- or -o columns=step=HEADING."
    )


def _count_times(cells: list[str]) -> int:
    return sum(is_time(cell.lstrip("-")) for cell in cells)


def _split_head(
    rows: list[TableRow], path: Path, *, spaced: bool
) -> tuple[list[str], list[TableRow]]:
    """The header, if any, and the rows of data. A title has fewer cells than those."""
    head = [cells for _, cells in rows[:_HEAD_ROWS]]
    known = [0 if _count_times(cells) else len(_known_roles(cells)) for cells in head]
    if max(known, default=0) >= 2:
        place = known.index(max(known))
        first = place + 1
        for line, cells in rows[:place]:
            if len(cells) >= len(head[place]) and _count_times(cells) >= 2:
                raise InputError(f"{path}, line {line}: this row stands above the header.")
    else:
        place, first = _split_by_times(head, spaced=spaced)
    header = head[place] if place < first else []
    body = [row for row in rows[first:] if row[1] != header and not _is_comment(row[1])]
    if body and body[-1][1][0].casefold() == "total" and len(body) > 1:
        body.pop()
    if spaced and header[:1] == ["#"]:
        header = header[1:]
    # R writes no heading above its row names.
    if header and _has_row_names(header, body) and heading_role(header[0]) not in _TIME_ROLES:
        header = ["", *header]
    return header, body


def is_header_line(line: str) -> bool:
    cells = [cell.strip('" ') for cell in re.split("[,;\t]", line)]
    return len(_known_roles(cells)) >= 2 and not _count_times(cells)


def _known_roles(cells: list[str]) -> set[str]:
    return {role for role in map(heading_role, cells) if role}


def _split_by_times(head: list[list[str]], *, spaced: bool) -> tuple[int, int]:
    """Where a header that we don't know is, and where the data starts. Equal without a header."""
    if head and len(head[0]) == 2 and head[0][0] == "":
        return 0, 1  # Row numbers and one column, which pandas heads with 0.
    timed = [_count_times(cells) > 0 and not _is_comment(cells) for cells in head]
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


def _is_comment(cells: list[str]) -> bool:
    """A step may be named "#1", and a spreadsheet leaves errors such as #N/A."""
    if _SPREADSHEET_ERROR.fullmatch(cells[0]):
        return False
    is_marked = cells[0] == "#" or cells[0].startswith("# ")
    return cells[0].startswith("#") and _count_times(cells) < (2 if is_marked else 1)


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


def _read_header(table: Table, *, is_settled: bool) -> None:
    """Give a role to each column that has none yet. `is_settled` if the user gave the order."""
    stated = {*table.steps, *table.columns.values()}
    by_role: dict[str | None, list[int]] = defaultdict(list)
    for column, heading in enumerate(table.header):
        if column not in stated:
            by_role[heading_role(heading)].append(column)

    for role in _TIME_ROLES:
        usable = [c for c in by_role[role] if not has_unknown_unit(table.header[c])]
        if usable:
            table.columns.setdefault(role, min(usable, key=lambda c: _time_rank(table, c)))
        elif by_role[role] and role != "duration" and role not in table.columns and not is_settled:
            heading = table.header[by_role[role][0]]
            raise InputError(
                f"{table.path}: {heading!r} is not in seconds, milliseconds or frames. Convert it."
            )
    is_boris = any(heading_words(heading).startswith("behavio") for heading in table.header)
    others = {
        "video": by_role["video"] or by_role["recording"],
        "tier": by_role["tier"] or (by_role["subject"] if is_boris else []),
        "status": by_role["status"],
    }
    for role, columns in others.items():
        filled = [column for column in columns if set(table.cells(column)) - {"", "NA"}]
        if filled:
            table.columns.setdefault(role, filled[0])

    unknown = by_role[None]
    has_times = table.columns.keys() & set(_TIME_ROLES)
    if not has_times and 0 in unknown and _counts_rows(table.cells(0)):
        table.columns["frame"] = unknown.pop(0)
    unknown = [column for column in unknown if table.header[column]]
    if not table.steps:
        candidates = by_role["step"] or by_role["description"]
        if candidates:
            table.steps.append(_step_column(table, candidates))
        elif len(unknown) == 1 and not _holds_fractions(table.cells(unknown[0])):
            table.steps.append(unknown.pop())
    if not stated:
        table.unexplained = [c for c in unknown if _count_times(table.cells(c)[:_HEAD_ROWS])]
    if "start" in table.columns and table.columns.keys() & {"end", "duration"}:
        table.unexplained = []


def _time_rank(table: Table, column: int) -> tuple[bool, int]:
    """A column of times before one of remarks, and seconds before frames, which need a rate."""
    holds_times = _count_times(table.cells(column)[:_HEAD_ROWS]) > 0
    return not holds_times, _UNIT_PREFERENCE.index(heading_unit(table.header[column]))


def _holds_fractions(cells: list[str]) -> bool:
    return all(map(is_time, cells)) and not all(label_name(cell).isdecimal() for cell in cells)


def _counts_rows(cells: list[str]) -> bool:
    first = 1 if cells[:1] == ["1"] else 0
    return bool(cells) and all(cell == str(number) for number, cell in enumerate(cells, first))


def _step_column(table: Table, candidates: list[int]) -> int:
    words = [heading_words(table.header[column]) for column in candidates]
    if len(candidates) == 1:
        return candidates[0]
    if any(map(_TRUTH_OR_PREDICTION.search, words)):
        raise unclear_columns(table, "several columns may hold the steps")
    if "step" in words:
        return candidates[words.index("step")]
    varying = [column for column in candidates if len(set(table.cells(column))) > 1]
    column = (varying or candidates)[0]
    table.notes.append(
        f"Of several columns, {table.header[column]!r} was read as the steps; "
        "-o columns=step=HEADING names another"
    )
    return column


def _join_step(cells: list[str], table: Table) -> list[str]:
    first = table.steps[-1]
    stop = first + 1 + len(cells) - table.width
    if stop <= first + 1:
        return cells
    return [*cells[:first], " ".join(cells[first:stop]), *cells[stop:]]

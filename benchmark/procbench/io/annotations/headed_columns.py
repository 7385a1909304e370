"""Which column is which, in a table that has a header."""

import re
from collections import defaultdict

from procbench.errors import InputError
from procbench.io.annotations.headers import (
    has_unknown_unit,
    heading_role,
    heading_unit,
    heading_words,
    is_plain_time,
    names_truth_or_prediction,
)
from procbench.io.annotations.shapes import counts_rows
from procbench.io.annotations.table import (
    HEAD_ROWS,
    TIME_ROLES,
    Table,
    count_times,
    unclear_columns,
)
from procbench.io.labels import label_name
from procbench.io.spans import is_time, parse_time

_UNIT_PREFERENCE = ("seconds", None, "milliseconds", "frames")
# Wider than `names_truth_or_prediction`, as it judges only columns that may hold the steps.
_HINT_OF_TRUTH_OR_PREDICTION = re.compile(r"\b(true|gt|ground|pred)")

ColumnsByRole = dict[str | None, list[int]]


def read_header(table: Table, *, is_settled: bool) -> None:
    """Give a role to each column that has none yet. `is_settled` if the user gave the order."""
    stated = table.assigned()
    by_role: ColumnsByRole = defaultdict(list)
    for column, heading in enumerate(table.header):
        if column not in stated:
            by_role[heading_role(heading)].append(column)
    _assign_times(table, by_role, is_settled=is_settled)
    _assign_groups(table, by_role)

    unknown = by_role[None]
    has_times = table.columns.keys() & set(TIME_ROLES)
    if not has_times and 0 in unknown and counts_rows(table.cells(0)):
        table.columns["frame"] = unknown.pop(0)
    unknown = [column for column in unknown if table.header[column]]
    if not table.steps:
        candidates = _step_candidates(table, by_role, unknown)
        if candidates:
            table.steps.append(_step_column(table, candidates))
            unused = [*unknown, *by_role["description"], *by_role["value"]]
            _check_rivals(table, [column for column in unused if column not in candidates])
        elif len(unknown) == 1 and not _holds_fractions(table.cells(unknown[0])):
            table.steps.append(unknown.pop())
    if not stated and not table.has_spans:
        table.unexplained = [c for c in unknown if count_times(table.cells(c)[:HEAD_ROWS])]


def _assign_times(table: Table, by_role: ColumnsByRole, *, is_settled: bool) -> None:
    for role in TIME_ROLES:
        if role in table.columns or not by_role[role]:
            continue
        usable = [c for c in by_role[role] if not has_unknown_unit(table.header[c])]
        is_needed = not is_settled and (role != "duration" or "end" not in table.columns)
        if not usable and is_needed:
            heading = table.header[by_role[role][0]]
            raise InputError(
                f"{table.path}: {heading!r} is not in seconds, milliseconds or frames. Convert it."
            )
        if not usable:
            continue
        best, *others = sorted(usable, key=lambda column: _time_rank(table, column))
        table.columns[role] = best
        if role in ("start", "end") and is_needed and not is_plain_time(table.header[best]):
            rivals = [c for c in others if _time_rank(table, c) == _time_rank(table, best)]
            if any(_times(table, rival) != _times(table, best) for rival in rivals):
                raise unclear_columns(table, f"several columns may hold the {role}s")


def _time_rank(table: Table, column: int) -> tuple[bool, bool, int]:
    """Times before remarks, a plain heading before others, and seconds before frames."""
    heading = table.header[column]
    holds_times = count_times(table.cells(column)[:HEAD_ROWS]) > 0
    unit = _UNIT_PREFERENCE.index(heading_unit(heading))
    return not holds_times, not is_plain_time(heading), unit


def _times(table: Table, column: int) -> list[float]:
    cells = table.cells(column)[:HEAD_ROWS]
    return [round(parse_time(cell, ""), 3) for cell in cells if is_time(cell)]


def _assign_groups(table: Table, by_role: ColumnsByRole) -> None:
    is_boris = any(heading_words(heading).startswith("behavio") for heading in table.header)
    groups = {
        "video": by_role["video"] or by_role["recording"],
        "tier": by_role["tier"] or (by_role["subject"] if is_boris else []),
        "status": by_role["status"],
    }
    for role, columns in groups.items():
        filled = [column for column in columns if set(table.cells(column)) - {"", "NA"}]
        if filled:
            table.columns.setdefault(role, filled[0])
    if any(any(_times(table, column)) for column in by_role["shift"]):
        table.notes.append("The time offset was not applied; the times must be the video's own")


def _holds_fractions(cells: list[str]) -> bool:
    return all(map(is_time, cells)) and not all(label_name(cell).isdecimal() for cell in cells)


def _step_candidates(table: Table, by_role: ColumnsByRole, unknown: list[int]) -> list[int]:
    def worded(columns: list[int]) -> list[int]:
        heads = {column: table.cells(column)[:HEAD_ROWS] for column in columns}
        return [column for column, head in heads.items() if any(head) and not count_times(head)]

    named = by_role["step"]
    if named and all(heading_words(table.header[column]) == "name" for column in named):
        return named + worded(by_role["description"])  # The name may be that of a person.
    if named or by_role["description"]:
        return named or by_role["description"]
    return by_role["value"] + worded(unknown) if by_role["value"] else []


def _step_column(table: Table, candidates: list[int]) -> int:
    words = [heading_words(table.header[column]) for column in candidates]
    if len(candidates) == 1:
        return candidates[0]
    if any(map(_HINT_OF_TRUTH_OR_PREDICTION.search, words)):
        raise unclear_columns(table, "several columns may hold the steps")
    if "step" in words:
        return candidates[words.index("step")]
    varying = [column for column in candidates if len(set(table.cells(column))) > 1]
    column = (varying or candidates)[0]
    _note_choice(table, column)
    return column


def _check_rivals(table: Table, unused: list[int]) -> None:
    """Refuse or note a column that may hold the steps too, though its heading is no known one."""
    (chosen,) = table.steps
    names = set(table.cells(chosen))
    for column in unused:
        cells = table.cells(column)
        if not any(cells) or _holds_fractions(cells[:HEAD_ROWS]):
            continue
        values = set(cells) - {""}
        is_worded = not count_times(cells[:HEAD_ROWS])
        has_same_names = is_worded and 2 * len(names & values) >= len(values)
        is_announced = names_truth_or_prediction(table.header[column])
        if is_announced and (has_same_names or not is_worded or not table.has_spans):
            raise unclear_columns(table, "several columns may hold the steps")
        varies_instead = is_worded and len(names) == 1 < len(values) and all(cells)
        labels_rows = not table.has_spans and 1 < len(values) <= len(cells) / 2
        if is_announced or has_same_names or varies_instead or labels_rows:
            _note_choice(table, chosen)


def _note_choice(table: Table, column: int) -> None:
    note = (
        f"Of several columns, {table.header[column]!r} was read as the steps; "
        "-o columns=step=HEADING names another"
    )
    if note not in table.notes:
        table.notes.append(note)

"""A table of labels, with what is known of its columns."""

from dataclasses import dataclass, field
from pathlib import Path

from procbench.errors import InputError
from procbench.io.annotations.options import IGNORED, Unit
from procbench.io.spans import is_time
from procbench.io.tables import TableRow

HEAD_ROWS = 40
TIME_ROLES = ("start", "end", "duration", "time", "frame")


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
    ignored: list[int] = field(default_factory=list)
    unit: Unit | None = None
    """Where the table's shape gives it."""
    needs_unit: bool = False
    """Whether whole numbers in such a table are as often frames as seconds."""
    unexplained: list[int] = field(default_factory=list)
    """The columns of numbers whose heading means nothing to us."""
    notes: list[str] = field(default_factory=list)

    @property
    def has_spans(self) -> bool:
        return "start" in self.columns and bool(self.columns.keys() & {"end", "duration"})

    def cells(self, column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in self.rows]

    def heading(self, column: int) -> str:
        return self.header[column] if column < len(self.header) else ""

    def assigned(self) -> set[int]:
        return {*self.steps, *self.columns.values(), *self.ignored}

    def assign(self, role: str, column: int) -> None:
        if role == "step":
            self.steps.append(column)
        elif role == IGNORED:
            self.ignored.append(column)
        else:
            self.columns[role] = column


def unclear_columns(table: Table, cause: str) -> InputError:
    found = table.header or (table.rows[0][1] if table.rows else [])
    return InputError(
        f"{table.path}: {cause}, in {' | '.join(found)[:200]!r}. Expected one label a line, or "
        "the headings step, start and end. Or say what the columns hold, as in "
        "-o columns=start,end,step,- or -o columns=step=HEADING."
    )


def count_times(cells: list[str]) -> int:
    return sum(is_time(cell.lstrip("-")) for cell in cells)

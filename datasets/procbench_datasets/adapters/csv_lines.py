"""Reads the annotation tables that datasets publish: a header, and a record on each line."""

from dataclasses import dataclass
from pathlib import Path

from procbench import InputError, io


@dataclass(frozen=True)
class CsvLine:
    where: str
    """The file and the line's number, for messages."""
    cells: dict[str, str]


def read_csv(path: Path, *columns: str) -> list[CsvLine]:
    """The lines below the header, with their cells in the named columns."""
    rows = iter(io.read_table(path, len(columns)))
    header = next((cells for _, cells in rows if set(columns) <= set(cells)), None)
    if header is None:
        raise InputError(f"{path}: expected a header with the columns {', '.join(columns)}.")
    positions = {column: header.index(column) for column in columns}
    lines = []
    for number, cells in rows:
        where = f"{path}, line {number}"
        if len(cells) <= max(positions.values()):
            raise InputError(f"{where}: the row is incomplete.")
        named = {column: cells[position] for column, position in positions.items()}
        lines.append(CsvLine(where, named))
    return lines

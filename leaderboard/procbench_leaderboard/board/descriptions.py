"""What the board says about a row's method: its name, its tags, and what it was told."""

from collections.abc import Iterable

from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.tuning import tuned_tasks
from procbench_leaderboard.render.cells import Cell


def name_cell(row: MethodRow, *, bold: bool = False) -> Cell:
    return Cell(row.name, bold=bold, tags=tags(row))


def tags(row: MethodRow) -> tuple[str, ...]:
    """What a reader must know before comparing the row with others."""
    method = row.example.method
    tuned = tuned_tasks(row)
    found = []
    if method.baseline:
        found.append("baseline")
    if method.outside:
        found.append("outside predictions")
    if len(tuned) == len(row.tasks):
        found.append("tuned on this data")
    elif tuned:
        found.append(f"tuned on {len(tuned)} of these tasks")
    if row.code_tag is not None:
        found.append(row.code_tag)
    if row.other_scorer:
        found.append("other scorer")
    elif row.problems:
        found.append("incomplete")
    devices = {record.device for record in row.records.values()}
    found.extend(sorted(devices - {"cpu"}))
    return tuple(found)


def told(row: MethodRow) -> str:
    """What the method was given that comes from labels, or else how many clusters it used."""
    method = row.example.method
    if not method.outside:
        return ", ".join(method.told) or "nothing"
    clusters = [record.clusters_used for record in row.records.values()]
    fewest = min(clusters, default=0)
    most = max(clusters, default=0)
    if fewest == most:
        return f"unknown; used {most} clusters"
    return f"unknown; used {fewest}\N{EN DASH}{most} clusters"


def told_to_all(rows: Iterable[MethodRow]) -> str | None:
    """What every row was told. None if they differ."""
    distinct = {told(row) for row in rows}
    return distinct.pop() if len(distinct) == 1 else None

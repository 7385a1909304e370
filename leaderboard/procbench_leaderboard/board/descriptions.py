"""What the board says about a row's method: its name, its tags, and what it was told."""

from collections.abc import Iterable, Sequence

from procbench_leaderboard.board.about import about
from procbench_leaderboard.bundled import bundled_spec
from procbench_leaderboard.ranking.code_versions import all_records, same_code
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.tuning import tuned_tasks
from procbench_leaderboard.render.cells import Cell

CODE_DIFFERS = "code differs"
TUNED = "tuned"
_TUNED_ON = "tuned on"
_SEARCHED = "tuned on other tasks"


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
    if is_earlier_algorithm(row):
        found.append("earlier algorithm")
    if method.search is not None:
        found.append(_SEARCHED)
    if len(tuned) == len(row.tasks):
        found.append(f"{_TUNED_ON} this data")
    elif tuned:
        found.append(f"{_TUNED_ON} {len(tuned)} of these tasks")
    if row.code_tag is not None:
        found.append(row.code_tag)
    if row.other_scorer:
        found.append("other scorer")
    elif row.problems:
        found.append("incomplete")
    devices = {record.device for record in row.records.values()}
    found.extend(sorted(devices - {"cpu"}))
    return tuple(found)


def is_earlier_algorithm(row: MethodRow) -> bool:
    """Whether its method's name meant another algorithm in the release that made it."""
    spec = bundled_spec(row.example)
    if spec is None or not row.releases:
        return False
    return set(row.releases) <= set(about().other_algorithm_in.get(spec.name, ()))


def front_name(row: MethodRow) -> str:
    """An earlier algorithm is named with its release, and so gets a line of its own."""
    return f"{row.name} of {row.releases[-1]}" if is_earlier_algorithm(row) else row.name


def tags_across_tables(
    development: Sequence[MethodRow], held_out: Sequence[MethodRow]
) -> tuple[str, ...]:
    """The tags of one method's rows on several sets of data."""
    found = []
    for row in (*development, *held_out):
        found += [tag for tag in tags(row) if tag == _SEARCHED or not tag.startswith(_TUNED_ON)]
    if any(map(tuned_tasks, development)):
        found.append(TUNED)
    if any(map(tuned_tasks, held_out)):
        found.append(f"{_TUNED_ON} held-out tasks")
    if not all(same_code(all_records(rows)) for rows in (development, held_out)):
        found.append(CODE_DIFFERS)
    return tuple(dict.fromkeys(found))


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

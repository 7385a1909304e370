"""Lists the methods of different tracks under the metrics that compare across tracks."""

import math
from collections.abc import Iterator, Sequence

from procbench_leaderboard.board.columns import metric_cell
from procbench_leaderboard.board.descriptions import name_cell, told
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.ranking.tables import Table
from procbench_leaderboard.render.cells import Cell, Grid

_NOTE = (
    "The representatives of completion methods are linked across videos by k-means."
    " The rows were told different things, so they are sorted but not ranked."
)


def both_tracks_grids(rankings: Sequence[Ranking]) -> Iterator[Grid]:
    """One for each K and normalisation under which both tracks cover all of a section's videos."""

    def k_and_normalize(ranking: Ranking) -> tuple[int | str | None, str | None]:
        return ranking.table.example.settings.steps, ranking.table.normalize

    all_folds = [ranking for ranking in rankings if ranking.table.example.settings.folds is None]
    for first, *others in group_by(all_folds, k_and_normalize).values():
        other_tracks = [other.table for other in others if other.table.track != first.table.track]
        grid = _grid(first, other_tracks)
        if grid is not None:
            yield grid


def _grid(first: Ranking, others: Sequence[Table]) -> Grid | None:
    """None if no row of the other tables has such a metric."""
    table = first.table
    # The ranking metric comes first, if it is among them.
    metrics = sorted(table.track.comparable, key=lambda metric: metric != first.metric)

    other_rows = []
    for other in others:
        track = f"{other.track.name}, {other.varied_setting}"
        for row in other.rows:
            if row.metrics.intersection(other.track.comparable.values()):
                other_rows.append(_cells(row, other, metrics, track))
    if not other_rows:
        return None

    own_rows = [_cells(row, table, metrics, table.track.name) for row in table.rows]
    return Grid(
        title=", ".join(["Both tracks", table.varied_setting, *table.other_settings]),
        header=["Method", *metrics, "Track", "Told"],
        rows=sorted(own_rows + other_rows, key=_first_score, reverse=True),
        notes=[_NOTE],
    )


def _cells(row: MethodRow, table: Table, metrics: Sequence[str], track: str) -> list[Cell]:
    scores = [metric_cell(row, table.track.comparable[metric]) for metric in metrics]
    return [name_cell(row), *scores, Cell(track), Cell(told(row))]


def _first_score(cells: Sequence[Cell]) -> float:
    score = cells[1].value
    return -math.inf if score is None else score

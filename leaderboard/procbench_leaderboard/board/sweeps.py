"""Sets tables side by side that differ only in K, or only in the steps seen."""

from collections.abc import Sequence
from statistics import mode

from procbench_leaderboard.board.columns import metric_cell
from procbench_leaderboard.board.descriptions import name_cell
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.standings import Ranking, Standing
from procbench_leaderboard.render.cells import BLANK, Cell, Grid

Sweep = Sequence[Ranking]


def find_sweeps(rankings: Sequence[Ranking]) -> list[Sweep]:
    """The sweeps among one section's rankings."""

    def unchanged_in_a_sweep(ranking: Ranking) -> tuple[str, tuple[str, ...]]:
        return ranking.table.track.name, ranking.table.other_settings

    groups = group_by(rankings, unchanged_in_a_sweep)
    return [group for group in groups.values() if len(group) > 1]


def sweep_grid(sweep: Sweep) -> Grid:
    """Methods down and settings across, as in the papers. Each column is a table of its own."""
    metric = mode(ranking.metric for ranking in sweep)
    first = sweep[0].table
    subject = f"{first.track.name.capitalize()}: {metric} by {first.swept_setting}"
    return Grid(
        title=", ".join([subject, *first.other_settings]),
        header=["Method", *(ranking.table.swept_value for ranking in sweep)],
        rows=[_cells(standings, sweep, metric) for standings in _standings_by_method(sweep)],
    )


def _standings_by_method(sweep: Sweep) -> list[dict[int, Standing]]:
    """For each method, its standing in each column that has it."""
    methods: dict[tuple[str, bool], dict[int, Standing]] = {}
    for column, ranking in enumerate(sweep):
        for standing in ranking.standings:
            key = standing.row.name, standing.row.example.method.outside
            methods.setdefault(key, {})[column] = standing
    return list(methods.values())


def _cells(standings: dict[int, Standing], sweep: Sweep, metric: str) -> list[Cell]:
    rows = [standing.row for standing in standings.values()]
    cells = [name_cell(rows[0])]
    for column, ranking in enumerate(sweep):
        if column not in standings:
            cells.append(BLANK)
            continue
        standing = standings[column]
        bold = ranking.metric == metric and standing.leads_or_ties
        cells.append(metric_cell(standing.row, metric, bold=bold))
    return cells

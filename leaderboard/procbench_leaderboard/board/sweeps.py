"""Sets tables side by side that differ only in the setting that their track varies."""

from collections.abc import Sequence
from statistics import mode

from procbench_leaderboard.board.columns import metric_cell
from procbench_leaderboard.board.descriptions import CODE_DIFFERS, tags
from procbench_leaderboard.ranking.code_versions import all_records, same_code
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.standings import Ranking, Standing
from procbench_leaderboard.render.cells import BLANK, Cell, Grid

Sweep = Sequence[Ranking]


def find_sweeps(rankings: Sequence[Ranking]) -> list[Sweep]:
    """The sweeps among one section's rankings."""

    def unchanged_in_a_sweep(ranking: Ranking) -> tuple[str, str, tuple[str, ...]]:
        table = ranking.table
        return table.track.name, table.default_metric, table.other_settings

    groups = group_by(rankings, unchanged_in_a_sweep)
    return [group for group in groups.values() if len(group) > 1]


def sweep_grid(sweep: Sweep) -> Grid:
    """Methods down and settings across, as in the papers. Each column is a table of its own."""
    metric = mode(ranking.metric for ranking in sweep)
    first = sweep[0].table
    subject = f"{first.track.name.capitalize()}: {metric} by {first.track.varied}"
    return Grid(
        title=", ".join([subject, *first.other_settings]),
        header=["Method", *(ranking.table.varied_setting for ranking in sweep)],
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
    cells = [_name_cell(rows)]
    for column, ranking in enumerate(sweep):
        if column not in standings:
            cells.append(BLANK)
            continue
        standing = standings[column]
        bold = ranking.metric == metric and standing.leads_or_ties
        cells.append(metric_cell(standing.row, metric, bold=bold))
    return cells


def _name_cell(rows: Sequence[MethodRow]) -> Cell:
    """A code version belongs to one table, so here one tag stands for them all."""
    first = rows[0]
    shown = [tag for tag in tags(first) if tag != first.code_tag]
    differs_within_a_table = any(row.code_version is not None for row in rows)
    if differs_within_a_table or not same_code(all_records(rows)):
        shown.append(CODE_DIFFERS)
    return Cell(first.name, tags=tuple(shown))

"""Whether a ranking survives a change of metric."""

from procbench_leaderboard.ranking.standings import Ranking, assign_ranks, scores_best_first
from procbench_leaderboard.render.cells import Cell, Grid, percent


def ranks_by_metric(ranking: Ranking) -> Grid | None:
    """Each ranked row's rank under each metric that they all have. None for fewer than two."""
    rows = [standing.row for standing in ranking.ranked]
    if len(rows) < 2:
        return None

    scores = {}
    for metric in dict.fromkeys([ranking.metric, *ranking.table.rankable]):
        found = scores_best_first(rows, metric)
        if len(found) == len(rows):
            scores[metric] = found
    ranks = {metric: assign_ranks(scores[metric]) for metric in scores}

    cells = []
    for row in rows:
        rank_cells = [_rank_cell(ranks[metric][row], scores[metric][row]) for metric in ranks]
        cells.append([Cell(row.label), *rank_cells])

    leader = rows[0]
    others = [metric for metric in ranks if metric != ranking.metric]
    lost = [metric for metric in others if ranks[metric][leader] > 1]
    agreeing = [metric for metric in others if ranks[metric] == ranks[ranking.metric]]
    lead = f"loses the lead under {', '.join(lost)}" if lost else "leads under every metric"
    note = f"The whole order is the same under {len(agreeing)} of the {len(others)} other metrics."
    return Grid(f"Rank under each metric: {leader.label} {lead}", ["Method", *ranks], cells, [note])


def _rank_cell(rank: int, score: float) -> Cell:
    return Cell(str(rank), value=rank, detail=f"({percent(score)})", bold=rank == 1)

"""The table at the top of the board, which names the leader of each other table."""

from dataclasses import replace

from procbench_leaderboard.board.descriptions import name_cell
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import BLANK, Cell, score_cell
from procbench_leaderboard.text import first_few

HEADER = ("Data", "Table", "Ranked by", "Leader", "Score", "Tied with", "Best baseline")


def overview_cells(section_link: Cell, ranking: Ranking) -> list[Cell]:
    cells = [section_link, Cell(ranking.table.title), Cell(ranking.metric)]
    if not ranking.ranked:
        return [*cells, Cell("no complete row"), BLANK, BLANK, BLANK]
    leader = ranking.ranked[0]
    return [
        *cells,
        name_cell(leader.row, bold=True),
        score_cell(leader.score),
        Cell(_ties(ranking)),
        _best_baseline(ranking),
    ]


def _ties(ranking: Ranking) -> str:
    tied = [standing.row.name for standing in ranking.ranked if standing.verdict == "tie"]
    if tied:
        return first_few(tied)
    if ranking.groups is None or not ranking.groups.allow_intervals:
        return "too few groups to tell"
    return "none"


def _best_baseline(ranking: Ranking) -> Cell:
    for standing in ranking.ranked:
        if standing.row.example.method.baseline:
            return replace(score_cell(standing.score), detail=standing.row.name)
    return BLANK

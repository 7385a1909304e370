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
    tied = [standing.row.label for standing in ranking.ranked if standing.verdict == "tie"]
    if ranking.groups is None or not ranking.groups.allow_intervals:
        return first_few(tied) or "too few groups to tell"

    # With enough groups, only other code of the leader's own method goes untested.
    untested = [standing.row.name for standing in ranking.ranked if standing.verdict is None]
    parts = []
    if tied:
        parts.append(first_few(tied))
    if untested:
        parts.append(f"can't tell for {first_few(untested)}, whose code differs")
    return "; ".join(parts) or "none"


def _best_baseline(ranking: Ranking) -> Cell:
    for standing in ranking.ranked:
        if standing.row.example.method.baseline:
            return replace(score_cell(standing.score), detail=standing.row.name)
    return BLANK

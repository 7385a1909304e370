"""The board's columns: `page_columns` lists those of the pages, and `csv_columns` the CSV's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from procbench_leaderboard.board.descriptions import name_cell, tags, told, told_to_all
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.ranking.standings import Ranking, Standing
from procbench_leaderboard.ranking.tuning import Split
from procbench_leaderboard.render.cells import (
    BLANK,
    Cell,
    integer_cell,
    percent,
    score_cell,
    time_cell,
)
from procbench_leaderboard.text import canonical_json


@dataclass(frozen=True)
class Column:
    heading: str
    cell: Callable[[Standing], Cell]


def page_columns(ranking: Ranking) -> list[Column]:
    """A main table's columns, from left to right, in Markdown, HTML, LaTeX and the report."""
    other_metrics = [name for name in ranking.table.track.headline if name != ranking.metric]
    columns = [
        Column("Rank", lambda standing: integer_cell(standing.rank)),
        Column("Method", lambda standing: name_cell(standing.row, bold=standing.leads_or_ties)),
        Column(ranking.metric, partial(_ranking_metric_cell, ranking.metric)),
        Column("95% interval", _interval_cell),
        Column("To the leader", partial(gap_cell, ranking)),
        *(Column(name, partial(_other_metric_cell, name)) for name in other_metrics),
        Column("Seeds", lambda standing: integer_cell(len(standing.row.seeds))),
        Column("Time", lambda standing: time_cell(standing.row.seconds)),
    ]
    # Where all were told the same, a note says it once.
    if told_to_all(ranking.rows) is None:
        columns.append(Column("Told", lambda standing: Cell(told(standing.row))))
    return columns


def csv_columns(section: Section, ranking: Ranking, standing: Standing) -> dict[str, object]:
    """One line of leaderboard.csv, by heading. A column for each metric follows these.

    The first seven mark the file as generated, so they stay where they are.
    """
    table = ranking.table
    row = standing.row
    dataset = table.example.dataset
    settings = table.example.settings
    low, high = standing.interval or (None, None)
    return {
        "data": section.title,
        "dataset": dataset.name,
        "options": canonical_json(dataset.options),
        "features": dataset.features if table.features else None,
        "synthetic": dataset.synthetic,
        "supervised_features": dataset.supervised_features if table.features else False,
        "track": table.track.name,
        "steps": settings.steps,
        "seen": settings.seen,
        "folds": settings.folds,
        "normalize": table.normalize,
        "method": row.example.method.name,
        "params": canonical_json(row.example.method.params),
        "marks": "; ".join([*tags(row), *row.qualifiers]),
        "told": told(row),
        "seeds": len(row.seeds),
        "seconds": row.seconds,
        "problems": "; ".join(row.problems),
        "rank_by": ranking.metric,
        "rank": standing.rank,
        "score": standing.score,
        "seed_sd": row.seed_deviation(ranking.metric),
        "low": low,
        "high": high,
        "gap": standing.gap,
        "gap_margin": standing.gap_margin,
        "verdict": standing.verdict,
        "command": " && ".join(row.commands),
        "labelled": settings.labelled,
        "held_out": section.split is Split.HELD_OUT,
        "release": "; ".join(row.releases),
    }


def metric_cell(
    row: MethodRow, metric: str, task: str | None = None, *, bold: bool = False
) -> Cell:
    """A row's score, with its standard deviation over seeds."""
    return score_cell(row.score(metric, task), row.seed_deviation(metric, task), bold=bold)


def _ranking_metric_cell(metric: str, standing: Standing) -> Cell:
    return metric_cell(standing.row, metric, bold=standing.leads_or_ties)


def _other_metric_cell(metric: str, standing: Standing) -> Cell:
    return metric_cell(standing.row, metric)


def _interval_cell(standing: Standing) -> Cell:
    if standing.interval is None:
        return BLANK
    low, high = standing.interval
    return replace(score_cell(low), text=f"{percent(low)}\N{EN DASH}{percent(high)}")


def gap_cell(ranking: Ranking, standing: Standing) -> Cell:
    if standing.verdict == "leader":
        return Cell("leader", value=0)
    cell = score_cell(standing.gap, standing.gap_margin)
    if standing.verdict == "tie":
        return replace(cell, text=f"tie: {cell.text}")
    if standing.gap is not None and standing.row.differs_in_code(ranking.ranked[0].row):
        return replace(cell, detail="(other code)")
    return cell

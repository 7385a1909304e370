"""Lays one ranking out: its main table, and the breakdowns by metric and by task."""

from procbench_leaderboard.board.columns import metric_cell, page_columns
from procbench_leaderboard.board.notes import table_notes
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import Cell, Grid, score_cell


def main_grid(ranking: Ranking) -> Grid:
    columns = page_columns(ranking)
    return Grid(
        title=ranking.table.title,
        header=[column.heading for column in columns],
        rows=[[column.cell(standing) for column in columns] for standing in ranking.standings],
        notes=table_notes(ranking),
    )


def metrics_grid(ranking: Ranking, task: str | None = None) -> Grid:
    """Every metric of every row, over all tasks or on one."""
    metrics = _scored_metrics(ranking, task)
    cells = []
    for row in ranking.rows:
        scores = [score_cell(row.score(metric, task)) for metric in metrics]
        cells.append([Cell(row.label), *scores])
    title = "All metrics" if task is None else task
    return Grid(title, ["Method", *metrics], cells)


def tasks_grid(ranking: Ranking) -> Grid:
    """The ranking metric on each task. The longer of the two lists runs down the page."""
    metric = ranking.metric
    tasks = ranking.table.tasks
    rows = ranking.rows
    cells = []
    if len(tasks) > len(rows):
        header = ["Task", *(row.label for row in rows)]
        for task in tasks:
            cells.append([Cell(task), *(metric_cell(row, metric, task) for row in rows)])
    else:
        header = ["Method", *tasks]
        for row in rows:
            cells.append([Cell(row.label), *(metric_cell(row, metric, task) for task in tasks)])
    return Grid(f"{metric} by task", header, cells)


def _scored_metrics(ranking: Ranking, task: str | None) -> list[str]:
    """Those for which some row has a score: first the ones that can rank, then the rest by name."""
    rows = ranking.rows
    rankable = ranking.table.rankable
    others = {metric for row in rows for metric in row.metrics if metric not in rankable}
    return [
        metric
        for metric in (*rankable, *sorted(others))
        if any(row.score(metric, task) is not None for row in rows)
    ]

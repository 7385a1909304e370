"""Which charts a report has: scores by setting and by parameter, and curves by epoch."""

from collections.abc import Iterator, Sequence
from typing import Any

import procbench
from procbench_leaderboard.board import grids
from procbench_leaderboard.ranking.rows import Row, grouped, pairs, value_text
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.report.charts import Chart, Point, line_chart


def setting_charts(rankings: Sequence[Ranking]) -> Iterator[Chart]:
    """The score of each method by K, and by the steps seen."""
    for run in grids.sweeps(rankings):
        grid = grids.sweep_grid(run)
        series = {
            name.text: points
            for name, *cells in grid.lines
            if (
                points := [
                    (x, 100 * it.value) for x, it in enumerate(cells) if it.value is not None
                ]
            )
        }
        if series:
            yield line_chart(grid.title, "", series, grid.header[1:])


def parameter_charts(ranking: Ranking) -> Iterator[Chart]:
    """The score by each parameter in which rows of one method differ, the others held fixed."""
    ranked = [standing.row for standing in ranking.standings if standing.rank]
    for method, rows in sorted(grouped(ranked, lambda row: row.example.method.name).items()):
        for name in sorted({name for row in rows for name in row.example.method.params}):
            if chart := _parameter_chart(method, name, rows, ranking.metric):
                yield chart


def _parameter_chart(method: str, name: str, rows: Sequence[Row], metric: str) -> Chart | None:
    def others(row: Row) -> str:
        rest = {key: value for key, value in row.example.method.params.items() if key != name}
        return ", ".join(pairs(rest)) or method

    def tick(row: Row) -> str:
        return value_text(row.example.method.params.get(name, "default"))

    runs = {label: run for label, run in sorted(grouped(rows, others).items()) if len(run) > 1}
    if not runs:
        return None
    values = {tick(row): _value(row, name) for run in runs.values() for row in run}
    numbers = {text: value for text, value in values.items() if isinstance(value, int | float)}
    ticks = sorted(values, key=lambda text: (text in numbers, numbers.get(text, 0), text))
    series: dict[str, list[Point]] = {
        label: sorted((ticks.index(tick(row)), 100 * (row.score(metric) or 0)) for row in run)
        for label, run in runs.items()
    }
    return line_chart(f"{method}: {metric} by {name}", name, series, ticks)


def _value(row: Row, name: str) -> Any:
    """A record leaves defaults out, so the installed method says where one goes on the axis."""
    method = row.example.method
    if name in method.params:
        return method.params[name]
    try:
        target = procbench.load_target(procbench.find(procbench.MethodSpec, method.name).target)
        return target.model_fields[name].default
    except (procbench.InputError, KeyError):
        return None


def epoch_charts(ranking: Ranking) -> Iterator[Chart]:
    """Each loss and score that a row traced, with a line for each task under the first seed."""
    for standing in ranking.standings:
        row = standing.row
        records = [record for (_, seed), record in row.units.items() if seed == row.seeds[0]]
        for curve in dict.fromkeys(name for record in records for name in record.curves):
            is_score = curve.rpartition("/")[2] in row.metrics
            series = {
                record.task: [(epoch, value * (100 if is_score else 1)) for epoch, value in points]
                for record in records
                if (points := record.curves.get(curve))
            }
            if series:
                yield line_chart(f"{row.name}: {curve}", "epoch", series)

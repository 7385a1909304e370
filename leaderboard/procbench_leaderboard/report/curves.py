"""Which charts a report has: scores by setting and by parameter, and curves by epoch."""

from collections.abc import Iterator, Sequence
from typing import Any

import procbench
from procbench_leaderboard.board.sweeps import CODE_DIFFERS, find_sweeps, sweep_grid
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.standings import Ranking, scores_best_first
from procbench_leaderboard.report.charts import Chart, Point, line_chart
from procbench_leaderboard.text import format_pairs


def setting_charts(rankings: Sequence[Ranking]) -> Iterator[Chart]:
    """The score of each method by K, and by the steps seen."""
    for sweep in find_sweeps(rankings):
        grid = sweep_grid(sweep)
        series = {}
        for name, *cells in grid.rows:
            points = [
                (x, 100 * cell.value) for x, cell in enumerate(cells) if cell.value is not None
            ]
            if points:
                label = f"{name.text}, {CODE_DIFFERS}" if CODE_DIFFERS in name.tags else name.text
                series[label] = points
        if series:
            yield line_chart(grid.title, "", series, categories=grid.header[1:])


def parameter_charts(ranking: Ranking) -> Iterator[Chart]:
    """The score by each parameter in which rows of one method differ, the others held fixed."""
    ranked = [standing.row for standing in ranking.ranked]
    by_method = group_by(ranked, lambda row: row.example.method.name)
    for method, rows in sorted(by_method.items()):
        parameters = {name for row in rows for name in row.example.method.params}
        for parameter in sorted(parameters):
            chart = _parameter_chart(method, parameter, rows, ranking.metric)
            if chart is not None:
                yield chart


def _parameter_chart(
    method: str, parameter: str, rows: Sequence[MethodRow], metric: str
) -> Chart | None:
    """A line for each choice of the other parameters. None if no line would have two points."""

    def line_name(row: MethodRow) -> str:
        params = row.example.method.params
        others = {name: value for name, value in params.items() if name != parameter}
        parts = format_pairs(others) or [method]
        # No line joins two variants of a method, or two versions of its code.
        parts.extend(row.qualifiers)
        if row.code_tag is not None:
            parts.append(row.code_tag)
        return ", ".join(parts)

    def tick(row: MethodRow) -> str:
        return procbench.format_value(row.example.method.params.get(parameter, "default"))

    groups = group_by(rows, line_name)
    lines = {name: groups[name] for name in sorted(groups) if len(groups[name]) > 1}
    if not lines:
        return None

    values = {
        tick(row): _parameter_value(row, parameter) for line in lines.values() for row in line
    }
    ticks = sorted(values, key=lambda text: _tick_order(text, values[text]))
    series: dict[str, list[Point]] = {}
    for name, line in lines.items():
        scores = scores_best_first(line, metric)
        series[name] = sorted((ticks.index(tick(row)), 100 * scores[row]) for row in line)
    return line_chart(f"{method}: {metric} by {parameter}", parameter, series, categories=ticks)


def _tick_order(text: str, value: Any) -> tuple[bool, float, str]:
    """Words come first, by the alphabet, and then numbers, by size."""
    if isinstance(value, int | float):
        return True, value, text
    return False, 0, text


def _parameter_value(row: MethodRow, parameter: str) -> Any:
    """A record leaves defaults out, so the installed method says where one goes on the axis."""
    method = row.example.method
    if parameter in method.params:
        return method.params[parameter]
    try:
        spec = procbench.find(procbench.MethodSpec, method.name)
        return procbench.load_target(spec.target).model_fields[parameter].default
    except (procbench.InputError, KeyError):
        return None


def epoch_charts(ranking: Ranking) -> Iterator[Chart]:
    """Each loss and score that a row traced, with a line for each task under the first seed."""
    for row in ranking.rows:
        records = [record for record in row.records.values() if record.seed == row.seeds[0]]
        curves = dict.fromkeys(name for record in records for name in record.curves)
        for curve in curves:
            # A curve is named "STAGE/loss" or "STAGE/METRIC". Metrics are drawn as percentages.
            quantity = curve.rpartition("/")[2]
            scale = 100 if quantity in row.metrics else 1
            series = {}
            for record in records:
                points = record.curves.get(curve)
                if points:
                    series[record.task] = [(epoch, scale * value) for epoch, value in points]
            if series:
                yield line_chart(f"{row.label}: {curve}", "epoch", series)

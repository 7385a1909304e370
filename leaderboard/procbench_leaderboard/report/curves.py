"""Which charts a report has: scores by setting and by parameter, and curves by epoch."""

from collections.abc import Iterator, Sequence

from procbench_leaderboard.board.descriptions import CODE_DIFFERS
from procbench_leaderboard.board.sweeps import find_sweeps, sweep_grid
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.report.charts import Chart, line_chart
from procbench_leaderboard.report.parameters import parameter_sweeps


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
    for sweep in parameter_sweeps(ranking):
        series = {
            name: [(sweep.ticks.index(tick), 100 * (it.score or 0)) for tick, it in line.items()]
            for name, line in sweep.lines.items()
        }
        title = f"{sweep.method}: {ranking.metric} by {sweep.parameter}"
        yield line_chart(title, sweep.parameter, series, [tick.label for tick in sweep.ticks])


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

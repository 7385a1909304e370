"""Lays rankings out as grids: the main one, its breakdowns, sweeps and the shared table."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from procbench_leaderboard.ranking.intervals import FEWEST_GROUPS, ROUGH_BELOW
from procbench_leaderboard.ranking.rows import Row, grouped, pairs, some
from procbench_leaderboard.ranking.standings import RANKING, Ranking, Standing, steady
from procbench_leaderboard.ranking.tables import Table, count
from procbench_leaderboard.render.cells import (
    BLANK,
    Cell,
    Grid,
    name_cell,
    percent,
    rank_cell,
    score_cell,
    time_cell,
    told,
)

# For each track, the baselines that need no features, and then those that do.
_BASELINES = {
    "discovery": (("uniform", "constant"), ("kmeans",)),
    "completion": (("uniform-spaced",), ("uniform-random",)),
}
_SHARED = RANKING["discovery"][:3]


def headline(ranking: Ranking) -> list[str]:
    """The metric that ranks, and the track's three that always stand together."""
    return list(dict.fromkeys([ranking.metric, *RANKING[ranking.table.example.track][:3]]))


def main_grid(ranking: Ranking) -> Grid:
    metric, *others = headline(ranking)
    knowledge = {told(standing.row) for standing in ranking.standings}
    lines = []
    for standing in ranking.standings:
        row, top = standing.row, standing.verdict in ("leader", "tie")
        lines.append(
            [
                rank_cell(standing.rank),
                name_cell(row, strong=top),
                score_cell(standing.score, row.spread(metric), strong=top),
                _interval_cell(standing),
                _gap_cell(standing),
                *(score_cell(row.score(name), row.spread(name)) for name in others),
                Cell(str(len(row.seeds)), len(row.seeds)),
                time_cell(row.seconds),
            ]
        )
        if len(knowledge) > 1:
            lines[-1].append(Cell(told(row)))
    header = ["Rank", "Method", metric, "95% interval", "To the leader", *others, "Seeds", "Time"]
    notes = _notes(ranking)
    if len(knowledge) > 1:
        header.append("Told")
    else:
        notes.insert(0, f"Told to every method: {knowledge.pop()}.")
    return Grid(ranking.table.title, header, lines, notes)


def _interval_cell(standing: Standing) -> Cell:
    if standing.interval is None:
        return BLANK
    low, high = standing.interval
    return replace(score_cell(low), text=f"{percent(low)}\N{EN DASH}{percent(high)}")


def _gap_cell(standing: Standing) -> Cell:
    if standing.gap is None:
        return Cell("leader", 0) if standing.rank else BLANK
    cell = score_cell(standing.gap, standing.gap_margin)
    return replace(cell, text=f"tie: {cell.text}") if standing.verdict == "tie" else cell


def _notes(ranking: Ranking) -> list[str]:
    notes = []
    if plan := ranking.design:
        kinds = {f"{plan.people:,} people": plan.people, count(plan.videos, "video"): plan.videos}
        groups = " and ".join(text for text, number in kinds.items() if number)
        if plan.enough:
            rough = plan.people + plan.videos < ROUGH_BELOW
            caution = ", too few to be sure of 95% coverage" if rough else ""
            notes.append(f"Intervals resample {groups}{caution}.")
        else:
            notes.append(
                f"Too few groups for intervals or ties ({groups}), so the order may be chance."
                f" They need {FEWEST_GROUPS} of about equal size, and two in every task."
            )
    ranked = [standing.row for standing in ranking.standings if standing.margin is not None]
    if once := [row.name for row in ranked if len(row.seeds) == 1 and _may_be_random(row)]:
        notes.append(
            f"One seed only for {some(once)}. The luck of seeds is left out, so for a method that"
            " draws at random, the interval is too narrow and a gap may be chance."
        )
    if (folds := ranking.table.example.settings.folds) is not None:
        notes.append(f"Only the videos of {count(folds, 'fold')} were tested.")
    for standing in ranking.standings:
        if standing.rank is None:
            reasons = standing.row.problems or [f"it has no {ranking.metric}"]
            notes.append(f"Unranked: {standing.row.name}: {'; '.join(reasons)}.")
    return notes


def _may_be_random(row: Row) -> bool:
    record = row.example
    # In completion, the seed also draws the seen steps.
    return record.track == "completion" or not record.method.baseline or bool(record.method.needs)


def missing_baselines(table: Table) -> tuple[list[str], str]:
    """The trivial baselines that the table lacks, and the command that would add them."""
    record = table.example
    always, with_features = _BASELINES[record.track]
    present = {row.name for row in table.rows if not row.example.method.outside}
    names = [name for name in always + with_features * bool(table.features) if name not in present]
    seeds = max(len(row.seeds) for row in table.rows)
    flags = {
        "--task": ",".join(table.tasks) if len(table.tasks) < record.dataset.tasks else None,
        "--steps": record.settings.steps,
        "--seen": record.settings.seen,
        "--folds": record.settings.folds,
        "--normalize": None if table.normalize == "center" else table.normalize,
        "--seeds": seeds if seeds > 1 else None,
    }
    words = ["procbench", "run", "--method", ",".join(names), "--dataset", record.dataset.name]
    words += [word for pair in pairs(record.dataset.options) for word in ("-o", pair)]
    words += [str(word) for flag in flags.items() if flag[1] is not None for word in flag]
    return names, shlex.join(words)


def all_metrics(rows: Sequence[Row], track: str) -> list[str]:
    present = set().union(*(row.metrics for row in rows))
    return [name for name in RANKING[track] if name in present] + sorted(
        present.difference(RANKING[track])
    )


def metrics_grid(ranking: Ranking, task: str | None = None) -> Grid:
    """Every metric of every row, over all tasks or on one."""
    rows = [standing.row for standing in ranking.standings]
    metrics = [
        name
        for name in all_metrics(rows, ranking.table.example.track)
        if any(row.score(name, task) is not None for row in rows)
    ]
    lines = [
        [Cell(row.name), *(score_cell(row.score(name, task)) for name in metrics)] for row in rows
    ]
    return Grid("All metrics" if task is None else task, ["Method", *metrics], lines)


def tasks_grid(ranking: Ranking) -> Grid:
    """The ranking metric on each task, with the longer list down the page."""
    metric, tasks = ranking.metric, ranking.table.tasks
    rows = [standing.row for standing in ranking.standings]
    names = [row.name for row in rows]
    cells = [
        [score_cell(row.score(metric, task), row.spread(metric, task)) for task in tasks]
        for row in rows
    ]
    title = f"{metric} by task"
    if len(tasks) > len(rows):
        lines = [[Cell(task), *column] for task, *column in zip(tasks, *cells, strict=True)]
        return Grid(title, ["Task", *names], lines)
    lines = [[Cell(name), *line] for name, line in zip(names, cells, strict=True)]
    return Grid(title, ["Method", *tasks], lines)


def sweeps(rankings: Sequence[Ranking]) -> list[list[Ranking]]:
    """The runs of tables that differ only in K, or only in the steps seen."""
    runs = grouped(rankings, lambda it: (it.table.example.track, it.table.fixed))
    return [run for run in runs.values() if len(run) > 1]


def sweep_metric(run: Sequence[Ranking]) -> str:
    return Counter(ranking.metric for ranking in run).most_common(1)[0][0]


def sweep_grid(run: Sequence[Ranking]) -> Grid:
    """Methods down and settings across, as in the papers. Each column is a table of its own."""
    metric, first = sweep_metric(run), run[0].table
    lines: dict[tuple[str, bool], list[Cell]] = {}
    for column, ranking in enumerate(run, start=1):
        for standing in ranking.standings:
            row = standing.row
            key = row.name, row.example.method.outside
            line = lines.setdefault(key, [name_cell(row), *[BLANK] * len(run)])
            top = ranking.metric == metric and standing.verdict in ("leader", "tie")
            line[column] = score_cell(row.score(metric), row.spread(metric), strong=top)
    setting = "K" if first.example.track == "discovery" else "steps seen"
    title = ", ".join([f"{first.example.track.capitalize()}: {metric} by {setting}", *first.fixed])
    return Grid(title, ["Method", *(ranking.table.swept for ranking in run)], list(lines.values()))


def shared_grids(rankings: Sequence[Ranking]) -> Iterator[Grid]:
    """Both tracks under the Hungarian metrics, wherever they cover the same videos with one K."""
    whole = [it for it in rankings if it.table.example.settings.folds is None]
    alike = grouped(whole, lambda it: (it.table.example.settings.steps, it.table.normalize))
    for first, *others in alike.values():
        linked = [(row, it.table) for it in others for row in it.table.rows]
        linked = [(row, table) for row, table in linked if "linked_jaccard" in row.metrics]
        if first.table.example.track != "discovery" or not linked:
            continue
        metrics = sorted(_SHARED, key=lambda name: name != first.metric)
        lines = [_shared_line(row, first.table, metrics) for row in first.table.rows]
        lines += [_shared_line(row, table, metrics) for row, table in linked]
        lines.sort(key=lambda line: 1 if line[1].value is None else -steady(line[1].value))
        yield Grid(
            ", ".join(["Both tracks", first.table.swept, *first.table.fixed]),
            ["Method", *metrics, "Track", "Told"],
            lines,
            [
                "The representatives of completion methods are linked across videos by k-means."
                " The rows were told different things, so they are sorted but not ranked."
            ],
        )


def _shared_line(row: Row, table: Table, metrics: Sequence[str]) -> list[Cell]:
    discovery = table.example.track == "discovery"
    names = metrics if discovery else [f"linked_{name}" for name in metrics]
    return [
        name_cell(row),
        *(score_cell(row.score(name), row.spread(name)) for name in names),
        Cell("discovery" if discovery else f"completion, {table.swept}"),
        Cell(told(row)),
    ]

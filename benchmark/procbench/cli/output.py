"""Prints an outcome: tables for people, or JSON for programs."""

import json
import shlex
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from procbench.results.outcome import Outcome, Result, method_label
from procbench.results.provenance import format_pairs
from procbench.tracks import TRACKS

if TYPE_CHECKING:
    from rich.console import Console

_MOST_ROWS_BY_TASK = 60


def console() -> "Console":
    from rich.console import Console

    # Names are the user's text, never markup.
    return Console(markup=False, emoji=False, highlight=False)


def quiet_stdout() -> AbstractContextManager[Any]:
    """Send what plugins print to standard error, so that standard output is ours alone."""
    return redirect_stdout(sys.stderr)


def print_json(outcome: Outcome) -> None:
    print(json.dumps(outcome.as_dict(), indent=2))


def printable(text: str) -> str:
    """Without the control characters by which a name could steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def label(result: Result) -> str:
    return printable(method_label(result))


def rank_score(result: Result) -> float:
    return result.metrics.get(_ranking_metric(result), -1)


def _ranking_metric(result: Result) -> str:
    record = result.records[0]
    return record.rank_by or TRACKS[result.track].ranking_metric(record.settings)


def _title(result: Result) -> str:
    track, record = TRACKS[result.track], result.records[0]
    settings = record.settings
    parts = [" ".join([result.dataset, *format_pairs(result.options)]), track.name]
    # Outside predictions that state no K may use any.
    if settings.steps is not None or not record.method.outside:
        parts.append(track.describe_varied(settings))
    parts += track.describe_fixed(settings)
    if settings.normalize not in (None, "center"):
        parts.append(f"normalize {settings.normalize}")
    if result.settings["seeds"] > 1:
        parts.append(f"{result.settings['seeds']} seeds")
    if result.supervised_features:
        parts.append("supervised features")
    if result.synthetic:
        parts.append("SYNTHETIC data")
    return printable(", ".join(parts))


def print_results(outcome: Outcome, asked_metrics: Sequence[str]) -> None:
    tables: dict[str, list[Result]] = defaultdict(list)
    for result in outcome.results:
        tables[_title(result)].append(result)
    outside = any(result.records[0].method.outside for result in outcome.results)
    for title, results in tables.items():
        results.sort(key=rank_score, reverse=True)
        baselines = [it for it in outcome.baselines if outside or _title(it) == title]
        _print_table(title, _shown_metrics(results, asked_metrics), results, baselines)
    for note in dict.fromkeys(note for result in outcome.results for note in result.notes):
        console().print(printable(f"Note: {note}"), style="dim", soft_wrap=True)


def _shown_metrics(results: Sequence[Result], asked: Sequence[str]) -> list[str]:
    """The track's headline, the metric that ranks, and those that were asked for or added."""
    track = TRACKS[results[0].track]
    wanted = {name.lower() for name in asked} | {_ranking_metric(results[0])}
    shown = list(track.headline)
    for result in results:
        for scores in (result.metrics, *result.tasks.values()):
            shown += [name for name in scores if name in wanted or name not in track.metrics]
    return list(dict.fromkeys(shown))


def _print_table(
    title: str, names: Sequence[str], results: Sequence[Result], baselines: Sequence[Result]
) -> None:
    from rich import box
    from rich.table import Column, Table

    columns = [Column(name, justify="right", min_width=len(name)) for name in names]
    texts = (Column(name, overflow="fold") for name in ("method", "task"))
    table = Table(*texts, *columns, box=box.SIMPLE_HEAD, pad_edge=False)

    def cells(scores: Mapping[str, float]) -> list[str]:
        return [f"{100 * scores[name]:.1f}" if name in scores else "-" for name in names]

    by_task = sum(len(result.tasks) for result in results) <= _MOST_ROWS_BY_TASK
    for result in results:
        name = label(result)
        if by_task:
            for task, scores in result.tasks.items():
                table.add_row(name, printable(task), *cells(scores))
                name = ""
        mean = "mean" if result.metrics else "incomplete"
        table.add_row(name, mean, *cells(result.metrics), style="bold", end_section=by_task)
    for baseline in baselines:
        table.add_row(label(baseline), "mean", *cells(baseline.metrics), style="dim")
    screen = console()
    screen.print(f"\n{title} (%)", style="bold", soft_wrap=True)
    # Let a narrow terminal wrap a wide table, rather than lose its last columns.
    screen.width = max(screen.width, 36 + sum(len(name) + 3 for name in names))
    screen.print(table)


def print_closing(outcome: Outcome, out: Path) -> None:
    skipped = defaultdict(list)
    for entry in outcome.skipped:
        skipped[entry["method"], entry["dataset"], entry["reason"]].append(entry["task"])
    for (method, dataset, reason), tasks in skipped.items():
        where = tasks[0] or dataset
        if len(tasks) > 1:
            where = f"{len(tasks)} tasks of {dataset}"
        print(printable(f"Skipped {method} on {where}: {reason.rstrip('.')}."))
    failed = defaultdict(list)
    for entry in outcome.failed:
        failed[entry["method"], entry["error"]].append(f"{entry['task']} (seed {entry['seed']})")
    sys.stdout.flush()
    for (method, error), units in failed.items():
        more = f" and {len(units) - 1} more" if len(units) > 1 else ""
        print(printable(f"Failed: {method} on {units[0]}{more}: {error}"), file=sys.stderr)
    if failed:
        print("The same command tries these again; --debug shows tracebacks.", file=sys.stderr)
    if outcome.ran or outcome.reused:
        folder = "" if out == Path("results") else f" {shlex.quote(str(out))}"
        print(f"Units: {outcome.ran} run, {outcome.reused} reused. Saved in {out}.")
        print(f"Next: procbench leaderboard{folder}, or procbench report{folder}")

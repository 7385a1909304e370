"""Prints the report of `data check` for a reader."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from procbench_datasets.reading.notes import counted

_MAX_LIST_CHARACTERS = 300
_MAX_TASKS_WITH_SPANS = 3
_MAX_UNUSED_FILES = 20


class _Column(NamedTuple):
    statistic: str
    heading: str
    number_format: str
    unit: str = ""


_COLUMNS = (
    _Column("videos", "Videos", ","),
    _Column("groups", "People", ","),
    _Column("rows", "Rows", ","),
    _Column("steps", "Steps", ".3g"),
    _Column("steps_per_video", "Steps/\nvideo", ".1f"),
    _Column("foreground_ratio", "Fore-\nground", ".2f"),
    _Column("mean_seconds", "Mean\nlength", ",.0f", unit=" s"),
    _Column("hours", "Hours", ".1f"),
)


def print_report(report: Mapping[str, Any]) -> None:
    # Names and paths are the user's, so nothing is read as markup.
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    title = report["dataset"]
    if report["synthetic"]:
        title += " (synthetic)"
    console.print(title, style="bold")
    if report["expected_layout"]:
        console.print(f"Layout expected:\n{report['expected_layout'].rstrip()}")
    for label, text in _facts(report).items():
        if text:
            console.print(f"{label.capitalize()}: {text}")
    if report["tasks"]:
        # A file or a pipe has no width to fold long names to.
        table_console = console if console.is_terminal else Console(width=200)
        console.print()
        table_console.print(_table(report), soft_wrap=False)
        console.print()
    _print_first_spans(console, report["first_spans"])
    _print_unused(console, report["unused_files"])
    for note in report["notes"]:
        console.print(f"Note: {note}")
    _print_problems(console, report["problems"])


def _facts(report: Mapping[str, Any]) -> dict[str, str]:
    total = report["total"]
    details = dict(report["details"])
    features = report["features"]
    if report["supervised_features"]:
        features += " (supervised)"
    if not features:
        features = "unnamed" if total["with_features"] else "none"
    facts = {
        "layout found": details.pop("layout", ""),
        "folder": details.pop("folder", ""),
        "features": features,
        "narration": f"{total['with_narration']:,} of {total['videos']:,} videos",
        "background": ", ".join(report["background"]) or "none",
    }
    for label, names in details.items():
        facts[label] = _shorten_list(names)
    return facts


def _shorten_list(names: str) -> str:
    if len(names) <= _MAX_LIST_CHARACTERS:
        return names
    whole_names, _, _ = names[:_MAX_LIST_CHARACTERS].rpartition(", ")
    return f"{whole_names}, ... (--json lists all)"


def _table(report: Mapping[str, Any]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Task", overflow="fold")
    for column in _COLUMNS:
        table.add_column(column.heading, justify="right", no_wrap=True)
    tasks = report["tasks"]
    for name, statistics in tasks.items():
        table.add_row(Text(name), *_cells(statistics))
    if len(tasks) > 1:
        table.add_row(f"all {len(tasks)} tasks", *_cells(report["total"]), style="bold")
    return table


def _cells(statistics: Mapping[str, Any]) -> list[str]:
    cells = []
    for column in _COLUMNS:
        value = statistics[column.statistic]
        text = format(value, column.number_format) if value else "-"
        cells.append(text + column.unit)
    return cells


def _print_first_spans(console: Console, videos: Sequence[Mapping[str, Any]]) -> None:
    for video in videos[:_MAX_TASKS_WITH_SPANS]:
        console.print(
            f"First spans of {video['task']}/{video['video']}, with fps {video['fps']:g}:"
        )
        for span in video["spans"]:
            rows = f"rows {span['first_row']}-{span['last_row']}"
            console.print(f"  {span['start']:g}-{span['end']:g} s, {rows}: {span['step']}")
        if not video["spans"]:
            console.print("  only background")


def _print_unused(console: Console, reasons: Mapping[str, str]) -> None:
    if reasons:
        console.print(f"{counted(len(reasons), 'file')} not used:")
    for name, reason in list(reasons.items())[:_MAX_UNUSED_FILES]:
        console.print(f"  {name}: {reason}.")
    if len(reasons) > _MAX_UNUSED_FILES:
        console.print("  ... (--json lists all)")


def _print_problems(console: Console, problems: Sequence[str]) -> None:
    if not problems:
        console.print("No problems.", style="green")
        return
    console.print(f"{counted(len(problems), 'problem')}:", style="bold red")
    for problem in problems:
        console.print(f"  {problem}")

"""`procbench compare` and `procbench table`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import procbench_leaderboard
from procbench_leaderboard import flags
from procbench_leaderboard.output import print_json, print_line


def compare(
    a: Annotated[str, Argument(help="A method, or a row as the board names it.")],
    b: Annotated[str, Argument(help="The other. Differences are A less B.")],
    results: flags.Folders = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="[default: the one that ranks each table]")
    ] = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
    as_json: flags.Json = False,
) -> None:
    """Test whether one method beats another, in each table that has both."""
    # Imported here, so that --help needn't wait for NumPy and SciPy.
    from procbench_leaderboard.paper.comparison_text import describe

    selection = flags.select(results, None, dataset, task, track, steps, seen, labelled)
    found = procbench_leaderboard.compare(a, b, selection, metric=metric)
    if as_json:
        print_json(found.as_dict())
        return
    for line in describe(found):
        print_line(line)


def table(
    results: flags.Folders = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .tex, .md or .csv. [default: print Markdown]")
    ] = None,
    method: flags.Methods = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
    metrics: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help="A column for each. [default: the one that ranks]"),
    ] = None,
    by_task: Annotated[bool, Option("--by-task", help="Add columns for each task.")] = False,
    spread: Annotated[
        str, Option(metavar="seeds|interval|none", help="What follows each score.")
    ] = "seeds",
    name: flags.DisplayNames = None,
    reported: Annotated[
        Path | None, Option(metavar="FILE.yaml", help="Figures from other papers, to cite.")
    ] = None,
    caption: Annotated[str | None, Option(metavar="TEXT", help="Plain text.")] = None,
    label: Annotated[str, Option(metavar="KEY", help="For LaTeX's references.")] = "tab:results",
    as_json: flags.Json = False,
) -> None:
    """Write a table of methods by datasets, in the order in which you name them."""
    made = procbench_leaderboard.table(
        flags.select(results, method, dataset, task, track, steps, seen, labelled),
        metrics=metrics,
        by_task=by_task,
        spread=spread,
        names=flags.parse_names(name),
        reported=reported,
        caption=caption,
        label=label,
    )
    if out is not None:
        made.save(out)
    if as_json:
        print_json(made.as_dict())
    elif out is not None:
        print_line(f"Wrote {out}")
    else:
        for line in made.markdown().splitlines():
            print_line(line)

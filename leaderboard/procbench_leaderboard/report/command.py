"""`procbench report`."""

from pathlib import Path
from typing import Annotated

import typer

import procbench_leaderboard
from procbench_leaderboard import flags
from procbench_leaderboard.output import print_json, print_line


def report(
    results: Annotated[Path, typer.Argument(help="A folder of results.")] = flags.DEFAULT_RESULTS,
    more: Annotated[list[Path] | None, typer.Argument(help="Further folders.")] = None,
    data: flags.Data = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Where to write. [default: RESULTS/report.html]"),
    ] = None,
    method: flags.Methods = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
    as_json: flags.Json = False,
) -> None:
    """Write one HTML page of timelines, procedures, matchings and curves."""
    folders = [results, *(more or [])]
    selection = flags.select(folders, method, dataset, task, track, steps, seen, labelled)
    written = procbench_leaderboard.write_report(selection, out=out, data=data)
    if as_json:
        print_json(written.as_dict())
    else:
        print_line(f"Wrote {written.file}")

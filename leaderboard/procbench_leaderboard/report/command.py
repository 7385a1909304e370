"""`procbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from procbench import InputError
from procbench_leaderboard import flags
from procbench_leaderboard.output import require_replaceable, write_file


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
) -> None:
    """Write one HTML page of timelines, procedures, matchings and curves."""
    # Imported here, so that --help needn't wait for NumPy and SciPy.
    from procbench_leaderboard.report.page import SIGNATURE, build_report
    from procbench_leaderboard.selection import select

    out = out or results / "report.html"
    if out.suffix.lower() in (".pdf", ".svg", ".png", ".jpg", ".eps", ".tex", ".md", ".csv"):
        raise InputError(
            f"The report is an HTML page, so it can't be {out.name}. End --out with .html, or use"
            " `procbench figure` for a picture and `procbench table` for a table."
        )
    selection = select(
        [results, *(more or [])],
        methods=method,
        datasets=dataset,
        tasks=task,
        track=track,
        steps=steps,
        seen=seen,
        labelled=labelled,
    )
    require_replaceable(out, SIGNATURE)
    write_file(out, build_report(selection, data).encode())
    print(f"Wrote {out}")

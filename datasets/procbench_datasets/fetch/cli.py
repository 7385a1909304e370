"""The `procbench data fetch` command."""

import json
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from procbench import InputError

if TYPE_CHECKING:
    from procbench_datasets.fetch.api import Fetched


def fetch(
    dataset: Annotated[
        str,
        typer.Argument(metavar="DATASET|SUITE", help="A dataset, or a suite such as `standard`."),
    ],
    data: Annotated[
        Path | None,
        typer.Option(help="The folder to put it in. A suite gets a subfolder for each dataset."),
    ] = None,
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--from",
            metavar="FOLDER|URL|FILE",
            help="A copy of the files, or an archive, in place of the official addresses.",
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept the size and terms.")] = False,
    cookies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A Netscape cookies file, for YouTube.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Download a dataset, or the data of a suite. Run it again to resume."""
    from procbench_datasets.fetch.api import fetch_data

    def confirm() -> None:
        if not yes and not _user_agrees():
            raise InputError("Nothing was fetched. To accept without being asked, add --yes.")

    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        outcomes = fetch_data(
            dataset, data, origins=origins or (), cookies=cookies, confirm=confirm
        )
    if as_json:
        print(json.dumps({"datasets": list(map(asdict, outcomes))}, indent=1, default=str))
    if any(outcome.problems for outcome in outcomes):
        _print_problems(outcomes)
        raise typer.Exit(1)


def _user_agrees() -> bool:
    try:
        return typer.confirm("Go on?")
    except typer.Abort:
        return False


def _print_problems(outcomes: Sequence["Fetched"]) -> None:
    sys.stdout.flush()
    for outcome in outcomes:
        if outcome.problems:
            print(f"\nNot fetched of {outcome.dataset}:", file=sys.stderr)
        for problem in outcome.problems:
            print(f"  {problem}", file=sys.stderr)
    print("What has arrived is kept. Run this again to retry the rest.", file=sys.stderr)

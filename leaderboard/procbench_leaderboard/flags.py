"""The arguments that this package's commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import procbench_leaderboard
from procbench import InputError

DEFAULT_RESULTS = Path("results")
# An equals sign inside parentheses belongs to the name, as in "kmeans (dimensions=8)=Small".
_EQUALS = re.compile(r"=(?![^(]*\))")

Folders = Annotated[list[Path] | None, Argument(help="Folders of results. [default: ./results]")]
Methods = Annotated[
    list[str] | None,
    Option(metavar="M,...", help="Only these methods, or single rows as the board names them."),
]
Datasets = Annotated[
    list[str] | None, Option(metavar="D,...", help="Only these datasets, or 'D (FEATURES)'.")
]
Tasks = Annotated[list[str] | None, Option(metavar="T,...", help="Only these tasks.")]
Track = Annotated[str | None, Option(metavar="NAME", help="Only this track.")]
Steps = Annotated[
    str | None, Option(metavar="K,...", help="Only these K, where 'true' is each task's own.")
]
Seen = Annotated[str | None, Option(metavar="N,...", help="Only these numbers of steps seen.")]
Labelled = Annotated[
    str | None, Option(metavar="N,...", help="Only these numbers of labelled videos.")
]
Data = Annotated[Path | None, Option(metavar="PATH", help="The dataset, as for `procbench run`.")]
DisplayNames = Annotated[
    list[str] | None, Option(metavar="NAME=SHOWN", help="Show another name. May be repeated.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def select(
    results: list[Path] | None,
    method: Methods,
    dataset: Datasets,
    task: Tasks,
    track: Track,
    steps: Steps,
    seen: Seen,
    labelled: Labelled,
) -> "procbench_leaderboard.Selection":
    """What the shared filters keep."""
    return procbench_leaderboard.select(
        results or [DEFAULT_RESULTS],
        methods=method,
        datasets=dataset,
        tasks=task,
        track=track,
        steps=steps,
        seen=seen,
        labelled=labelled,
    )


def parse_names(pairs: DisplayNames) -> dict[str, str]:
    """From the values of --name."""
    names = {}
    for pair in pairs or []:
        parts = [part.strip() for part in _EQUALS.split(pair, maxsplit=1)]
        if len(parts) < 2 or not all(parts):
            raise InputError(f"--name takes NAME=SHOWN, such as kmeans=K-means, not {pair!r}.")
        names[parts[0]] = parts[1]
    return names

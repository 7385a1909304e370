"""The arguments that this package's commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DEFAULT_RESULTS = Path("results")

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
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]

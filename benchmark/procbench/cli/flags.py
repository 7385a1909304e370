"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from procbench.errors import InputError

Data = Annotated[
    Path | None,
    Option(metavar="PATH", help="The dataset's folder. Default: $PROCBENCH_DATA/<dataset>."),
]
Tasks = Annotated[str | None, Option(metavar="T,...", help="Only these tasks.")]
DatasetOptions = Annotated[
    list[str] | None, Option("--option", "-o", metavar="NAME=VALUE", help="A dataset option.")
]
Params = Annotated[
    list[str] | None,
    Option("--param", "-p", metavar="NAME=VALUE", help="A method parameter, or METHOD.NAME=VALUE."),
]
Metrics = Annotated[
    str | None, Option(metavar="NAME,...", help="Metrics to add to the protocol's own.")
]
Out = Annotated[Path, Option(metavar="DIR", help="The results folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Dataset = Annotated[str | None, Option(metavar="D", help="Default: demo.")]
Seeds = Annotated[int | None, Option(metavar="N", help="Run seeds 0 to N-1.")]
Folds = Annotated[int | None, Option(metavar="N", help="Test only the first N folds.")]
Normalize = Annotated[
    str | None, Option(metavar="MODE", help="center (default), zscore, unit or none.")
]
Jobs = Annotated[int, Option(metavar="N", help="Local processes.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="For torch methods.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For each unit.")]
Force = Annotated[bool, Option("--force", help="Run finished units and their cached steps again.")]


def require_dataset_for_data(dataset: str | None, data: Path | None) -> None:
    if dataset is None and data is not None:
        raise InputError("Say what --data holds with --dataset, such as --dataset folder.")

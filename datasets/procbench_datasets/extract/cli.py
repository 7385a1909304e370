"""The `procbench data extract` command."""

from pathlib import Path
from typing import Annotated

import typer

import procbench


def extract(
    dataset: Annotated[str, typer.Argument(help="A dataset with video files, such as procel.")],
    data: Annotated[Path | None, typer.Option(help="The dataset's folder.")] = None,
    extractor: Annotated[
        str | None,
        typer.Option(help="A name from `procbench list extractors`, or file.py:Class."),
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option("-p", "--param", help="An extractor parameter: name=value.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option("-o", "--option", help="A dataset option: name=value.")
    ] = None,
    fps: Annotated[float | None, typer.Option(help="Rows a second.")] = None,
    device: Annotated[str, typer.Option(metavar="auto|cpu|cuda")] = "auto",
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Videos at once. Default: one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Share the videos among Dask workers.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write here, and not into the dataset's folder.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Set the features that are there aside, and start anew.")
    ] = False,
) -> None:
    """Turn videos into features and superframes.

    Run it again to resume, or after adding videos: it keeps to the extractor and the rate that
    it began with. A new folder gets the timm extractor, at 2 rows a second.
    """
    from procbench_datasets.extract.folder import extract_folder

    spec = procbench.find(procbench.DatasetSpec, dataset)
    adapter_class = procbench.load_target(spec.target)
    adapter = adapter_class.parse(procbench.parse_pairs(option), kind=f"{spec.name} option")
    if fps is None:
        fps = getattr(adapter, "fps", None)  # Some datasets take the rate as -o fps=N.
    summary = extract_folder(
        procbench.data_folder(spec.name, data),
        out=out.expanduser() if out else None,
        extractor=extractor,
        params=procbench.parse_pairs(param),
        fps=fps,
        device=device,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
    )
    if summary.broken:
        raise typer.Exit(1)

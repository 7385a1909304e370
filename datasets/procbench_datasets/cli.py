"""The `procbench data` commands."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

import procbench
from procbench import DatasetSpec, InputError
from procbench_datasets.export.cli import export
from procbench_datasets.extract.cli import extract
from procbench_datasets.fetch.cli import fetch

app = typer.Typer(rich_markup_mode=None)


@app.command()
def check(
    dataset: Annotated[str, typer.Argument(help="A name from `procbench list datasets`.")],
    data: Annotated[Path | None, typer.Option(help="The dataset's folder.")] = None,
    option: Annotated[
        list[str] | None, typer.Option("-o", "--option", help="A dataset option: name=value.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print a dataset's statistics, and every problem with its files.

    Reads all features. Exits with 2 if there is a problem.
    """
    from procbench_datasets.check.display import print_report
    from procbench_datasets.check.report import build_report

    spec = procbench.find(DatasetSpec, dataset)
    options = procbench.parse_pairs(option)
    try:
        loaded = procbench.load_dataset(spec.name, data, options=options, strict=False)
    except InputError as error:
        if not as_json:
            raise
        loaded = procbench.Dataset((), problems=(str(error),))
    report = build_report(spec.name, loaded, procbench.load_target(spec.target).layout)
    if as_json:
        print(json.dumps(report, indent=1))
    else:
        print_report(report)
    if report["problems"]:
        raise typer.Exit(2)


@app.command()
def sample(
    dataset: Annotated[str, typer.Argument(help="procel, inria or breakfast.")],
    data: Annotated[Path, typer.Option(help="A new or empty folder.")],
) -> None:
    """Write a small synthetic dataset in the real layout.

    Results from it are marked synthetic.
    """
    spec = procbench.find(DatasetSpec, dataset)
    if spec.sample is None:
        with_samples = [other.name for other in procbench.available(DatasetSpec) if other.sample]
        others = ", ".join(with_samples)
        raise InputError(f"There is no sample of {spec.name}. There are samples of {others}.")
    folder = data.expanduser()
    if folder.exists() and not _is_empty_folder(folder):
        raise InputError(
            f"{folder} is not an empty folder. A sample goes into one of its own, so that it "
            "can't replace real data or mix with it."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        procbench.load_target(spec.sample)(folder)
    except OSError as error:
        raise InputError(f"Can't write the sample to {folder}: {error.strerror}.") from None
    data_flags = shlex.join(["--dataset", spec.name, "--data", str(folder)])
    print(f"Wrote a synthetic sample of {spec.name}. Try:")
    print(f"  procbench run --method jointseqfl {data_flags}")


def _is_empty_folder(path: Path) -> bool:
    """Hidden files don't count."""
    return path.is_dir() and not any(path.glob("[!.]*"))


app.command()(fetch)
app.command()(extract)
app.command()(export)

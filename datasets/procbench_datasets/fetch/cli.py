"""The `procbench data fetch` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import procbench
from procbench import InputError, Source


def fetch(
    dataset: Annotated[str, typer.Argument(help="A name from `procbench list datasets`.")],
    data: Annotated[Path | None, typer.Option(help="The folder to put it in.")] = None,
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--from",
            metavar="URL|FILE",
            help="An archive, or a mirror that holds the archives, in place of the official ones.",
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept the size and terms.")] = False,
) -> None:
    """Download and unpack a dataset. Run it again to resume."""
    from procbench_datasets.fetch.archives import choose_archives, fetch_archives

    spec = procbench.find(procbench.DatasetSpec, dataset)
    if spec.fetch is None:
        advice = procbench.load_target(spec.target).obtain
        raise InputError(f"There is nothing to download for {spec.name}.\n{advice}".strip())
    source: Source = procbench.load_target(spec.fetch)
    root = procbench.data_folder(spec.name, data)
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    archives = choose_archives(source, origins or [])
    finish = procbench.load_target(source.finish) if source.finish else None

    print(f"Dataset: {spec.name}\nTerms:   {source.terms}\nInto:    {root}")
    problems = []
    if archives or finish:
        print(f"Size:    {source.size}")
        for archive in archives:
            print(f"From:    {archive.origin}")
        if not yes:
            _confirm()
        problems += fetch_archives(archives, root, source.folder)
        if finish and not problems:
            problems += finish(root)
    if source.manual:
        print(f"\n{source.manual}", flush=True)
    if problems:
        print(f"\nNot fetched ({len(problems)}):", *problems, sep="\n  ", file=sys.stderr)
        print("What has arrived is kept. Run this again to retry the rest.", file=sys.stderr)
        raise typer.Exit(1)


def _confirm() -> None:
    try:
        agreed = typer.confirm("Go on?")
    except typer.Abort:
        agreed = False
    if not agreed:
        raise InputError("Nothing was fetched. To accept without being asked, add --yes.")

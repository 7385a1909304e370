"""`procbench leaderboard`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from procbench_leaderboard import flags
from procbench_leaderboard.output import require_replaceable, write_file


def leaderboard(
    results: flags.Folders = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. [default: the first results folder]"),
    ] = None,
    rank_by: Annotated[
        str | None, typer.Option(metavar="METRIC", help="Rank the tables that have it by this.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit with 1 if a file is stale.")
    ] = False,
    method: flags.Methods = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
) -> None:
    """Write README.md, leaderboard.csv, leaderboard.tex and index.html from result folders."""
    # Imported here, so that --help needn't wait for NumPy and SciPy.
    from procbench_leaderboard.board.files import SIGNATURES, build_board
    from procbench_leaderboard.selection import select

    folders = results or [flags.DEFAULT_RESULTS]
    out = out or folders[0]
    records = select(
        folders,
        methods=method,
        datasets=dataset,
        tasks=task,
        track=track,
        steps=steps,
        seen=seen,
        labelled=labelled,
    ).records
    if check:
        _check_files(out, build_board(records, rank_by))
        return
    for name, signature in SIGNATURES.items():
        require_replaceable(out / name, signature)
    for name, text in build_board(records, rank_by).items():
        write_file(out / name, text.encode())
        print(f"Wrote {out / name}")


def _check_files(folder: Path, texts: Mapping[str, str]) -> None:
    """Exit with 1 unless each named file holds its text."""
    stale = [folder / name for name, text in texts.items() if not _holds(folder / name, text)]
    if not stale:
        print(f"The leaderboard in {folder} matches its records.")
        return
    for path in stale:
        state = "doesn't match the records" if path.exists() else "is missing"
        print(f"{path} {state}.", file=sys.stderr)
    print("Run the same command without --check to bring them up to date.", file=sys.stderr)
    raise typer.Exit(1)


def _holds(path: Path, text: str) -> bool:
    # Git may have changed the line endings on checkout.
    return path.is_file() and path.read_bytes().splitlines() == text.encode().splitlines()

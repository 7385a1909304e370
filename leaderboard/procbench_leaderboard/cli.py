"""`procbench leaderboard` and `procbench report`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import procbench
from procbench import InputError, Record, atomic_write

_RESULTS = Path("results")


def leaderboard(
    results: Annotated[
        list[Path] | None, typer.Argument(help="Folders of results. [default: ./results]")
    ] = None,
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
) -> None:
    """Write README.md, leaderboard.csv, leaderboard.tex and index.html from result folders."""
    from procbench_leaderboard.board.files import MARKS, build

    folders = results or [_RESULTS]
    out = out or folders[0]
    records = _read(folders)
    if not check:
        for name, mark in MARKS.items():
            _require_ours(out / name, mark)
    texts = {out / name: text for name, text in build(records, rank_by).items()}
    if not check:
        for path, text in texts.items():
            _write(path, text)
    elif stale := [path for path, text in texts.items() if not _holds(path, text)]:
        for path in stale:
            state = "doesn't match the records" if path.exists() else "is missing"
            print(f"{path} {state}.", file=sys.stderr)
        print("Run the same command without --check to bring them up to date.", file=sys.stderr)
        raise typer.Exit(1)
    else:
        print(f"The leaderboard in {out} matches its records.")


def report(
    results: Annotated[Path, typer.Argument(help="A folder of results.")] = _RESULTS,
    data: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The dataset, as for `procbench run`.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Where to write. [default: RESULTS/report.html]"),
    ] = None,
) -> None:
    """Write one HTML page of timelines, procedures, matchings and curves."""
    from procbench_leaderboard.report.page import MARK, build

    out = out or results / "report.html"
    records = _read([results])
    _require_ours(out, MARK)
    _write(out, build(records, results, data))


def _read(folders: Sequence[Path]) -> list[Record]:
    records = []
    for folder in folders:
        found = procbench.read_records(folder) if folder.is_dir() else []
        if not found:
            state = "holds no results" if folder.is_dir() else "is not a folder"
            raise InputError(
                f"{folder} {state}. Name the folder that `procbench run --out` wrote, or try:\n"
                "  procbench run --method kmeans --dataset demo"
            )
        records += found
    return records


def _require_ours(path: Path, mark: str) -> None:
    if blocker := next((folder for folder in path.parents if folder.is_file()), None):
        raise InputError(f"Can't write {path}: {blocker} is not a folder. Choose another --out.")
    if path.is_file():
        with path.open("rb") as file:
            if mark.encode() in file.read(300):
                return
    if path.exists():
        raise InputError(
            f"{path} wasn't written by this command, so it stays as it is."
            " Move it, or choose another --out."
        )


def _holds(path: Path, text: str) -> bool:
    # Git may have changed the line endings on checkout.
    return path.is_file() and path.read_bytes().splitlines() == text.encode().splitlines()


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
    print(f"Wrote {path}")

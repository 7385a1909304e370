"""`procbench leaderboard` and `procbench report`."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

import procbench
from procbench import InputError, Record, atomic_write

_RESULTS = Path("results")
_SIGNATURE_WITHIN_BYTES = 300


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
    # Imported here, so that --help needn't wait for NumPy and SciPy.
    from procbench_leaderboard.board.files import SIGNATURES, build_board

    folders = results or [_RESULTS]
    out = out or folders[0]
    records = _read_records(folders)
    if check:
        _check_files(out, build_board(records, rank_by))
        return
    for name, signature in SIGNATURES.items():
        _require_replaceable(out / name, signature)
    for name, text in build_board(records, rank_by).items():
        _write(out / name, text)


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
    from procbench_leaderboard.report.page import SIGNATURE, build_report

    out = out or results / "report.html"
    records = _read_records([results])
    _require_replaceable(out, SIGNATURE)
    _write(out, build_report(records, results, data))


def _read_records(folders: Sequence[Path]) -> list[Record]:
    advice = (
        "Name the folder that `procbench run --out` wrote, or try:\n"
        "  procbench run --method kmeans --dataset demo"
    )
    records = []
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. {advice}")
        found = procbench.read_records(folder)
        if not found:
            raise InputError(f"{folder} holds no results. {advice}")
        records += found
    return records


def _require_replaceable(path: Path, signature: str) -> None:
    """Refuse a path that can't be written, or that holds a file which we didn't generate."""
    for parent in path.parents:
        if parent.is_file():
            raise InputError(f"Can't write {path}: {parent} is not a folder. Choose another --out.")
    if path.exists() and not _has_signature(path, signature):
        raise InputError(
            f"{path} wasn't written by this command, so it stays as it is."
            " Move it, or choose another --out."
        )


def _has_signature(path: Path, signature: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return signature.encode() in file.read(_SIGNATURE_WITHIN_BYTES)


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


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
    print(f"Wrote {path}")

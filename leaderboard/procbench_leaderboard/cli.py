"""`procbench leaderboard`."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import procbench_leaderboard
from procbench_leaderboard import flags
from procbench_leaderboard.output import print_json, print_line
from procbench_leaderboard.text import counted

if TYPE_CHECKING:
    from procbench_leaderboard import Board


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
    verify: Annotated[
        bool, typer.Option("--verify", help="Also score saved predictions against the data again.")
    ] = False,
    data: Annotated[
        Path | None, typer.Option(metavar="PATH", help="For --verify: a dataset, or several.")
    ] = None,
    method: flags.Methods = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
    as_json: flags.Json = False,
) -> None:
    """Check result folders, and write their leaderboard as Markdown, HTML, CSV and LaTeX."""
    # Reading records makes millions of short lists, which start needless searches for cycles.
    gc.set_threshold(10_000)
    board = procbench_leaderboard.write_leaderboard(
        results or [flags.DEFAULT_RESULTS],
        out=out,
        rank_by=rank_by,
        check=check,
        verify=verify,
        data=data,
        filters={
            "methods": method,
            "datasets": dataset,
            "tasks": task,
            "track": track,
            "steps": steps,
            "seen": seen,
            "labelled": labelled,
        },
    )
    if as_json:
        print_json(board.as_dict())
    else:
        if verify:
            _print_rescored(board)
        _print_files(board, check)
    if board.stale:
        raise typer.Exit(1)


def _print_rescored(board: "Board") -> None:
    print(f"Rescored {board.rescored:,} of {counted(board.checked, 'record')} against the data.")
    for reason, count in board.not_rescored.items():
        print_line(f"Not rescored: {count:,}. {reason}")


def _print_files(board: "Board", check: bool) -> None:
    if not check:
        for path in board.files:
            print_line(f"Wrote {path}")
    elif not board.stale:
        print_line(f"The leaderboard in {board.folder} matches its records.")
    else:
        for path, reason in board.stale.items():
            print(f"{path} {reason}.", file=sys.stderr)
        print("Run the same command without --check to bring them up to date.", file=sys.stderr)

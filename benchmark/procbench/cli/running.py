"""What the commands that run units share: where the units run, the progress bar, and stopping."""

import logging
import signal
import sys
import time
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import typer

from procbench.cli.output import quiet_stdout
from procbench.execution.runner import Execution, Progress

log = logging.getLogger("procbench")


def with_debug(how: Execution, context: typer.Context) -> Execution:
    """`--debug` runs units in this process, unless a timeout or a cluster needs others."""
    debug = context.find_root().params["debug"]
    if not debug or how.timeout is not None or how.scheduler is not None:
        return how
    if how.jobs > 1:
        log.warning("--debug runs one unit at a time, whatever --jobs says.")
    return replace(how, in_process=True)


@contextmanager
def showing_progress(how: Execution, out: Path) -> Iterator[Progress | None]:
    # A bar would overwrite the debugger's prompt.
    bar = nullcontext() if how.in_process else _progress_bar()
    with quiet_stdout(), _report_stop(out), bar as progress:
        yield progress


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    from rich import progress as columns
    from rich.console import Console

    console = Console(stderr=True)
    bar = columns.Progress(
        columns.BarColumn(),
        columns.MofNCompleteColumn(),
        columns.TimeElapsedColumn(),
        columns.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    line = bar.add_task("reading the data", total=None)
    logged = time.monotonic()

    def show(done: int, total: int, doing: str) -> None:
        nonlocal logged
        bar.update(line, completed=done, total=total, description=doing)
        # A log file gets a line now and then instead of the bar.
        if bar.disable and time.monotonic() > logged + 30:
            logged = time.monotonic()
            print(f"{done}/{total} units", file=sys.stderr)

    with bar:
        yield show


@contextmanager
def _report_stop(out: Path) -> Iterator[None]:
    """End the command with one line when the user stops it."""
    # A batch system's request to stop is handled like Ctrl-C.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except (KeyboardInterrupt, BdbQuit):
        print(f"Stopped. The same command goes on from what is saved in {out}.", file=sys.stderr)
        raise typer.Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, handler)

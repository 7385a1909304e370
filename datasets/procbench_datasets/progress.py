"""A progress bar for long work, which shows only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress


@contextmanager
def progress_bar(title: str, total: float | None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work done."""
    with _progress() as progress:
        bar = progress.add_task(escape(title), total=total)
        yield partial(progress.advance, bar)


@contextmanager
def download_bar(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with the bytes so far, and with their total once it is known."""
    with _progress() as progress:
        bar = progress.add_task(escape(title), total=None)
        yield lambda received, total: progress.update(bar, completed=received, total=total)


def _progress() -> Progress:
    return Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())

"""Sets up standard output once, for every command."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

STDOUT, STDERR = 1, 2


def escape_unprintable() -> None:
    """Show a character that the terminal's encoding lacks as an escape, as standard error does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def reserved_stdout() -> Iterator[None]:
    """From now on, only what the block prints through `sys.stdout` reaches standard output.

    Subprocesses and native code write to the descriptor, which then leads to standard error. It is
    never put back, as they may flush their buffers as late as the exit.
    """
    descriptor = os.dup(STDOUT)
    os.dup2(STDERR, STDOUT)
    with (
        os.fdopen(descriptor, "w", buffering=1, encoding="utf-8") as output,
        redirect_stdout(output),
    ):
        yield

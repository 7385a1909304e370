"""Keeps a process that a plugin's code forks from going on as a second copy of the run."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn


@contextmanager
def end_forked_children() -> Iterator[None]:
    """A process forked inside the block exits when it leaves it, as at the end of a script."""
    parent = os.getpid()
    try:
        yield
    except BaseException as error:
        if os.getpid() == parent:
            raise
        _exit(_report(error))
    if os.getpid() != parent:
        _exit(0)


def _report(error: BaseException) -> int:
    """Print what Python prints when an error ends a script, and return its exit status."""
    if not isinstance(error, SystemExit):
        traceback.print_exception(error)
        return 1
    if error.code is None:
        return 0
    if isinstance(error.code, int):
        return error.code
    print(error.code, file=sys.stderr)
    return 1


def _exit(status: int) -> NoReturn:
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.flush()
    # Not sys.exit: the clean-up on the way out, such as of temporary files, is the parent's.
    os._exit(status)

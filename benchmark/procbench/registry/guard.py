"""What surrounds a plugin's code while it is imported, or loads data."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from procbench.contracts.forks import end_forked_children


@contextmanager
def plugin_code() -> Iterator[None]:
    """What it prints goes to standard error, as standard output may be for JSON."""
    with redirect_stdout(sys.stderr), end_forked_children():
        yield

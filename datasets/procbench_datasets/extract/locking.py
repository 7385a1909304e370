"""Lets one command at a time extract into a folder, as each rewrites the whole manifest."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

log = logging.getLogger("procbench")

LOCK_FILE = ".extraction.lock"


@contextmanager
def sole_writer(root: Path) -> Iterator[None]:
    """Wait until no other command extracts into `root`, and keep others out."""
    if root.exists() and not os.access(root, os.W_OK):
        yield  # It may have nothing left to extract.
        return
    lock = FileLock(root / LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Another command is extracting into %s; waiting for it to end.", root)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()

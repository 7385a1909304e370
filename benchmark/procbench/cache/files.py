"""Writing files so that a crash or a full disk never leaves half of one."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once the `with` block has finished.

    Args:
        path: The file to write. Missing folders are made.

    Yields:
        A binary file. If the block raises, `path` stays as it was.

    Example:
        >>> with procbench.atomic_write(Path("notes/a.txt")) as file:
        ...     written = file.write(b"whole")
        >>> Path("notes/a.txt").read_text()
        'whole'
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def safe_name(text: str) -> str:
    """A file name that any system accepts, and that differs for different texts."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", text.lower())[:60]
    return plain if plain == text else f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"

"""Keeps a machine's absolute paths out of records, which are made to be shared."""

import re
from pathlib import Path
from typing import Any

from procbench.cache.digest import digest
from procbench.errors import require_utf8

_FOLDERS = re.compile(r"""(?<![^\s'"(=\[])(?:/|[A-Za-z]:\\)(?:[^\s/\\'"]+[/\\])+""")


def scrub_text(text: str) -> str:
    return escape_undecodable(_FOLDERS.sub(".../", text))


def escape_undecodable(text: str) -> str:
    """Write out the bytes of a file's name that aren't UTF-8, which JSON can't hold."""
    return text.encode(errors="backslashreplace").decode()


def scrub_values(value: Any) -> Any:
    """Parameters or options in which a path is relative, or else its last part and a hash."""
    if isinstance(value, dict):
        return {name: scrub_values(item) for name, item in value.items()}
    if isinstance(value, list):
        return [scrub_values(item) for item in value]
    if isinstance(value, str):
        value = _scrub_path(value)
        require_utf8("The value", value)
    return value


def _scrub_path(text: str) -> str:
    path = Path(text)
    if not path.is_absolute() or not path.name:
        return text
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd()).as_posix()
    return f"...{digest(text)[:6]}/{path.name}"

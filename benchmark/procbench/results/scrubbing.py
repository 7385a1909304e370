"""Keeps a machine's absolute paths out of records, which are made to be shared."""

import re
from pathlib import Path
from typing import Any

from procbench.cache.digest import digest

_FOLDERS = re.compile(r"""(?<![^\s'"(=\[])(?:/|[A-Za-z]:\\)(?:[^\s/\\'"]+[/\\])+""")


def scrub_text(text: str) -> str:
    return _FOLDERS.sub(".../", text)


def scrub_values(value: Any) -> Any:
    """Parameters or options in which a path is relative, or else its last part and a hash."""
    if isinstance(value, dict):
        return {name: scrub_values(item) for name, item in value.items()}
    if isinstance(value, list):
        return [scrub_values(item) for item in value]
    if isinstance(value, str) and Path(value).is_absolute() and Path(value).name:
        if Path(value).is_relative_to(Path.cwd()):
            return Path(value).relative_to(Path.cwd()).as_posix()
        return f"...{digest(value)[:6]}/{Path(value).name}"
    return value

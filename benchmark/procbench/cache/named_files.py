"""A hash of the files and folders that parameters or arguments name, such as a checkpoint."""

import dataclasses
import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from procbench.cache.digest import digest, file_stamp
from procbench.cache.store import remember
from procbench.contracts.data import Video

# Smaller files are hashed sooner than their stored hash is read.
_LARGE_BYTES = 1_000_000


def named_paths(value: Any) -> Iterator[Path]:
    """Every `Path` in a value, also inside lists, dictionaries and models."""
    if isinstance(value, Video):  # It is known by its features, wherever they came from.
        return
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel):
        yield from named_paths([dict(value), value.__pydantic_private__])
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from named_paths([getattr(value, field.name) for field in dataclasses.fields(value)])
    elif isinstance(value, Mapping):
        yield from named_paths(list(value.items()))
    elif isinstance(value, set | frozenset):
        yield from named_paths(sorted(value, key=str))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from named_paths(item)


def named_files_digest(value: Any) -> str | None:
    """A hash of all that is in the files and folders that a value names. None if it names none."""
    paths = [path.expanduser() for path in named_paths(value)]
    if not any(path.exists() for path in paths):
        return None
    return digest([_folder_hashes(path) if path.is_dir() else _file_hash(path) for path in paths])


def _folder_hashes(top: Path) -> dict[str, str | None]:
    hashes = {}
    visited = set()
    for name, subfolders, files in os.walk(top, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited:  # A link may lead back to a folder above it.
            subfolders.clear()
            continue
        visited.add(folder.resolve())
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for file in files:
            hashes[(folder / file).relative_to(top).as_posix()] = _file_hash(folder / file)
    return hashes


def _file_hash(path: Path) -> str | None:
    """None for what the method can't read either."""
    try:
        if not path.is_file():
            return None
        if path.stat().st_size < _LARGE_BYTES:
            return _read_and_hash(path)
        key = digest("file hash", file_stamp(path))
        return str(remember(key, lambda: {"hash": np.array(_read_and_hash(path))})["hash"])
    except OSError:
        return None


def _read_and_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

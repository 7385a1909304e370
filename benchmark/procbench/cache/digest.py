"""Digests of values, the same on every machine."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from procbench.contracts.data import Video


def digest(*values: Any) -> str:
    """A short hash of the content of arrays, videos, generators, models and plain values."""
    hasher = hashlib.sha256()
    for piece in _pieces(values):
        hasher.update(piece)
    return hasher.hexdigest()[:16]


def _pieces(value: Any) -> Iterator[Any]:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | bytes | int | float):
        yield f"{value!r},".encode()
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype.str}{value.shape}".encode()
        yield np.ascontiguousarray(value).data
    elif isinstance(value, Path):  # Its name alone. `named_files_digest` covers its content.
        yield from _pieces(("path", str(value)))
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}:".encode()
        for item in value:
            yield from _pieces(item)
    elif isinstance(value, Mapping):
        yield from _pieces(sorted(value.items()))
    elif isinstance(value, Video):
        timing = value.fps, value.bounds, value.narration
        yield from _pieces((value.name, value.group, timing, _features_or_digest(value)))
    elif isinstance(value, np.random.Generator):
        yield from _pieces(value.bit_generator.state)
    elif isinstance(value, BaseModel):
        yield from _pieces(dict(value))
    elif dataclasses.is_dataclass(value):
        yield from _pieces({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    else:
        raise TypeError(f"A {type(value).__name__} can't be part of a cache key.")


def _features_or_digest(video: Video) -> Any:
    # A subclass may give other features than its reader does.
    if video.digest and type(video).features is Video.features:
        return video.digest
    return video.features() if video.read else None


def file_stamp(path: Path) -> tuple[str, int, int, int]:
    """Tells a file from any other, and from itself before a change."""
    return str(path.resolve()), *change_stamp(path)


def change_stamp(path: Path) -> tuple[int, int, int]:
    """Changes whenever the file does, without reading it."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns

"""Notes the files that cached steps are given, since whatever calls a step depends on them too.

A caller's key is made before it runs, and covers only the files that its own parameters or
arguments name. If a step is given any other, the caller's result must not be reused.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from procbench.cache.imports import UNKNOWN
from procbench.contracts.arrays import Floats
from procbench.contracts.data import Video

log = logging.getLogger("procbench")

# Shared by all threads, since a method or a step may call its steps from a pool.
_watchers: dict[object, list[Path]] = {}
_is_reading_features = ContextVar("is_reading_features", default=False)

# A method that keeps what it has loaded calls the step only in its first unit of a process.
_not_named_by_method: dict[tuple[str, str | None], set[Path]] = defaultdict(set)


@contextmanager
def watching_steps() -> Iterator[list[Path]]:
    """A list that gets each path among the arguments of the cached steps in the block."""
    key = object()
    _watchers[key] = []
    try:
        yield _watchers[key]
    finally:
        del _watchers[key]


def note_step(given: Iterable[Path]) -> None:
    if _is_reading_features.get():
        return
    # Absolute now, as the method may change the working folder.
    paths = [_absolute(path) for path in given]
    for watcher in list(_watchers.values()):
        watcher.extend(paths)


def with_unwatched_reader(video: Video) -> Video:
    """A dataset's reader may call cached steps too, but every key covers the features."""
    if video.read is None:
        return video
    # A plain string, since the digest that a video holds is void with another reader.
    digest = None if video.digest is None else str(video.digest)
    return replace(video, read=partial(_read_unwatched, video.read), digest=digest)


def paths_not_named(paths: Iterable[Path], named: Iterable[Path]) -> list[Path]:
    """Those that are neither among `named`, nor inside one of them."""
    covered = [_absolute(path) for path in named]
    covered += [Path(os.path.realpath(path)) for path in covered]
    return [path for path in paths if not any(map(path.is_relative_to, covered))]


def unknown_files(
    paths: Iterable[Path], named: Iterable[Path], method: str, source: str | None
) -> dict[str, str]:
    """An entry for a record's `imports` that bars its reuse, unless `named` covers every path."""
    earlier = _not_named_by_method[method, source]
    others = paths_not_named([*paths, *sorted(earlier)], named)
    if not others:
        return {}
    earlier.update(others)
    _warn_not_reused(method, others[0])
    return {"files of cached steps": UNKNOWN}


def _read_unwatched(read: Callable[[], Floats]) -> Floats:
    token = _is_reading_features.set(True)
    try:
        return read()
    finally:
        _is_reading_features.reset(token)


def _absolute(path: Path) -> Path:
    """Unlike `resolve`, it leaves a link inside a named folder in that folder."""
    return Path(os.path.abspath(path.expanduser()))  # noqa: PTH100


@cache
def _warn_not_reused(method: str, path: Path) -> None:
    log.warning(
        "%s gives %s to a cached step, but has no Path parameter that names it. "
        "Add one, or its units run again every time.",
        method,
        path,
    )

"""Notes the files that cached steps are given, since whatever calls a step depends on them too.

A caller's key is made before it runs, and covers only the files that its own parameters or
arguments name. If a step is given any other, the caller's result must not be reused.
"""

import logging
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from procbench.cache.imports import UNKNOWN
from procbench.contracts.arrays import Floats
from procbench.contracts.data import Video

log = logging.getLogger("procbench")


@dataclass(eq=False)
class _Watcher:
    thread: int | None
    paths: list[Path] = field(default_factory=list)


_watchers: list[_Watcher] = []
_is_reading_features = ContextVar("is_reading_features", default=False)
_not_named_by_method: dict[tuple[object, ...], set[Path]] = defaultdict(set)


@contextmanager
def watching_steps(*, only_this_thread: bool = False) -> Iterator[list[Path]]:
    """A list that gets each path among the arguments of the cached steps in the block."""
    watcher = _Watcher(threading.get_ident() if only_this_thread else None)
    _watchers.append(watcher)
    try:
        yield watcher.paths
    finally:
        _watchers.remove(watcher)


def note_step(given: Iterable[Path]) -> None:
    if _is_reading_features.get():
        return
    # Absolute now, as the method may change the working folder.
    paths = [_absolute(path) for path in given]
    for watcher in _watchers.copy():
        if watcher.thread in (None, threading.get_ident()):
            watcher.paths.extend(paths)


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


def bar_reuse_if_not_named(
    paths: Iterable[Path], named: Sequence[Path], method: str, source: str | None
) -> dict[str, str]:
    """Warn, and give an entry for a record's `imports`, unless `named` covers every path.

    Such paths are remembered for the method's later units in this process, since a method that
    keeps what it has loaded calls the step only in its first.
    """
    earlier = _not_named_by_method[method, source, *named]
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

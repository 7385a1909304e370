"""Notes the files that cached steps are given, since whatever calls a step depends on them too.

A caller's key is made before it runs, and covers only the files that its own parameters or
arguments name. If a step is given any other, the caller's result must not be reused.
"""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from procbench.cache.imports import UNKNOWN

log = logging.getLogger("procbench")


@dataclass(eq=False)
class _Watcher:
    thread: int | None
    paths: list[Path] = field(default_factory=list)


_watchers: list[_Watcher] = []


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
    # Absolute now, as the method may change the working folder.
    paths = [_absolute(path) for path in given]
    for watcher in _watchers.copy():
        if watcher.thread in (None, threading.get_ident()):
            watcher.paths.extend(paths)


def paths_not_named(paths: Iterable[Path], named: Iterable[Path]) -> list[Path]:
    """Those that are neither among `named`, nor inside one of them."""
    covered = [_absolute(path) for path in named]
    covered += [Path(os.path.realpath(path)) for path in covered]
    return [path for path in paths if not any(map(path.is_relative_to, covered))]


def unknown_files(paths: Iterable[Path], named: Iterable[Path], method: str) -> dict[str, str]:
    """An entry for a record's `imports` that bars its reuse, unless `named` covers every path."""
    others = paths_not_named(paths, named)
    if not others:
        return {}
    _warn_not_reused(method, others[0])
    return {"files of cached steps": UNKNOWN}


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

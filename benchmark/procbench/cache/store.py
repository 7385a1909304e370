"""One content-keyed store for costly steps that several units share. Deleting it is safe."""

import json
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from procbench.cache.code import Code
from procbench.cache.digest import digest
from procbench.cache.files import atomic_write
from procbench.cache.generators import DrawDetector
from procbench.cache.imports import running
from procbench.cache.stopwatch import Costs, stopwatch

Arrays = dict[str, NDArray[Any]]

_FORMAT_VERSION = 5
_NOTES = "__notes__"
_NO_CODE = Code()

# A call that seeds a generator itself leaves it unchanged when it is repeated at once.
_keys_that_draw: set[str] = set()

log = logging.getLogger("procbench")


def cache_folder() -> Path:
    """Where costly steps are kept between runs. Deleting it is always safe.

    Returns:
        `$PROCBENCH_CACHE`, or else procbench's part of the user's cache folder. It may not exist.

    Example:
        >>> import procbench
        >>> downloads = procbench.cache_folder() / "my-plugin"
        >>> downloads.name
        'my-plugin'
    """
    return Path(os.environ.get("PROCBENCH_CACHE") or user_cache_path("procbench"))


@cache
def library_versions() -> dict[str, str]:
    """The versions that can change a result."""
    names = ("procbench-suite", "numpy", "scipy", "scikit-learn", "hmmlearn", "numba", "torch")
    return {name: version(name) for name in names}


def remember(
    key: str,
    compute: Callable[[], Mapping[str, NDArray[Any]]],
    code: Code = _NO_CODE,
    force_id: str | None = None,
    may_keep: Callable[[], bool] = lambda: True,
) -> Arrays:
    """The arrays stored under a key. They are computed if absent, or if `code`'s imports differ.

    With a `force_id`, they are also computed unless they were stored with the same one.
    `may_keep` is asked once they are computed, and tells whether the key covers what they need.
    """
    path = cache_folder() / "arrays" / f"{digest(_FORMAT_VERSION, library_versions(), key)}.npz"
    with stopwatch(keep_running=True) as watch:
        before = watch.seconds
        entry = _read(path)
        if entry is not None and _may_reuse(entry, code, force_id):
            code.adopt(entry.imports)
            watch.charge_reused(entry.costs, reading_seconds=watch.seconds - before)
            return entry.arrays

        draws = DrawDetector()
        with watch.computing(key) as costs, running(code.file):
            arrays = {name: np.asarray(array) for name, array in compute().items()}
    if draws.has_drawn():
        _keys_that_draw.add(key)
    if key not in _keys_that_draw and may_keep():
        _write(path, _Entry(arrays, costs, code.other_imports(), force_id))
    return arrays


@dataclass(frozen=True)
class _Entry:
    arrays: Arrays
    costs: Costs
    """What it took to compute."""
    imports: dict[str, str]
    force_id: str | None


def _may_reuse(entry: _Entry, code: Code, force_id: str | None) -> bool:
    if force_id is not None and entry.force_id != force_id:
        return False
    return code.still_has(entry.imports)


def _read(path: Path) -> _Entry | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        notes = json.loads(str(arrays.pop(_NOTES)))
        return _Entry(arrays, **notes)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except Exception as error:  # A damaged archive fails in many ways, all with the same remedy.
        log.warning("The cache file %s is damaged (%s); computing it again.", path, error)
        return None


def _write(path: Path, entry: _Entry) -> None:
    notes = {"costs": entry.costs, "imports": entry.imports, "force_id": entry.force_id}
    contents: dict[str, Any] = {**entry.arrays, _NOTES: json.dumps(notes)}
    try:
        with atomic_write(path) as file:
            np.savez(file, allow_pickle=False, **contents)
    except OSError as error:
        _warn_unwritable(path.parent, error.strerror)


@cache
def _warn_unwritable(folder: Path, cause: str | None) -> None:
    log.warning("Can't write to the cache in %s (%s); going on without it.", folder, cause)

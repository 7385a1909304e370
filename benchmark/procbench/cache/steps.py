"""One content-keyed store for costly steps that several units share. Deleting it is safe."""

import copy
import inspect
import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from procbench.cache.code import source_digest
from procbench.cache.digest import digest
from procbench.cache.files import atomic_write

Arguments = ParamSpec("Arguments")
Arrays = dict[str, NDArray[Any]]

_FORMAT_VERSION = 1
_SECONDS = "__seconds__"

log = logging.getLogger("procbench")


@dataclass
class Stopwatch:
    """Time as it would have been with an empty cache."""

    started: float = field(default_factory=time.perf_counter)
    saved: float = 0.0
    charged: set[str] = field(default_factory=set)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started + self.saved


_stopwatch: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    token = _stopwatch.set(watch := Stopwatch())
    try:
        yield watch
    finally:
        _stopwatch.reset(token)


def cache_folder() -> Path:
    return Path(os.environ.get("PROCBENCH_CACHE") or user_cache_path("procbench"))


@cache
def library_versions() -> dict[str, str]:
    """The versions that can change a result."""
    names = ("procbench-suite", "numpy", "scipy", "scikit-learn", "hmmlearn", "numba", "torch")
    return {name: version(name) for name in names}


def cached(
    function: Callable[Arguments, Mapping[str, NDArray[Any]]],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Arrays:
    """Call a function that returns named arrays, or reuse what the same call returned before.

    The key is the function's source and the content of its arguments: arrays, videos, generators,
    options, dataclasses and plain values. A parameter named `report` is no part of it, so that
    progress can be shown; it must not affect the result. A generator is left as it was. What no key
    could cover, such as a lambda or a function as an argument, is computed every time.
    """
    call = inspect.signature(function).bind(*args, **kwargs)
    call.apply_defaults()
    for name, value in call.arguments.items():
        # A copy, so that the caller's later draws don't depend on whether the cache was hit.
        if isinstance(value, np.random.Generator):
            call.arguments[name] = copy.deepcopy(value)
    compute = partial(function, *call.args, **call.kwargs)
    keyed = {name: value for name, value in call.arguments.items() if name != "report"}
    plain = inspect.isfunction(function) and "<" not in function.__qualname__
    source = source_digest(function) if plain and not any(map(callable, keyed.values())) else None
    return dict(compute()) if source is None else remember(digest(source, keyed), compute)


def remember(key: str, compute: Callable[[], Mapping[str, NDArray[Any]]]) -> Arrays:
    path = cache_folder() / "arrays" / f"{digest(_FORMAT_VERSION, library_versions(), key)}.npz"
    watch = _stopwatch.get() or Stopwatch()
    before = watch.seconds
    if (arrays := _read(path)) is not None:
        original = float(arrays.pop(_SECONDS))
        if key not in watch.charged:
            watch.saved += original - (watch.seconds - before)
    else:
        arrays = {name: np.asarray(array) for name, array in compute().items()}
        _write(path, {**arrays, _SECONDS: np.array(watch.seconds - before)})
    watch.charged.add(key)
    return arrays


def _read(path: Path) -> Arrays | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            return {_SECONDS: archive[_SECONDS], **archive}
    except (FileNotFoundError, NotADirectoryError):
        return None
    except Exception as error:  # A damaged archive fails in many ways, all with the same remedy.
        log.warning("The cache file %s is damaged (%s); computing it again.", path, error)
        return None


def _write(path: Path, arrays: dict[str, Any]) -> None:
    try:
        with atomic_write(path) as file:
            np.savez(file, allow_pickle=False, **arrays)
    except OSError as error:
        _warn_unwritable(path.parent, error.strerror)


@cache
def _warn_unwritable(folder: Path, cause: str | None) -> None:
    log.warning("Can't write to the cache in %s (%s); going on without it.", folder, cause)

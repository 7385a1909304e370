"""One content-keyed store for costly steps that several units share. Deleting it is safe."""

import copy
import inspect
import json
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from procbench.cache.code import Code, code_of
from procbench.cache.digest import digest
from procbench.cache.files import atomic_write
from procbench.cache.generators import DrawDetector
from procbench.cache.imports import running
from procbench.cache.state import state_of
from procbench.cache.stopwatch import Costs, stopwatch

Arguments = ParamSpec("Arguments")
Arrays = dict[str, NDArray[Any]]

_FORMAT_VERSION = 3
_COSTS = "__costs__"
_IMPORTS = "__imports__"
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


def cached(
    function: Callable[Arguments, Mapping[str, NDArray[Any]]],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Arrays:
    """Call a function that returns named arrays, or reuse what the same call returned before.

    The key is the content of the arguments, the global settings that the function reads, and its
    source with all of your own modules that it imports. What no key could cover is computed every
    time: a lambda or nested function, a function among the arguments, and a call that draws from a
    global random generator.

    Args:
        function: A function at the top of a module, which returns a dictionary of arrays.
        *args: Its arguments: arrays, videos, generators, options, dataclasses and plain values.
            A generator is left as it was.
        **kwargs: The same by name. A parameter named `report` is no part of the key, so that
            progress can be shown. It must not affect the result.

    Returns:
        The function's arrays, by name.

    Example:
        >>> import numpy as np
        >>> import procbench
        >>> def column_means(features):
        ...     return {"means": features.mean(axis=0)}
        >>> procbench.cached(column_means, np.array([[1.0, 2.0], [3.0, 6.0]]))["means"]
        array([2., 4.])
    """
    call = inspect.signature(function).bind(*args, **kwargs)
    call.apply_defaults()
    for name, value in call.arguments.items():
        # A copy, so that the caller's later draws don't depend on whether the cache was hit.
        if isinstance(value, np.random.Generator):
            call.arguments[name] = copy.deepcopy(value)
    compute = partial(function, *call.args, **call.kwargs)
    keyed = {name: value for name, value in call.arguments.items() if name != "report"}
    if not _is_plain_function(function) or any(map(callable, keyed.values())):
        return dict(compute())
    # An argument's class is code that runs too.
    code = code_of(function, *map(type, keyed.values()))
    # The source doesn't show a global setting that a script, or the method itself, has changed.
    state = state_of(function).digest
    if code.source is None or state is None:
        return dict(compute())
    return remember(digest(code.source, state, keyed), compute, code)


def _is_plain_function(function: Any) -> bool:
    return inspect.isfunction(function) and "<" not in function.__qualname__


def remember(
    key: str, compute: Callable[[], Mapping[str, NDArray[Any]]], code: Code = _NO_CODE
) -> Arrays:
    """The arrays stored under a key. They are computed if absent, or if `code`'s imports differ."""
    path = cache_folder() / "arrays" / f"{digest(_FORMAT_VERSION, library_versions(), key)}.npz"
    with stopwatch(keep_running=True) as watch:
        before = watch.seconds
        entry = _read(path)
        if entry is not None and code.still_has(entry.imports):
            code.adopt(entry.imports)
            watch.charge_reused(entry.costs, reading_seconds=watch.seconds - before)
            return entry.arrays

        draws = DrawDetector()
        with watch.computing(key) as costs, running(code.file):
            arrays = {name: np.asarray(array) for name, array in compute().items()}
    if draws.has_drawn():
        _keys_that_draw.add(key)
    if key not in _keys_that_draw:
        _write(path, _Entry(arrays, costs, code.other_imports()))
    return arrays


@dataclass(frozen=True)
class _Entry:
    arrays: Arrays
    costs: Costs
    """What it took to compute."""
    imports: dict[str, str]


def _read(path: Path) -> _Entry | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        costs, imports = arrays.pop(_COSTS), arrays.pop(_IMPORTS)
        return _Entry(arrays, json.loads(str(costs)), json.loads(str(imports)))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except Exception as error:  # A damaged archive fails in many ways, all with the same remedy.
        log.warning("The cache file %s is damaged (%s); computing it again.", path, error)
        return None


def _write(path: Path, entry: _Entry) -> None:
    notes: dict[str, Any] = {_COSTS: json.dumps(entry.costs), _IMPORTS: json.dumps(entry.imports)}
    try:
        with atomic_write(path) as file:
            np.savez(file, allow_pickle=False, **entry.arrays, **notes)
    except OSError as error:
        _warn_unwritable(path.parent, error.strerror)


@cache
def _warn_unwritable(folder: Path, cause: str | None) -> None:
    log.warning("Can't write to the cache in %s (%s); going on without it.", folder, cause)

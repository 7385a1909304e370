"""`cached`: what makes two calls of a costly step the same."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import NDArray

from procbench.cache.code import code_of
from procbench.cache.digest import digest
from procbench.cache.named_files import named_files_digest, named_paths
from procbench.cache.state import state_of
from procbench.cache.step_files import note_step, paths_not_named, watching_steps
from procbench.cache.store import Arrays, remember

Arguments = ParamSpec("Arguments")

_force_id: str | None = None


@contextmanager
def forcing(force_id: str | None) -> Iterator[None]:
    """Let `cached` reuse only what was computed under this id. None changes nothing."""
    global _force_id
    outer = _force_id
    _force_id = force_id or outer
    try:
        yield
    finally:
        _force_id = outer


def cached(
    function: Callable[Arguments, Mapping[str, NDArray[Any]]],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Arrays:
    """Call a function that returns named arrays, or reuse what the same call returned before.

    The key is the content of the arguments, the global settings that the function reads, and its
    source with all of your own modules that it imports. What no key could cover is computed every
    time: a lambda or nested function, a function among the arguments, and a call that draws from a
    global random generator. A run with `force` reuses no step of an earlier run.

    Args:
        function: A function at the top of a module, which returns a dictionary of arrays.
        *args: Its arguments: arrays, videos, generators, options, dataclasses and plain values.
            A generator is left as it was. Give a file or folder as a `Path`, whose content is
            part of the key: that of a `str` is not. The method's units are reused only if one of
            its `Path` parameters names it too.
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
    paths = list(named_paths(keyed))
    note_step(paths)
    # An argument's class is code that runs too.
    code = code_of(function, *map(type, keyed.values()))
    # The source doesn't show a global setting that a script, or the method itself, has changed.
    state = state_of(function).digest
    if code.source is None or state is None:
        return dict(compute())
    # The key covers what a video's own reader gives, and so the files of that reader's steps.
    with watching_steps(only_this_thread=True) as reader_paths:
        key = digest(code.source, state, keyed, named_files_digest(paths))
    covered = [*paths, *reader_paths]
    # A step in another thread may be running beside this one, and not inside it.
    with watching_steps(only_this_thread=True) as inner_paths:
        return remember(
            key,
            compute,
            code,
            _force_id,
            may_keep=lambda: not paths_not_named(inner_paths, covered),
        )


def _is_plain_function(function: Any) -> bool:
    return inspect.isfunction(function) and "<" not in function.__qualname__

"""Compiles the loops that numpy can't express."""

# mypy: allow-untyped-calls

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """`numba.njit`, with the machine code kept between runs wherever that is possible.

    numba keeps it beside the source, or in the user's cache folder if that is read-only. It notices
    changes only in a kernel's own file, so kernels that call each other belong in one file.
    """
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy")
    if compiled is not function:  # NUMBA_DISABLE_JIT leaves the function as it is.
        with suppress(RuntimeError):  # No folder is writable, so every process compiles.
            compiled._cache = _OptionalCache(function)
    return cast(Function, compiled)


class _OptionalCache(caching.FunctionCache):
    """What `cache=True` installs, except that a damaged file or a full disk stops nothing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling fails in many ways, all with the same remedy.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)

"""Compiles the loops that numpy can't express."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """`numba.njit`, with the machine code kept between runs wherever that is possible.

    numba keeps it in NUMBA_CACHE_DIR if that is set, or else beside the source, or in the user's
    cache folder if the install is read-only. It notices changes only in a kernel's own file, so
    kernels that call each other belong in one file.
    """
    try:
        compiled = numba.njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # No folder is writable, so every process compiles.
        compiled = numba.njit(function, nogil=True, error_model="numpy")
    return cast(Function, compiled)

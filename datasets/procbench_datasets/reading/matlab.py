"""MATLAB files, with errors that name the file and say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from procbench import InputError
from procbench_datasets.reading.matlab_limits import check_matlab_limits

_MAX_WEB_PAGE_BYTES = 2**20


def read_matlab(path: Path, *names: str) -> dict[str, Any]:
    """The named variables of a .mat file, unsqueezed. Those that it lacks are left out."""
    from scipy.io import loadmat

    try:
        with path.open("rb") as file:
            check_matlab_limits(file, path, names)
            file.seek(0)
            content = loadmat(file, variable_names=names)
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in many ways, all with the same remedy.
        cause = "a web page" if _is_web_page(path) else f"damaged or no MATLAB file ({error})"
        raise InputError(f"{path}: this is {cause}. Download the file again.") from None
    return {name: content[name] for name in names if name in content}


@contextmanager
def expect_matlab_content(path: Path, expected: str) -> Iterator[None]:
    """Report it as the wrong file if the block meets cells of another shape or type."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: expected {expected}, but: {cause}.") from None


def matlab_text(cell: Any) -> str:
    """The string inside any depth of cells, on one line."""
    while isinstance(cell, np.ndarray):
        cell = cell.flat[0] if cell.size else ""
    return " ".join(str(cell).split())


def _is_web_page(path: Path) -> bool:
    try:
        is_small = path.stat().st_size < _MAX_WEB_PAGE_BYTES
        return is_small and path.read_bytes().lstrip().startswith(b"<")
    except OSError:
        return False

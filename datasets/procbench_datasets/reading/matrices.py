"""Features on disk, and MATLAB files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from procbench import Floats, InputError, io


@dataclass(frozen=True)
class Matrix:
    """Features whose shape is known and whose values are read on use."""

    path: Path
    shape: tuple[int, int]
    read: Callable[[], Floats]
    oriented: bool = False
    """Whether the layout says that the first axis is time."""

    @classmethod
    def open(cls, path: Path) -> "Matrix":
        return cls(path, io.feature_shape(path), partial(io.read_features, path))

    def rows(self, count: int, *, transposed: bool) -> Floats:
        values = self.read()
        if values.shape != self.shape:
            raise InputError(f"{self.path}: the file has changed since the dataset was loaded.")
        return np.ascontiguousarray((values.T if transposed else values)[:count])


def read_matlab(path: Path, *names: str) -> dict[str, Any]:
    """Some variables of a .mat file, unsqueezed. Those that it lacks are left out."""
    from scipy.io import loadmat

    try:
        with path.open("rb") as file:
            content = loadmat(file, variable_names=names)
    except NotImplementedError:
        raise InputError(f"{path}: a MATLAB 7.3 file. Save it again with the -v7 flag.") from None
    except Exception as error:  # A damaged file fails in many ways, all with the same remedy.
        web_page = path.is_file() and path.stat().st_size < 2**20 and _is_markup(path)
        cause = "a web page" if web_page else f"damaged or no MATLAB file ({error})"
        raise InputError(f"{path}: this is {cause}. Download the file again.") from None
    return {name: content[name] for name in names if name in content}


@contextmanager
def matlab_layout(path: Path, expected: str) -> Iterator[None]:
    """Cells of another shape or type fail in many ways, which all mean the wrong file."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: expected {expected}, but: {cause}.") from None


def matlab_text(cell: Any) -> str:
    """The string inside any depth of cells."""
    while isinstance(cell, np.ndarray):
        cell = cell.flat[0] if cell.size else ""
    return " ".join(str(cell).split())


def _is_markup(path: Path) -> bool:
    try:
        return path.read_bytes().lstrip().startswith(b"<")
    except OSError:
        return False

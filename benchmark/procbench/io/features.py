"""Feature arrays: their shape without reading them, and their values."""

import hashlib
import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from procbench.contracts.arrays import Floats
from procbench.errors import InputError
from procbench.io.arrays import array_shape, check_size, load_array
from procbench.io.feature_text import find_layout, parse_values
from procbench.io.formats import read_by_plugin
from procbench.io.hdf5 import HDF5_SUFFIXES, hdf5_names, hdf5_shape, load_hdf5
from procbench.io.limits import MAX_TEXT_FEATURE_BYTES
from procbench.io.text import read_text

_NUMPY_SUFFIXES = (".npy", ".npz")


class FeatureFile(NamedTuple):
    """What is known of a feature file before its values are read."""

    shape: tuple[int, int]
    """The rows and width that `read_features` will return."""
    notes: tuple[str, ...] = ()
    """Which lines and columns are not features. Each is a sentence without its full stop."""
    time_step: float | None = None
    """By how much a column of times rises from row to row, in its own unit."""


def describe_features(path: Path, *, array: str | None = None) -> FeatureFile:
    r"""Describe a feature file. Of NumPy's and HDF5 files, only the header is read.

    Args:
        path: A file that `read_features` can read.
        array: As for `read_features`.

    Returns:
        Its shape, and what is left out of it.

    Raises:
        InputError: The file is unreadable, too large, or holds no matrix.

    Example:
        >>> _ = Path("a.csv").write_text("time,x,y\n0,0.5,2\n0.25,0.7,1\n")
        >>> found = io.describe_features(Path("a.csv"))
        >>> found.shape, found.time_step
        ((2, 2), 0.25)
    """
    values = _read_by_plugin(path)
    if values is not None:
        return FeatureFile((len(values), values.shape[1]))
    if path.suffix.lower() in _NUMPY_SUFFIXES:
        return FeatureFile(_matrix_shape(array_shape(path), path))
    if path.suffix.lower() in HDF5_SUFFIXES:
        return FeatureFile(_matrix_shape(hdf5_shape(path, array), path))
    from procbench.cache.digest import digest, file_stamp
    from procbench.cache.store import remember

    try:
        key = digest("text layout", _parser_digest(), file_stamp(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    found = remember(key, lambda: _describe_text(path))
    rows, width = found["shape"].tolist()
    return FeatureFile((rows, width), tuple(found["notes"].tolist()), float(found["step"]) or None)


def feature_shape(path: Path) -> tuple[int, int]:
    """Find the shape of a feature file, as `describe_features` does.

    Args:
        path: A file that `read_features` can read.

    Returns:
        The rows and width that `read_features` will return.

    Raises:
        InputError: The file is unreadable, too large, or holds no matrix.

    Example:
        >>> np.save("a.npy", np.zeros((5, 3)))
        >>> io.feature_shape(Path("a.npy"))
        (5, 3)
    """
    return describe_features(path).shape


def list_arrays(path: Path) -> list[str]:
    """List what stands at the top of an HDF5 file, such as an array for each video.

    Args:
        path: A feature file.

    Returns:
        The names that `read_features` takes as `array`. None for a file of another format.

    Raises:
        InputError: The HDF5 file is unreadable.

    Example:
        >>> import h5py
        >>> with h5py.File("all.h5", "w") as file:
        ...     file["a"], file["b"] = np.ones((5, 3)), np.ones((7, 3))
        >>> io.list_arrays(Path("all.h5"))
        ['a', 'b']
    """
    return hdf5_names(path) if path.suffix.lower() in HDF5_SUFFIXES else []


def read_features(path: Path, *, array: str | None = None) -> Floats:
    r"""Read one video's features. Nothing is unpickled.

    Args:
        path: A .npy file, a .npz or HDF5 file with one array, or text with a row on each line.
            Columns that are headed as frames, times or row numbers are left out.
        array: The array or group to read, in an HDF5 file that holds several videos.

    Returns:
        A rows x width float32 array.

    Raises:
        InputError: The file is unreadable, too large, or holds no matrix of finite numbers.

    Example:
        >>> _ = Path("a.txt").write_text("0.5 1\n2 3\n")
        >>> io.read_features(Path("a.txt")).tolist()
        [[0.5, 1.0], [2.0, 3.0]]
    """
    values = _read_by_plugin(path)
    if values is not None:
        return checked_features(values, path)
    if path.suffix.lower() in _NUMPY_SUFFIXES:
        shape = _matrix_shape(array_shape(path), path)
        return checked_features(load_array(path).reshape(shape), path)
    if path.suffix.lower() in HDF5_SUFFIXES:
        values = load_hdf5(path, array)
        return checked_features(values.reshape(_matrix_shape(values.shape, path)), path)
    from procbench.cache.store import remember

    text = read_text(path, limit=MAX_TEXT_FEATURE_BYTES)
    key = f"text features {_parser_digest()} {hashlib.sha256(text.encode()).hexdigest()}"
    return remember(key, lambda: {"features": _parse(text, path)})["features"]


def checked_features(values: NDArray[Any], path: Path) -> Floats:
    """Check features that an adapter has read by itself.

    Args:
        values: A rows x width array.
        path: The file that it came from, for errors to name.

    Returns:
        The array as float32.

    Raises:
        InputError: A value is not a finite real number. The message says which.

    Example:
        >>> io.checked_features(np.array([[1, np.nan]]), Path("a.mat"))
        Traceback (most recent call last):
        procbench.errors.InputError: a.mat: the value in row 1, column 2 is NaN.
    """
    if values.dtype.kind not in "biuf":
        raise InputError(f"{path}: features must be real numbers, not {values.dtype}.")
    with np.errstate(over="ignore"):
        features = values.astype(np.float32, copy=False)
    # The extremes show any NaN or infinity without a second array of this size.
    if not np.isfinite([features.min(initial=0), features.max(initial=0)]).all():
        row, column = np.argwhere(~np.isfinite(features))[0]
        value = values[row, column]
        cause = "NaN" if np.isnan(value) else "infinite" if np.isinf(value) else "too large"
        raise InputError(f"{path}: the value in row {row + 1}, column {column + 1} is {cause}.")
    return features


def _matrix_shape(shape: tuple[int, ...], path: Path) -> tuple[int, int]:
    """Axes of length one, as a pooling layer or a batch leaves them, don't count."""
    axes = shape if len(shape) <= 2 else tuple(length for length in shape if length != 1)
    if not 1 <= len(axes) <= 2 or min(axes) < 1:
        raise InputError(f"{path}: expected rows x width features, but the shape is {shape}.")
    return axes[0], math.prod(axes[1:])


@cache
def _parser_digest() -> str | None:
    from procbench.cache.code import source_digest

    return source_digest(_parse)


def _read_by_plugin(path: Path) -> NDArray[Any] | None:
    values = read_by_plugin(path, "features")
    if values is None:
        return None
    if not isinstance(values, np.ndarray):
        raise InputError(f"{path}: its plugin returned {type(values).__name__}, not an array.")
    check_size(values.shape, path)
    return values.reshape(_matrix_shape(values.shape, path))


def _describe_text(path: Path) -> dict[str, NDArray[Any]]:
    layout = find_layout(read_text(path, limit=MAX_TEXT_FEATURE_BYTES), path)
    shape = len(layout.lines), len(layout.features)
    return {
        "shape": np.array(shape),
        "notes": np.array(layout.notes, dtype=str),
        "step": np.array(layout.time_step or 0.0),
    }


def _parse(text: str, path: Path) -> Floats:
    return checked_features(parse_values(find_layout(text, path), path), path)

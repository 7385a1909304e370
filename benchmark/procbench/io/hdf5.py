"""Arrays in HDF5 files. Their stated size is checked before any value is read."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from procbench.errors import InputError
from procbench.io.arrays import FEATURE_NAMES, check_expansion, check_size
from procbench.io.limits import MAX_HDF5_OBJECTS
from procbench.io.text import check_download

HDF5_SUFFIXES = (".h5", ".hdf5", ".hdf")


def hdf5_names(path: Path) -> list[str]:
    """What stands at the top of the file."""
    with _open(path) as file:
        _check_count(len(file), path)
        return [name for name in file if isinstance(name, str)]


def hdf5_shape(path: Path, name: str | None) -> tuple[int, ...]:
    with _open(path) as file:
        return tuple(_find_array(file, name, path).shape)


def load_hdf5(path: Path, name: str | None) -> NDArray[Any]:
    with _open(path) as file:
        values: NDArray[Any] = _find_array(file, name, path)[...]
    return values


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    import h5py

    try:
        with path.open("rb") as stream:
            check_download(path, stream.read(200))
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except InputError:
        raise
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise InputError(
            f"{path}: can't be read as HDF5 ({error}). Save the features again, or as .npy."
        ) from None


def _find_array(file: Any, name: str | None, path: Path) -> Any:
    """The one matrix in the file or under `name`, or the one that is named as features."""
    arrays = _list_arrays(file, name, path)
    if any(key.endswith("block0_values") for key in arrays):
        raise InputError(f"{path}: a pandas table. Save it with `to_csv`, or its values as .npy.")
    matrices = [key for key, array in arrays.items() if array.ndim >= 2]
    named = [key for key in arrays if key.rpartition("/")[2].lower() in FEATURE_NAMES]
    found = named or matrices or list(arrays)
    if len(found) != 1:
        raise InputError(
            f"{path}: expected one array, or one named `features`, but found {len(found)}: "
            f"{', '.join(found[:5])}."
        )
    array = arrays[found[0]]
    if array.is_virtual or array.external:
        raise InputError(f"{path}: its values are in other files, which are never opened.")
    if array.dtype.kind not in "biuf" or array.shape is None:
        raise InputError(f"{path}: features must be real numbers, not {array.dtype}.")
    check_size(array.shape, path)
    # A chunk is unpacked whole, and may be larger than its array.
    values = max(math.prod(array.shape), math.prod(array.chunks or ()))
    check_expansion(values * max(array.dtype.itemsize, 4), path)
    if array.chunks:
        # The library keeps some kilobytes for each chunk that it reads, even an absent one.
        check_expansion(4096 * math.prod(array.shape) // math.prod(array.chunks), path)
    return array


def _list_arrays(file: Any, name: str | None, path: Path) -> dict[str, Any]:
    """Links to other places and files are not followed."""
    import h5py

    arrays = {}
    pending = [(file, key) for key in (list(file) if name is None else [name])]
    seen: set[Any] = set()
    while pending:
        _check_count(len(pending) + len(seen), path)
        group, key = pending.pop()
        if not isinstance(group.get(key, getlink=True), h5py.HardLink):
            continue
        item = group[key]
        if item in seen:
            continue
        seen.add(item)
        if isinstance(item, h5py.Dataset):
            arrays[str(item.name)] = item
        elif isinstance(item, h5py.Group):
            _check_count(len(item), path)
            pending += [(item, inner) for inner in item]
    return dict(sorted(arrays.items()))


def _check_count(objects: int, path: Path) -> None:
    if objects > MAX_HDF5_OBJECTS:
        raise InputError(f"{path}: more than the limit of {MAX_HDF5_OBJECTS:,} arrays and groups.")

"""Feature arrays: their shape without reading them, and their values."""

import hashlib
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from procbench.contracts.arrays import Floats
from procbench.errors import InputError
from procbench.io.limits import MAX_ROWS, MAX_TEXT_FEATURE_BYTES, MAX_VALUES, MAX_WIDTH
from procbench.io.text import check_download, read_text

_BINARY = (".npy", ".npz")
_DAMAGE = (ValueError, EOFError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error)
# Not the errors that a spreadsheet leaves in a cell, such as #DIV/0!.
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")
_NUMBER = re.compile(r"[-+\u2212]?([\d.]+(e[-+]?\d*)?|nan|inf|infinity)", re.I)


def feature_shape(path: Path) -> tuple[int, int]:
    """Find the shape of a feature file. Of a .npy or .npz file, only the header is read.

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
    if path.suffix.lower() in _BINARY:
        return _matrix_shape(array_shape(path), path)
    from procbench.cache.digest import digest, file_stamp
    from procbench.cache.steps import remember

    try:
        key = digest("text shape", _parser_digest(), file_stamp(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    rows, width = remember(key, lambda: {"shape": np.array(_text_shape(path))})["shape"].tolist()
    return rows, width


def read_features(path: Path) -> Floats:
    r"""Read one video's features. Nothing is unpickled.

    Args:
        path: A .npy file, a .npz file with one array, or text with a row on each line.

    Returns:
        A rows x width float32 array.

    Raises:
        InputError: The file is unreadable, too large, or holds no matrix of finite numbers.

    Example:
        >>> _ = Path("a.txt").write_text("0.5 1\n2 3\n")
        >>> io.read_features(Path("a.txt")).tolist()
        [[0.5, 1.0], [2.0, 3.0]]
    """
    if path.suffix.lower() in _BINARY:
        shape = feature_shape(path)
        return checked_features(load_array(path).reshape(shape), path)
    from procbench.cache.steps import remember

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


def array_shape(path: Path) -> tuple[int, ...]:
    with _open_array(path) as (file, size):
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        missing = file.tell() + math.prod(shape) * dtype.itemsize - size
    if dtype.hasobject:
        raise InputError(
            f"{path}: holds pickled Python objects, which are never loaded. Save a plain array."
        )
    _check_size(shape, path)
    if missing > 0:
        raise InputError(f"{path}: the file is truncated; {missing:,} bytes are missing.")
    return shape


def load_array(path: Path) -> NDArray[Any]:
    with _open_array(path) as (file, _):
        return npy.read_array(file, allow_pickle=False)


@contextmanager
def _open_array(path: Path) -> Iterator[tuple[IO[bytes], int]]:
    """The .npy stream of a file, or of the one array in an archive, and its size."""
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            head, size = file.read(200), file.seek(0, 2)
            file.seek(0)
            if head.startswith(npy.MAGIC_PREFIX):
                yield file, size
                return
            if not head.startswith(b"PK"):
                check_download(path, head)
                pickled = "a pickle, which is never loaded" if head[:1] == b"\x80" else None
                raise InputError(f"{path}: this file is {pickled or _kind(head)}.")
            archive = stack.enter_context(zipfile.ZipFile(file))
            members = archive.infolist()
            if len(members) != 1:
                names = ", ".join(member.filename.removesuffix(".npy") for member in members[:5])
                raise InputError(f"{path}: expected one array, but found {len(members)}: {names}.")
            yield stack.enter_context(archive.open(members[0])), members[0].file_size
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: the file is damaged or truncated ({error}).") from None


def _kind(head: bytes) -> str:
    return "not a NumPy array" if head else "empty"


def _check_size(shape: tuple[int, ...], path: Path) -> None:
    *others, longest = sorted((1, 1, *shape))
    if longest > MAX_ROWS or others[-1] > MAX_WIDTH or math.prod(shape) > MAX_VALUES:
        raise InputError(
            f"{path}: a shape of {shape} is beyond the limits of {MAX_ROWS:,} rows, "
            f"{MAX_WIDTH:,} columns and {MAX_VALUES:,} values."
        )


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


def _text_shape(path: Path) -> tuple[int, int]:
    lines, delimiter, indexed = _layout(read_text(path, limit=MAX_TEXT_FEATURE_BYTES), path)
    width = len(_cells(lines[0][1], delimiter))
    if indexed:
        width -= 1
    shape = len(lines), width
    _check_size(shape, path)
    return shape


def _layout(text: str, path: Path) -> tuple[list[tuple[int, str]], str | None, bool]:
    """The numbered lines of numbers, their delimiter, and whether each starts with a row number."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip(' \t,;"\xa0') and not _COMMENT.match(line)
    ]
    first = next((place for place, (_, line) in enumerate(lines[:10]) if _is_numbers(line)), None)
    if first is None:
        cause = "expected rows of numbers, but found text" if lines else "the file is empty"
        raise InputError(f"{path}: {cause}.")
    line = lines[min(first + 1, len(lines) - 1)][1].strip()
    spaced = re.search(r'[\d"]\s+[-+\d"]', line) is not None
    delimiter = ";" if ";" in line else "," if "," in line and not spaced else None
    # pandas heads the columns 0, 1, 2, ... and leaves the cell above its row numbers empty.
    top = _cells(lines[first][1], delimiter)
    counting = len(top) > 2 and top == [str(n) for n in range(len(top))]
    if counting and delimiter is not None and "." in line:
        first += 1
    indexed = first > 0 and lines[first - 1][1].lstrip('"').startswith((",", ";", "\t"))
    return lines[first:], delimiter, indexed


def _is_numbers(line: str) -> bool:
    """Mostly numbers, so that a damaged first row is an error and not taken for a title."""
    cells = re.findall(r'[^\s,;"]+', line[:1000])
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells) and (
        len(cells) > 2 or all(map(_NUMBER.fullmatch, cells))
    )


def _plain(line: str, delimiter: str | None) -> str:
    line = line.replace('"', "").replace("\u2212", "-").strip().strip(",;")
    return line if delimiter == "," else line.replace(",", ".")


def _cells(line: str, delimiter: str | None) -> list[str]:
    return _plain(line, delimiter).split(delimiter)


def _parse(text: str, path: Path) -> Floats:
    lines, delimiter, indexed = _layout(text, path)
    try:
        plain = (_plain(line, delimiter) for _, line in lines)
        values = np.loadtxt(plain, delimiter=delimiter, ndmin=2, comments=None)
    except ValueError as error:
        width = len(_cells(lines[0][1], delimiter))
        for number, line in lines:
            cells, where = _cells(line, delimiter), f"{path}, line {number}"
            wrong = [cell for cell in cells if not _NUMBER.fullmatch(cell.strip())]
            if wrong:
                raise InputError(f"{where}: {wrong[0][:50]!r} is not a number.") from None
            if len(cells) != width:
                raise InputError(
                    f"{where}: {len(cells)} values, but line {lines[0][0]} has {width}."
                ) from None
        raise InputError(f"{path}: {error}") from None
    if indexed:
        values = values[:, 1:]
    return checked_features(values, path)

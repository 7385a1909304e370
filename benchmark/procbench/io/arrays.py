"""NumPy's files, and the limits on the size of any array."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from procbench.errors import InputError
from procbench.io.limits import MAX_EXPANSION, MAX_ROWS, MAX_VALUES, MAX_WIDTH, SMALL_ARRAY_BYTES
from procbench.io.text import check_download

FEATURE_NAMES = ("features", "feats")
"""Of several arrays in a file, the one with such a name is read."""

_MAX_HEADER_BYTES = 2**14
_DAMAGE = (
    ValueError,
    EOFError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    OverflowError,
    zipfile.BadZipFile,
    zlib.error,
)


def array_shape(path: Path) -> tuple[int, ...]:
    with _open_array(path) as (file, size):
        # NumPy reads as many bytes as a header claims before it checks that number.
        head = BytesIO(file.read(_MAX_HEADER_BYTES))
        old = npy.read_magic(head) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(head)
        missing = head.tell() + math.prod(shape) * dtype.itemsize - size
    if dtype.hasobject:
        raise InputError(
            f"{path}: holds pickled Python objects, which are never loaded. Save a plain array."
        )
    check_size(shape, path)
    if missing > 0:
        raise InputError(f"{path}: the file is truncated; {missing:,} bytes are missing.")
    check_expansion(math.prod(shape) * dtype.itemsize, path)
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
            named = [each for each in members if Path(each.filename).stem in FEATURE_NAMES]
            members = named or members
            if len(members) != 1:
                names = ", ".join(member.filename.removesuffix(".npy") for member in members[:5])
                raise InputError(
                    f"{path}: expected one array, but found {len(members)}: {names}. Name the "
                    "one to read `features`."
                )
            yield stack.enter_context(archive.open(members[0])), members[0].file_size
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: the file is damaged or truncated ({error}).") from None


def _kind(head: bytes) -> str:
    return "not a NumPy array" if head else "empty"


def check_size(shape: tuple[int, ...], path: Path) -> None:
    *others, longest = sorted((1, 1, *shape))
    if longest > MAX_ROWS or others[-1] > MAX_WIDTH or math.prod(shape) > MAX_VALUES:
        raise InputError(
            f"{path}: a shape of {shape} is beyond the limits of {MAX_ROWS:,} rows, "
            f"{MAX_WIDTH:,} columns and {MAX_VALUES:,} values."
        )


def check_expansion(size: int, path: Path) -> None:
    """Refuse a small file that would fill the memory with `size` bytes."""
    if size > SMALL_ARRAY_BYTES and size > MAX_EXPANSION * path.stat().st_size:
        raise InputError(
            f"{path}: it unpacks to {size // 2**20:,} MB, beyond the limit of {MAX_EXPANSION} "
            "times its own size. If that is right, save it without compression."
        )

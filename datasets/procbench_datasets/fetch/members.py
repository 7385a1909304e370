"""Lists the files in a zip or tar archive, and refuses one that is unsafe to unpack."""

import codecs
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from procbench import InputError

MAX_BYTES = 500 * 10**9
MAX_FILES = 1_000_000

_ZIP_COMPRESSIONS = {9: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}
"""Those that other programs write and zipfile can't read, by their number in the format."""
_ZIP_ENCRYPTED_FLAG = 1


class UnreadableArchive(InputError):
    """An archive that may well be sound, but that Python can't unpack."""


@dataclass(frozen=True)
class Member:
    """An entry of an archive that is not a folder."""

    name: str
    size: int
    is_regular_file: bool
    open: Callable[[], IO[bytes] | None]


@contextmanager
def open_members(archive: Path) -> Iterator[dict[PurePosixPath, Member]]:
    """The archive's visible files by their relative paths. They can be opened inside the block."""
    with archive.open("rb") as file:
        head = file.read(512)
    if head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<"):
        raise InputError(f"{archive.name} is a web page, not an archive.")
    if head.startswith(b"PK"):
        with zipfile.ZipFile(archive) as zip_file:
            yield _safe_members(archive, _zip_members(zip_file))
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            members = _safe_members(archive, _tar_members(tar))
            # The compression's checksum comes after the last member, where tarfile stops reading.
            tar.fileobj.read(2**24)
            yield members
    else:
        raise InputError(f"{archive.name} is neither a zip nor a tar archive.")


def _zip_members(zip_file: zipfile.ZipFile) -> Iterator[Member]:
    for info in zip_file.infolist():
        if not info.is_dir():
            unix_mode = info.external_attr >> 16
            is_link = stat.S_ISLNK(unix_mode)
            opener = partial(_open_zip_member, zip_file, info)
            yield Member(info.filename, info.file_size, not is_link, opener)


def _open_zip_member(zip_file: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return zip_file.open(info)
    except RuntimeError as error:
        if info.flag_bits & _ZIP_ENCRYPTED_FLAG:
            raise UnreadableArchive("needs a password") from error
        method = _ZIP_COMPRESSIONS.get(info.compress_type, f"method {info.compress_type}")
        raise UnreadableArchive(f"is compressed with {method}, which Python can't read") from error


def _tar_members(tar: tarfile.TarFile) -> Iterator[Member]:
    for info in tar:
        if not info.isdir():
            yield Member(info.name, info.size, info.isfile(), partial(tar.extractfile, info))


def _safe_members(archive: Path, members: Iterable[Member]) -> dict[PurePosixPath, Member]:
    visible = {}
    total_bytes = 0
    for count, member in enumerate(members, start=1):
        # Read as Windows would, which knows every separator and drive letter.
        path = PureWindowsPath(member.name)
        stays_inside = bool(path.parts) and not path.anchor and ".." not in path.parts
        if not stays_inside or not member.is_regular_file:
            raise InputError(
                f"{archive.name} was not unpacked: {member.name!r} is a link, a device, "
                "or a path that leaves the folder."
            )
        total_bytes += member.size
        if total_bytes > MAX_BYTES or count > MAX_FILES:
            raise InputError(
                f"{archive.name} unpacks to more than the limit of {MAX_BYTES // 10**9} GB "
                f"or {MAX_FILES:,} files."
            )
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
        if not is_hidden:
            visible[PurePosixPath(*path.parts)] = member
    return visible

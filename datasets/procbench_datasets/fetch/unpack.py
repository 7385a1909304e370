"""Unpacks an archive so that a bad one leaves nothing behind, inside or outside the target."""

import filecmp
import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from procbench import InputError
from procbench_datasets.fetch.members import Member, UnreadableArchive, open_members

_DAMAGED_ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    NotImplementedError,  # How zipfile refuses a version of the format that doesn't exist.
)


@dataclass(frozen=True)
class Unpacked:
    files: list[str]
    """The archive's files, relative to the dataset's folder."""
    kept: int
    """How many of them were there already with other content, and were left as they were."""


def unpack(archive: Path, root: Path, staging: Path, folder: str = "") -> Unpacked:
    """Unpack into `staging`, and only once all of it is sound move the files into `root`.

    Only the content of `folder` is taken, if the archive has such a folder.
    """
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        paths = _stage_or_explain(archive, root, staging, folder)
        kept = _move_into_place(paths, staging, root)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return Unpacked([str(path) for path in paths], kept)


def _stage_or_explain(archive: Path, root: Path, staging: Path, folder: str) -> list[PurePosixPath]:
    try:
        return _stage(archive, staging, folder)
    except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{archive.name}: {error.filename} is both a file and a folder.") from None
    except _DAMAGED_ARCHIVE_ERRORS as error:
        raise InputError(f"{archive.name} is damaged or incomplete ({error}).") from error
    except UnreadableArchive as error:
        content = f"the content of its folder {folder}" if folder else "its content"
        raise UnreadableArchive(
            f"{archive} {error}. It is kept: unpack it with a program such as 7-Zip, and put "
            f"{content} into {root}."
        ) from error


def _stage(archive: Path, staging: Path, folder: str) -> list[PurePosixPath]:
    with open_members(archive) as members:
        in_folder = {
            path.relative_to(folder): member
            for path, member in members.items()
            if PurePosixPath(folder) in path.parents
        }
        chosen = in_folder or members
        if not chosen:
            raise InputError(f"{archive.name} holds no files.")
        size = sum(member.size for member in chosen.values())
        if size > shutil.disk_usage(staging).free:
            raise OSError(f"unpacking needs {size / 1e9:.1f} GB, more than is free")
        for path, member in chosen.items():
            _copy(member, staging / path)
    return list(chosen)


def _copy(member: Member, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    content = member.open()
    assert content is not None  # Only links and devices have none.
    with content, target.open("wb") as file:
        shutil.copyfileobj(content, file)


def _move_into_place(paths: list[PurePosixPath], staging: Path, root: Path) -> int:
    """No file is replaced. Returns how many of those that were there differ from the archive's."""
    kept = 0
    for path in paths:
        target = root / path
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staging / path, target)
        elif not filecmp.cmp(staging / path, target, shallow=False):
            kept += 1
    return kept

"""Decides which archives to get, and puts their content into a dataset's folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from procbench import InputError, Source
from procbench_datasets.fetch.download import download
from procbench_datasets.fetch.unpack import Unpacked, unpack

WORK_FOLDER = ".fetch"
"""Holds unfinished downloads, and the list of files of each archive that has been unpacked."""

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class Archive:
    name: str
    origin: str | Path
    """A URL, or a file of the user's."""


def choose_archives(source: Source, origins: Sequence[str]) -> list[Archive]:
    """The official archives, or else only those that `--from` names."""
    if not origins:
        return [Archive(name, url) for name, url in source.archives.items()]
    archives = []
    for origin in origins:
        if "://" in origin:
            archives += _archives_at_url(origin, source)
        else:
            archives += _archives_at_path(origin, source)
    if not archives:
        wanted = ", ".join(source.archives) or "an archive's own name"
        raise InputError(f"Found no archive at {', '.join(origins)}. Expected {wanted}.")
    return archives


def _archives_at_path(origin: str, source: Source) -> list[Archive]:
    """One archive, or those in a folder that have their official names."""
    path = Path(origin).expanduser()
    if path.is_file():
        return [Archive(path.name, path)]
    if not path.is_dir():
        raise InputError(f"--from {origin}: there is no such file or folder.")
    return [Archive(name, path / name) for name in source.archives if (path / name).exists()]


def _archives_at_url(origin: str, source: Source) -> list[Archive]:
    """One archive, or all the official ones below the address of a mirror."""
    try:
        url = urlsplit(origin)
        is_web_address = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError as error:
        raise InputError(f"--from {origin}: {error}.") from None
    if not is_web_address:
        raise InputError(f"--from {origin}: expected an http or https address, or a path.")

    file_name = PurePosixPath(url.path).name
    if file_name.lower().endswith(_ARCHIVE_SUFFIXES):
        return [Archive(file_name, origin)]
    if url.query:  # A download link that doesn't name its file.
        digest = hashlib.sha256(origin.encode()).hexdigest()
        return [Archive(f"download-{digest[:8]}", origin)]
    mirror = origin.rstrip("/")
    return [Archive(name, f"{mirror}/{name}") for name in source.archives]


def fetch_archives(archives: Sequence[Archive], root: Path, folder: str) -> list[str]:
    """Get and unpack what isn't in `root` yet. Returns a message for each archive that failed."""
    problems = []
    for archive in archives:
        try:
            _fetch_archive(archive, root, folder)
        except OSError as error:
            problems.append(f"{archive.origin}: {error}")
    return problems


def _fetch_archive(archive: Archive, root: Path, folder: str) -> None:
    work = root / WORK_FOLDER
    file_list = work / f"{archive.name}.done"
    if isinstance(archive.origin, Path):
        unpacked = unpack(archive.origin, root, work / "unpacking", folder)
    elif _all_listed_files_exist(file_list, root):
        print(f"{archive.name}: already unpacked.")
        return
    else:
        unpacked = _download_and_unpack(archive.origin, work / archive.name, root, folder)
    file_list.write_text("\n".join(unpacked.files), encoding="utf-8", errors="surrogateescape")

    message = f"{archive.name}: unpacked {len(unpacked.files):,} files."
    if unpacked.kept:
        message += f" Kept your version of {unpacked.kept} of them."
    print(message, flush=True)


def _download_and_unpack(url: str, archive_file: Path, root: Path, folder: str) -> Unpacked:
    if not archive_file.exists():
        download(url, archive_file)
    try:
        unpacked = unpack(archive_file, root, archive_file.parent / "unpacking", folder)
    except InputError as error:
        archive_file.unlink()  # Or every later attempt would stop at the same bad file.
        raise InputError(f"From {url}: {error}") from error
    archive_file.unlink()
    return unpacked


def _all_listed_files_exist(file_list: Path, root: Path) -> bool:
    if not file_list.exists():
        return False
    files = file_list.read_text(encoding="utf-8", errors="surrogateescape").split("\n")
    return all((root / name).exists() for name in files)

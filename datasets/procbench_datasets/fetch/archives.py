"""Decides which archives to get, and puts their content into a dataset's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from procbench import InputError, Source
from procbench_datasets.fetch.download import download
from procbench_datasets.fetch.drive import download_from_drive, is_on_drive
from procbench_datasets.fetch.members import UnreadableArchive
from procbench_datasets.fetch.origins import Origin, archive_name, subfolder
from procbench_datasets.fetch.unpack import Unpacked, unpack
from procbench_datasets.progress import download_bar

WORK_FOLDER = ".fetch"
"""Holds unfinished downloads, and the list of files of each archive that has been unpacked."""


@dataclass(frozen=True)
class Archive:
    name: str
    origin: Origin


def choose_archives(source: Source, origins: Sequence[Origin]) -> list[Archive]:
    """The official archives, or else only those that `--from` names."""
    if not origins:
        return [Archive(name, url) for name, url in source.archives.items()]
    archives = [archive for origin in origins for archive in _archives_at(origin, source)]
    if not archives:
        wanted = ", ".join(source.archives) or "an archive's own name"
        raise InputError(f"Found no archive at {', '.join(map(str, origins))}. Expected {wanted}.")
    return archives


def _archives_at(origin: Origin, source: Source) -> list[Archive]:
    """One archive, or those that a folder or mirror has under their official names."""
    own_name = archive_name(origin)
    if own_name is not None:
        return [Archive(own_name, origin)]
    names = list(source.archives)
    if isinstance(origin, Path):
        names = [name for name in names if (origin / name).exists()]
    return [Archive(name, subfolder(origin, name)) for name in names]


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
        get = download_from_drive if is_on_drive(url) else download
        with download_bar(archive_file.name) as show:
            get(url, archive_file, show)
    try:
        unpacked = unpack(archive_file, root, archive_file.parent / "unpacking", folder)
    except UnreadableArchive:
        raise  # It is sound, and another program can unpack it.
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

"""Gets the files that a source lists, several at a time, and checks each against its SHA-256."""

import hashlib
import os
import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit

from procbench import SourceFile
from procbench_datasets.fetch.archives import WORK_FOLDER
from procbench_datasets.fetch.download import download, part_file
from procbench_datasets.fetch.origins import Origin
from procbench_datasets.progress import progress_bar

_AT_A_TIME = 4

FileState = Literal["fetched", "present", "missing", "failed"]
"""A present file was there already, and a missing one is not where it should come from."""


@dataclass(frozen=True)
class FileResult:
    state: FileState
    problem: str = ""


def fetch_files(
    files: Sequence[SourceFile], mirrors: Sequence[Origin], root: Path
) -> list[FileResult]:
    """Each file comes from the first of `mirrors` that gives it, or with none from its `url`."""
    with progress_bar(root.name, total=sum(file.size for file in files)) as advance:
        fetcher = _Fetcher(mirrors, root, advance)
        # Unlike an executor's, this pool's threads don't hold up Ctrl-C while a server stalls.
        with ThreadPool(_AT_A_TIME) as pool:
            try:
                results = list(pool.imap(fetcher.fetch, files))
            finally:
                fetcher.stop.set()
    for file, result in zip(files, results, strict=True):
        if result.state == "fetched":
            with suppress(OSError):  # It holds an unfinished download, or is gone already.
                os.removedirs(_work_copy(root, file).parent)
    return results


def _work_copy(root: Path, file: SourceFile) -> Path:
    return root / WORK_FOLDER / "files" / file.path


@dataclass
class _Fetcher:
    mirrors: Sequence[Origin]
    root: Path
    advance: Callable[[int], None]
    stop: threading.Event = field(default_factory=threading.Event)
    _unreachable_hosts: set[str] = field(default_factory=set)
    _bytes_shown: dict[str, int] = field(default_factory=dict)

    def fetch(self, file: SourceFile) -> FileResult:
        try:
            return self._fetch(file)
        except OSError as error:
            return FileResult("failed", f"{self.root / file.path}: {error}")
        finally:
            self._show(file, file.size)

    def _fetch(self, file: SourceFile) -> FileResult:
        target = self.root / file.path
        if target.exists():
            difference = _difference(target, file)
            if difference is None:
                return FileResult("present")
            advice = "It was left as it is: move it away to get the published file."
            return FileResult("failed", f"{target}: {difference}. {advice}")

        origins = [origin for origin in self._origins(file) if self._can_reach(origin)]
        if not origins:
            return FileResult("failed", "The other files were not tried, as no server answers.")
        failures = []
        for origin in origins:
            try:
                checked = self._get(file, origin)
            except OSError as error:
                failures.append((origin, error))
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(checked, target)
            return FileResult("fetched")
        problem = "; ".join(f"{origin}: {error}" for origin, error in failures)
        if all(_means_missing(error) for _, error in failures):
            return FileResult("missing", problem)
        return FileResult("failed", problem)

    def _origins(self, file: SourceFile) -> list[Origin]:
        origins: list[Origin] = []
        for mirror in self.mirrors:
            if isinstance(mirror, Path):
                origins.append(mirror / file.path)
            else:
                origins.append(f"{mirror.rstrip('/')}/{quote(file.path)}")
        return origins or [file.url]

    def _can_reach(self, origin: Origin) -> bool:
        return isinstance(origin, Path) or urlsplit(origin).netloc not in self._unreachable_hosts

    def _get(self, file: SourceFile, origin: Origin) -> Path:
        """A sound copy in the work folder. Only such a copy ever takes the file's own name."""
        copy = _work_copy(self.root, file)
        is_resumed = isinstance(origin, str) and part_file(copy).exists()
        if isinstance(origin, Path):
            _copy(origin, copy)
        else:
            self._download(file, origin, copy)
        difference = _difference(copy, file)
        if difference is None:
            return copy
        copy.unlink()
        if is_resumed:  # The fault may lie in the part that an earlier run left.
            return self._get(file, origin)
        raise OSError(f"{difference}. It is not the published file, and was not used")

    def _download(self, file: SourceFile, url: str, copy: Path) -> None:
        try:
            download(
                url,
                copy,
                lambda received, _: self._show(file, received),
                size=file.size,
                stop=self.stop,
            )
        except OSError as error:
            # Or every other file would wait through its own retries.
            if type(error.__cause__) is URLError:
                self._unreachable_hosts.add(urlsplit(url).netloc)
            raise

    def _show(self, file: SourceFile, received: int) -> None:
        self.advance(received - self._bytes_shown.get(file.path, 0))
        self._bytes_shown[file.path] = received


def _copy(origin: Path, copy: Path) -> None:
    if not origin.is_file():
        raise FileNotFoundError("there is no such file")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(origin, copy)


def _difference(path: Path, file: SourceFile) -> str | None:
    """How a file on disk differs from the one listed, if it does."""
    size = path.stat().st_size
    if size != file.size:
        return f"it has {size:,} bytes, not {file.size:,}"
    with path.open("rb") as content:
        checksum = hashlib.file_digest(content, "sha256").hexdigest()
    if checksum != file.sha256.lower():
        return f"its SHA-256 checksum begins {checksum[:12]}, not {file.sha256[:12]}"
    return None


def _means_missing(error: OSError) -> bool:
    if isinstance(error, HTTPError):
        return error.code == HTTPStatus.NOT_FOUND
    return isinstance(error, FileNotFoundError)

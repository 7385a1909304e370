"""Downloads one file, resuming where an earlier attempt stopped."""

import re
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from http.client import HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from procbench import InputError
from procbench_datasets.fetch import retries
from procbench_datasets.fetch.retries import MoreToCome, PermanentError, with_retries

ShowProgress = Callable[[int, int | None], None]
"""Takes the bytes that have arrived, and the file's size if it is known."""

_CHUNK_BYTES = 2**20
_CONTENT_RANGE = re.compile(r"bytes (?P<first>\d+)-\d+/(?:(?P<total>\d+)|\*)")


def download(
    url: str,
    target: Path,
    show: ShowProgress,
    *,
    size: int | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Complete `target` from `url`, or raise `OSError` and keep what has arrived beside it.

    `size` is what the file should have. Setting `stop` ends the transfer from another thread.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    transfer = _Transfer(url, part_file(target), size, show, stop or threading.Event())
    transfer.part.touch()
    try:
        with_retries(transfer.resume, transfer.received, transfer.stop)
    except OSError:
        if transfer.received() == 0:
            transfer.part.unlink()
            transfer.version_file.unlink(missing_ok=True)
        raise
    transfer.part.replace(target)
    transfer.version_file.unlink(missing_ok=True)


def part_file(target: Path) -> Path:
    """Where the unfinished download of `target` is kept."""
    return target.with_name(f"{target.name}.part")


@dataclass(frozen=True)
class _Transfer:
    url: str
    part: Path
    size: int | None
    show: ShowProgress
    stop: threading.Event

    @property
    def version_file(self) -> Path:
        """Holds the server's tag or date for the version of the file that `part` begins."""
        return self.part.with_name(f"{self.part.name}.version")

    def received(self) -> int:
        return self.part.stat().st_size

    def resume(self) -> None:
        """Ask for the bytes that `part` lacks, and append them. Returns only if it is whole."""
        before = self.received()
        try:
            response = urlopen(self._request(before), timeout=retries.TIMEOUT_SECONDS)
        except HTTPError as error:
            if before == 0 or error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            self._check_nothing_is_left(error)
            return
        with response:
            if before > 0 and response.headers.get_content_type() == "text/html":
                raise OSError("the server sent a web page in place of the rest")
            first, total = self._extent(response)
            self._check_room(response)
            if first == 0:
                self._remember_version(response)
            self._save_body(response, first, total or self.size)
            is_whole_reply = response.status != HTTPStatus.PARTIAL_CONTENT and response.chunked
        if not is_whole_reply:
            self._check_complete(total or self.size, before)

    def _request(self, offset: int) -> Request:
        headers = {"User-Agent": "procbench"}
        if offset > 0:
            headers["Range"] = f"bytes={offset}-"
            # If the file has changed since, the server then sends the whole of the new one.
            if self.version_file.exists():
                headers["If-Range"] = self.version_file.read_text(encoding="latin-1")
        return Request(self.url, headers=headers)

    def _check_nothing_is_left(self, refusal: HTTPError) -> None:
        total = refusal.headers.get("Content-Range", "").rpartition("/")[2]
        if total.isdecimal() and int(total) != self.received():
            self.part.write_bytes(b"")
            raise OSError("the file on the server has changed")

    def _extent(self, response: HTTPResponse) -> tuple[int, int | None]:
        """Where in the file the reply starts, and the file's size if the server says it."""
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            return 0, response.length
        stated = response.headers.get("Content-Range", "")
        match = _CONTENT_RANGE.fullmatch(stated.strip())
        if match is None or int(match["first"]) > self.received():
            raise OSError(f"the server sent a part that we didn't ask for ({stated})")
        return int(match["first"]), int(match["total"]) if match["total"] else None

    def _check_room(self, response: HTTPResponse) -> None:
        if response.length and response.length > shutil.disk_usage(self.part).free:
            gigabytes = response.length / 1e9
            raise InputError(
                f"{self.url} needs {gigabytes:.1f} GB, more than is free on this disk."
            )

    def _remember_version(self, response: HTTPResponse) -> None:
        version = response.headers.get("ETag")
        if version is None or version.startswith("W/"):  # If-Range takes no weak tag.
            version = response.headers.get("Last-Modified")
        if version:
            self.version_file.write_text(version, encoding="latin-1")
        else:
            self.version_file.unlink(missing_ok=True)

    def _save_body(self, response: HTTPResponse, first: int, total: int | None) -> None:
        with self.part.open("r+b") as file:
            file.truncate(first)
            file.seek(first)
            # read1 returns what has arrived, so a timeout loses none of it.
            for chunk in iter(partial(response.read1, _CHUNK_BYTES), b""):
                if self.stop.is_set():
                    raise PermanentError("stopped")
                if self.size is not None and file.tell() + len(chunk) > self.size:
                    file.truncate(0)
                    raise PermanentError(f"it is longer than the {self.size:,} bytes expected")
                file.write(chunk)
                self.show(file.tell(), total)
        # This counts the bytes still to come, and is None if the server doesn't say.
        if response.length:
            raise OSError(f"the transfer broke off {response.length:,} bytes early")

    def _check_complete(self, total: int | None, before: int) -> None:
        received = self.received()
        if total is not None and received < total:
            raise MoreToCome(f"the transfer broke off {total - received:,} bytes early")
        # Without a size, a cut looks like the end. It is the end if asking again brings no more.
        if total is None and received != before:
            raise MoreToCome("the server doesn't say how long the file is, and its replies differ")

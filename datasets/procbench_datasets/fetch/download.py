"""Downloads one file, resuming where an earlier attempt stopped."""

import shutil
import time
from functools import partial
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from procbench import InputError
from procbench_datasets.extra import video_extra
from procbench_datasets.progress import progress_bar

RETRY_PAUSES = (0.5, 2, 8)
"""The seconds before each retry. The count starts anew whenever an attempt gets further."""
TIMEOUT_SECONDS = 30

_TEMPORARY_CLIENT_ERRORS = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_CHUNK_BYTES = 2**20


def download(url: str, target: Path) -> None:
    """Complete `target` from `url`, or raise `OSError` and keep what has arrived."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if urlsplit(url).hostname == "drive.google.com":
        _download_from_drive(url, target)
        return
    part_file = target.with_name(f"{target.name}.part")
    part_file.touch()
    _resume_with_retries(url, part_file)
    part_file.replace(target)


def _resume_with_retries(url: str, part_file: Path) -> None:
    largest_size = part_file.stat().st_size
    retries = 0
    while True:
        try:
            _resume(url, part_file)
            return
        except (OSError, HTTPException) as error:
            if _is_permanent(error):
                raise
            size = part_file.stat().st_size
            if size > largest_size:
                largest_size = size
                retries = 0
            if retries == len(RETRY_PAUSES):
                raise OSError(f"{error}, after {retries} retries") from error
            time.sleep(RETRY_PAUSES[retries])
            retries += 1


def _is_permanent(error: Exception) -> bool:
    if not isinstance(error, HTTPError):
        return False
    is_server_error = error.code >= HTTPStatus.INTERNAL_SERVER_ERROR
    return not is_server_error and error.code not in _TEMPORARY_CLIENT_ERRORS


def _resume(url: str, part_file: Path) -> None:
    """Ask for the bytes that `part_file` lacks, and append them."""
    offset = part_file.stat().st_size
    headers = {"User-Agent": "procbench"}
    if offset > 0:
        headers["Range"] = f"bytes={offset}-"
    try:
        response = urlopen(Request(url, headers=headers), timeout=TIMEOUT_SECONDS)
    except HTTPError as error:
        if offset > 0 and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # Nothing is left to get. Unpacking will tell whether it is sound.
        raise
    with response:
        if offset > 0 and response.headers.get_content_type() == "text/html":
            raise OSError("the server sent a web page in place of the rest")
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            offset = 0  # The server sends the whole file.
        if response.length and response.length > shutil.disk_usage(part_file).free:
            gigabytes = response.length / 1e9
            raise InputError(f"{url} needs {gigabytes:.1f} GB, more than is free on this disk.")
        _save_body(response, part_file, offset)


def _save_body(response: HTTPResponse, part_file: Path, offset: int) -> None:
    # `response.length` counts the bytes still to come, and is None if the server doesn't say.
    total = offset + response.length if response.length else None
    with (
        progress_bar(part_file.stem, total=total) as advance,
        part_file.open("ab" if offset > 0 else "wb") as file,
    ):
        advance(offset)
        # read1 returns what has arrived, so a timeout loses none of it.
        for chunk in iter(partial(response.read1, _CHUNK_BYTES), b""):
            file.write(chunk)
            advance(len(chunk))
    if response.length:
        raise OSError(f"the transfer broke off {response.length:,} bytes early")


def _download_from_drive(url: str, target: Path) -> None:
    """Drive puts a confirmation page before large files, which gdown knows how to pass."""
    with video_extra():
        import gdown

    try:
        gdown.download(url, str(target), resume=True, use_cookies=False)
    except Exception as error:  # gdown's errors have no common base in all its versions.
        raise OSError(f"{error}\nGet it in a browser, and pass the file to --from.") from error

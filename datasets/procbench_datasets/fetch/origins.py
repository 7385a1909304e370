"""Reads the values of `--from`."""

import hashlib
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from procbench import InputError
from procbench_datasets.fetch.drive import is_on_drive

Origin = str | Path
"""A web address, or a file or folder of the user's."""

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")


def parse_origin(text: str) -> Origin:
    if "://" not in text:
        path = Path(text).expanduser()
        if not path.exists():
            raise InputError(f"--from {text}: there is no such file or folder.")
        return path
    try:
        url = urlsplit(text)
        is_web_address = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError as error:
        raise InputError(f"--from {text}: {error}.") from None
    if not is_web_address:
        raise InputError(f"--from {text}: expected an http or https address, or a path.")
    if not text.isascii() or " " in text:
        raise InputError(f"--from {text}: write spaces and accents as a browser does, like %20.")
    return text


def archive_name(origin: Origin) -> str | None:
    """The name to keep an archive under. None if the origin is a folder or a mirror."""
    if isinstance(origin, Path):
        return origin.name if origin.is_file() else None
    url = urlsplit(origin)
    file_name = PurePosixPath(url.path).name
    if file_name.lower().endswith(_ARCHIVE_SUFFIXES):
        return file_name
    if url.query or is_on_drive(origin):  # A download link that doesn't name its file.
        return f"download-{hashlib.sha256(origin.encode()).hexdigest()[:8]}"
    return None


def subfolder(origin: Origin, name: str) -> Origin:
    return origin / name if isinstance(origin, Path) else f"{origin.rstrip('/')}/{name}"

"""Folders and text, as people's computers save them."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from procbench.errors import InputError
from procbench.io.limits import MAX_TEXT_BYTES

_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head)\b", re.I)
_LFS_POINTER = b"version https://git-lfs"
_NO_DATA = {"__MACOSX", "Thumbs.db", "desktop.ini"}


def scan(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, in name order, without hidden files. Nothing if there is no folder."""
    try:
        with os.scandir(folder) as entries:
            shown = [
                entry
                for entry in entries
                if not entry.name.startswith((".", "~$")) and entry.name not in _NO_DATA
            ]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}.") from None
    return sorted(shown, key=lambda entry: entry.name)


def list_folders(folder: Path) -> dict[str, Path]:
    """List a folder's subfolders, without hidden ones.

    Args:
        folder: Where to look. A missing folder has none.

    Returns:
        Each subfolder under its name, in name order.

    Example:
        >>> Path("data/tea").mkdir(parents=True)
        >>> Path("data/.git").mkdir()
        >>> list(io.list_folders(Path("data")))
        ['tea']
    """
    return {composed(entry.name): folder / entry.name for entry in scan(folder) if entry.is_dir()}


def list_files(folder: Path, suffixes: Sequence[str] | None) -> dict[str, list[Path]]:
    """List a folder's files of some kinds, without hidden ones.

    Args:
        folder: Where to look. A missing folder has none.
        suffixes: In lower case, with the dot. They match in any case, and "" matches no suffix.
            None matches every file.

    Returns:
        The files under their names without suffix, each list in the order of `suffixes`.

    Example:
        >>> for name in ("a.TXT", "a.npy", "b.mp4"):
        ...     Path(name).touch()
        >>> found = io.list_files(Path("."), [".npy", ".txt"])
        >>> list(found), [path.name for path in found["a"]]
        (['a'], ['a.npy', 'a.TXT'])
    """
    found: dict[str, list[Path]] = {}
    for entry in scan(folder):
        stem, dot, ending = entry.name.rpartition(".")
        suffix = dot + ending.lower() if dot else ""
        if (suffixes is None or suffix in suffixes) and not entry.is_dir():
            found.setdefault(composed(stem or ending), []).append(folder / entry.name)
    for paths in found.values():
        if len(paths) > 1 and suffixes is not None:
            paths.sort(key=lambda path: suffixes.index(path.suffix.lower()))
    return found


def composed(name: str) -> str:
    """One spelling for accents, which macOS stores apart from their letters."""
    return unicodedata.normalize("NFC", name)


def check_download(path: Path, head: bytes) -> None:
    """Refuse what a failed download leaves in place of a file."""
    if _WEB_PAGE.match(head):
        raise InputError(f"{path}: this is a web page, not data. Download the file again.")
    if head.startswith(_LFS_POINTER):
        raise InputError(f"{path}: this is a Git LFS pointer, not data. Run `git lfs pull`.")


def read_text(path: Path, *, errors: str = "strict", limit: int = MAX_TEXT_BYTES) -> str:
    r"""Read a text file.

    Args:
        path: A file in UTF-8, UTF-16 or UTF-32.
        errors: What to do with bytes that are not text, as for `bytes.decode`.
        limit: The most bytes to accept.

    Returns:
        The text, with plain newlines.

    Raises:
        InputError: The file is unreadable, too large, not text, or left by a failed download.

    Example:
        >>> _ = Path("a.txt").write_bytes("sauté\r\n".encode("utf-16"))
        >>> io.read_text(Path("a.txt"))
        'sauté\n'
    """
    try:
        with path.open("rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise InputError(f"{path}: larger than the limit of {limit // 2**20:,} MB.")
            data = file.read()
        check_download(path, data[:200])
        text = data.decode(json.detect_encoding(data), errors)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not Unicode text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path}: not a text file, or one that was only partly written.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

"""Finds or makes, for each recording, a video file that browsers play."""

import hashlib
import os
import re
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from procbench import InputError, atomic_write

_COPIES_FOLDER = "playable"
_COPY_NAME = re.compile(r"[0-9a-f]{16}\.mp4")


def playable_videos(videos: Mapping[str, Path], out: Path) -> tuple[dict[str, Path], list[str]]:
    """Each recording's own file or a copy in `out`, and a note on each that has neither."""
    if find_spec("av") is None:
        return dict(videos), []
    from procbench_datasets.video.playable import plays_in_browsers

    playable = {}
    notes = []
    for name, path in videos.items():
        try:
            playable[name] = path if plays_in_browsers(path) else _copy(path, out)
        except InputError as error:
            # Its features were readable, so the result stands without its video.
            notes.append(f"{name} can't be played. {error}")
    for path in out.glob(f"{_COPIES_FOLDER}/*"):
        if _COPY_NAME.fullmatch(path.name) and path not in playable.values():
            path.unlink()
    return playable, notes


def relative_url(path: Path, folder: Path) -> str:
    """A file's address as seen from a folder, so that the two can be moved together."""
    try:
        return f"./{quote_path(os.path.relpath(path, folder))}"
    except ValueError:  # They are on different drives.
        return path.as_uri()


def quote_path(path: str) -> str:
    return quote(os.fsencode(path.replace(os.sep, "/")))


def _copy(path: Path, out: Path) -> Path:
    """A copy is named after the state of its original, so that it is made only once."""
    from procbench_datasets.video.playable import write_playable_copy

    state = path.stat()
    key = hashlib.sha256(ascii([str(path), state.st_size, state.st_mtime_ns]).encode())
    copy = out / _COPIES_FOLDER / f"{key.hexdigest()[:16]}.mp4"
    if not copy.exists():
        print(f"Browsers can't play {path.name}. Writing a small copy.", file=sys.stderr)
        with atomic_write(copy) as file:
            write_playable_copy(path, file)
    return copy

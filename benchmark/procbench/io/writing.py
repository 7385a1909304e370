"""Writes videos for other programs to read, as one task of the `folder` layout without labels."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from procbench.contracts.data import Caption, Video
from procbench.errors import InputError

# Readers skip hidden files, and the rest would leave the folder or break a line.
_NO_FILE_NAME = re.compile(r"^$|^\.|[/\\\x00-\x1f]")


def named_path(folder: Path, name: str, suffix: str = "") -> Path:
    """Give the path of the file or folder that is named after a task or video.

    Args:
        folder: Where it lies.
        name: The name of the task or video.
        suffix: What follows the name, such as ".npy".

    Returns:
        A path directly in `folder`.

    Raises:
        InputError: The name is empty, starts with a dot, or holds a slash or a control character.

    Example:
        >>> io.named_path(Path("labels"), "take 1", ".txt").name
        'take 1.txt'
    """
    if _NO_FILE_NAME.search(name):
        raise InputError(
            f"{name!r} can't name a file: it must not start with a dot, or hold a slash or a "
            "control character."
        )
    return folder / f"{name}{suffix}"


def write_videos(folder: Path, videos: Sequence[Video]) -> None:
    """Write the features, superframes and subtitles that some videos have.

    Args:
        folder: Gets `features/<video>.npy`, `superframes/<video>.txt` and `subtitles/<video>.srt`.
        videos: The videos of one task.

    Raises:
        InputError: A video's name can't name a file.
        OSError: A file exists already, or can't be written.

    Example:
        >>> io.write_videos(Path("tea"), [procbench.Video.from_features("a", [[1], [3]])])
        >>> np.load("tea/features/a.npy").tolist()
        [[1.0], [3.0]]
    """
    for video in videos:
        if video.read is not None:
            # Row by row, as a reader without NumPy expects.
            features = np.ascontiguousarray(video.features())
            np.save(_new_file(folder / "features", video.name, ".npy"), features)
        if video.superframes is not None:
            path = _new_file(folder / "superframes", video.name, ".txt")
            np.savetxt(path, video.superframes, fmt="%d")
        if video.narration:
            path = _new_file(folder / "subtitles", video.name, ".srt")
            path.write_text(_subrip(video.narration), encoding="utf-8")


def _new_file(folder: Path, name: str, suffix: str) -> Path:
    path = named_path(folder, name, suffix)
    folder.mkdir(parents=True, exist_ok=True)
    # Two names may be one file, where the system ignores letter case.
    path.touch(exist_ok=False)
    return path


def _subrip(captions: Sequence[Caption]) -> str:
    cues = []
    for number, caption in enumerate(captions, start=1):
        text = html.escape(" ".join(caption.text.split()), quote=False)
        cues.append(f"{number}\n{_clock(caption.start)} --> {_clock(caption.end)}\n{text}\n")
    return "\n".join(cues)


def _clock(time: float) -> str:
    seconds, milliseconds = divmod(round(1000 * max(time, 0)), 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02},{milliseconds:03}"

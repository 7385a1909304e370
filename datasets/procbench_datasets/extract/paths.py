"""Which videos a folder holds, and where their features and superframes go."""

import itertools
import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from procbench import InputError, io
from procbench_datasets.reading.files import VIDEO_SUFFIXES, contains_any, locate
from procbench_datasets.reading.settings import SETTINGS_FILE

_PUBLISHED_TASK_MARKERS = ("data.mat", "annot")
"""What only a task of ProceL or of Inria holds."""
_TASK_MARKERS = ("labels", "features", *_PUBLISHED_TASK_MARKERS)


@dataclass(frozen=True)
class VideoPaths:
    """A video file, and the files that extraction writes for it."""

    video: Path
    task_folder: Path
    """The folder that gets features/ and superframes/."""
    root: Path
    """The folder that gets dataset.yaml and the manifest."""

    @property
    def features(self) -> Path:
        return self.task_folder / "features" / f"{self.video.stem}.npy"

    @property
    def superframes(self) -> Path:
        return self.task_folder / "superframes" / f"{self.video.stem}.txt"

    @property
    def key(self) -> str:
        return manifest_key(self.features, self.root)


def manifest_key(extracted_file: Path, root: Path) -> str:
    """<task>/<video>, or <video> in a flat folder, spelled alike on every system."""
    task_folder = extracted_file.parent.parent
    relative = (task_folder / extracted_file.stem).relative_to(root).as_posix()
    valid_unicode = os.fsencode(relative).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", valid_unicode)


def find_videos(data: Path, out: Path | None) -> tuple[Path, list[VideoPaths]]:
    """The root of the output, and the videos at or near `data`."""
    if not data.is_dir():
        raise InputError(f"{data} is not a folder. Point to the videos with --data PATH.")
    if out is not None and out.is_file():
        raise InputError(f"{out} is a file. --out must name a folder.")
    data = data.resolve()
    if out is None and data.name == "videos" and contains_any(data.parent, _TASK_MARKERS):
        data = data.parent
    source = locate(data, _has_videos, try_parent=False)
    if source is None:
        raise InputError(
            f"No videos in {data}. Expected <task>/videos/<video>.mp4, or a folder of video files "
            f"({' '.join(VIDEO_SUFFIXES)})."
        )
    tasks = _task_folders(source)
    if out is None and not tasks and _is_task_of_larger_dataset(source):
        # It must get the same features as the other tasks, so it shares their manifest.
        tasks = [source]
        source = source.parent

    root = out or source
    if not tasks:
        return root, [VideoPaths(video, root, root) for video in _own_videos(source)]
    videos = []
    for task in tasks:
        videos += [VideoPaths(video, root / task.name, root) for video in _videos(task / "videos")]
    return root, videos


def extracted_files(root: Path) -> Iterator[Path]:
    """Every file of features or superframes in a dataset."""
    for folder in _output_folders(root):
        yield from _visible_entries(folder)


def set_aside(root: Path) -> list[Path]:
    """Rename the folders of features and superframes, and return their new names."""
    folders = _output_folders(root)
    for number in itertools.count(1):
        targets = [folder.with_name(f"{folder.name}-old{number}") for folder in folders]
        if not any(target.exists() for target in targets):
            break
    for folder, target in zip(folders, targets, strict=True):
        folder.rename(target)
    return targets


def _output_folders(root: Path) -> list[Path]:
    """The folders of features and superframes that aren't empty."""
    folders = []
    for task_folder in [root, *_visible_entries(root)]:
        folders += [task_folder / "features", task_folder / "superframes"]
    return [folder for folder in folders if _visible_entries(folder)]


def _is_task_of_larger_dataset(folder: Path) -> bool:
    if not _videos(folder / "videos"):
        return False
    return contains_any(folder, _PUBLISHED_TASK_MARKERS) or (folder.parent / SETTINGS_FILE).exists()


def _has_videos(folder: Path) -> bool:
    return bool(_task_folders(folder) or _own_videos(folder))


def _task_folders(root: Path) -> list[Path]:
    return [task for task in _visible_entries(root) if _videos(task / "videos")]


def _own_videos(folder: Path) -> list[Path]:
    return _videos(folder) or _videos(folder / "videos")


def _videos(folder: Path) -> list[Path]:
    by_name = io.list_files(folder, VIDEO_SUFFIXES)
    return sorted(path for paths in by_name.values() for path in paths)


def _visible_entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*")) if folder.is_dir() else []

"""Where extracted files go, and the record that keeps one folder to one kind of feature."""

import hashlib
import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from procbench import InputError, atomic_write, io
from procbench_datasets.extract.specs import VIDEO_SUFFIXES
from procbench_datasets.reading.base import SETTINGS_FILE, locate

RECORD = "extraction.json"
FITTED = "extraction.npz"

_ENDS = 1 << 16
_PARTS = ("data.mat", "annot")
"""What only a task of ProceL or of Inria holds."""


@dataclass(frozen=True)
class Job:
    """A video, and the folder that gets its features/ and superframes/."""

    video: Path
    home: Path
    root: Path

    @property
    def key(self) -> str:
        return _key(self.features, self.root)

    @property
    def features(self) -> Path:
        return self.home / "features" / f"{self.video.stem}.npy"

    @property
    def superframes(self) -> Path:
        return self.home / "superframes" / f"{self.video.stem}.txt"

    def signature(self) -> str:
        """Changes when the video is replaced, but not when it is copied to another machine."""
        with self.video.open("rb") as file:
            start = file.read(_ENDS)
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - _ENDS))
            return f"{size}-{hashlib.sha256(start + file.read()).hexdigest()[:16]}"


class Extraction(BaseModel):
    """The content of extraction.json."""

    format_version: Literal[1] = 1
    extractor: str
    params: dict[str, Any]
    fps: float
    videos: dict[str, str | None] = {}
    """Each video's signature, or None from when its extraction starts until it has finished."""

    @classmethod
    def read(cls, root: Path) -> Self | None:
        path = root / RECORD
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else None
        except ValidationError as error:
            raise InputError(
                f"{path} is damaged, or from a newer procbench ({error.errors()[0]['msg']}). "
                "Delete it and add --force to start again."
            ) from None

    def write(self, root: Path) -> None:
        with atomic_write(root / RECORD) as file:
            file.write(self.model_dump_json(indent=1).encode())

    def mark(self, job: Job, signature: str | None) -> None:
        self.videos[job.key] = signature
        self.write(job.root)

    def has(self, job: Job) -> bool:
        files = job.features.exists() and job.superframes.exists()
        return files and self.videos.get(job.key) == job.signature()

    @property
    def features(self) -> str:
        """The feature set's short name, such as timm-resnet18.a1_in1k-224. It holds no path."""
        parts = [self.extractor, *self.params.values()]
        return "-".join(Path(str(part)).name for part in parts)

    def same_features(self, other: Self) -> bool:
        return self.model_dump(exclude={"videos"}) == other.model_dump(exclude={"videos"})


def find_jobs(data: Path, out: Path | None) -> tuple[Path, list[Job]]:
    """The folder that gets dataset.yaml, and the videos at or near `data`."""
    if not data.is_dir():
        raise InputError(f"{data} is not a folder. Point to the videos with --data PATH.")
    data = data.resolve()
    if out is None and data.name == "videos" and _holds(data.parent, "labels", "features", *_PARTS):
        data = data.parent
    root = locate(data, lambda at: _tasks(at) or _own_videos(at), above=False)
    if root is None:
        raise InputError(
            f"No videos in {data}. Expected <task>/videos/<video>.mp4, or a folder of video files "
            f"({' '.join(sorted(VIDEO_SUFFIXES))})."
        )
    tasks = _tasks(root)
    # One task of a larger dataset must get the same features as the others.
    one_of_many = _holds(root, *_PARTS) or _holds(root.parent, SETTINGS_FILE)
    if one_of_many and out is None and not tasks and _videos(root / "videos"):
        root, tasks = root.parent, [root]
    target = out or root
    if not tasks:
        return target, [Job(video, target, target) for video in _own_videos(root)]
    return target, [
        Job(video, target / task.name, target)
        for task in tasks
        for video in _videos(task / "videos")
    ]


def extracted_files(root: Path) -> Iterator[tuple[str, Path]]:
    """Every file of features or superframes in a dataset, with its key as in `Job`."""
    for folder in _output_folders(root):
        for path in _visible(folder):
            yield _key(path, root), path


def set_aside(root: Path) -> list[Path]:
    """Rename the folders of features and superframes, and give their new names."""
    folders = _output_folders(root)
    suffix = next(
        suffix
        for suffix in (f"-old{number}" for number in count(1))
        if not any(folder.with_name(folder.name + suffix).exists() for folder in folders)
    )
    return [folder.rename(folder.with_name(folder.name + suffix)) for folder in folders]


def _key(extracted: Path, root: Path) -> str:
    """<task>/<video>, or <video> in a flat folder, spelled alike on every system."""
    place = (extracted.parent.parent / extracted.stem).relative_to(root).as_posix()
    return unicodedata.normalize("NFC", os.fsencode(place).decode(errors="backslashreplace"))


def _output_folders(root: Path) -> list[Path]:
    homes = [root, *_visible(root)]
    return [
        home / kind
        for home in homes
        for kind in ("features", "superframes")
        if _visible(home / kind)
    ]


def _tasks(root: Path) -> list[Path]:
    return [task for task in _visible(root) if _videos(task / "videos")]


def _own_videos(folder: Path) -> list[Path]:
    return _videos(folder) or _videos(folder / "videos")


def _videos(folder: Path) -> list[Path]:
    return sorted(chain(*io.list_files(folder, sorted(VIDEO_SUFFIXES)).values()))


def _holds(folder: Path, *names: str) -> bool:
    return any((folder / name).exists() for name in names)


def _visible(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*")) if folder.is_dir() else []

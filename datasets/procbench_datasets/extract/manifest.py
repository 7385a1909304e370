"""What a folder remembers of its extraction, so that it resumes and never mixes features.

The manifest names the extractor as the user did, and holds no module path or hash of installed
code. So an upgrade of procbench leaves extracted features valid.
"""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from procbench import InputError, atomic_write
from procbench_datasets.extract.paths import VideoPaths

MANIFEST_FILE = "extraction.json"
FITTED_FILE = "extraction.npz"
_SIGNATURE_BYTES = 2**16


class Manifest(BaseModel):
    """The content of extraction.json."""

    format_version: Literal[1] = 1
    extractor: str
    params: dict[str, Any]
    fps: float
    videos: dict[str, str | None] = {}
    """Each video's signature, or None from when its extraction starts until it has finished."""
    file_versions: list[str] = []
    """For an extractor given as file.py:Class, a hash of each version that was extracted with."""

    @classmethod
    def read(cls, root: Path) -> Self | None:
        path = root / MANIFEST_FILE
        if not path.exists():
            return None
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise InputError(
                f"{path} is damaged, or from a newer procbench ({error.errors()[0]['msg']}). "
                "Delete it and add --force to start again."
            ) from None

    def write(self, root: Path) -> None:
        with atomic_write(root / MANIFEST_FILE) as file:
            file.write(self.model_dump_json(indent=1).encode())

    def save_started(self, paths: VideoPaths) -> None:
        self.videos[paths.key] = None
        self.write(paths.root)

    def save_finished(self, paths: VideoPaths) -> None:
        self.videos[paths.key] = _signature(paths.video)
        self.write(paths.root)

    def add_file_version(self, version: str | None) -> None:
        if version is not None and version not in self.file_versions:
            self.file_versions.append(version)

    def is_finished(self, paths: VideoPaths) -> bool:
        """Whether the extracted files exist, and came from the video as it is now."""
        if not paths.features.exists() or not paths.superframes.exists():
            return False
        return self.videos.get(paths.key) == _signature(paths.video)

    @property
    def any_finished(self) -> bool:
        return any(self.videos.values())

    @property
    def feature_set(self) -> str:
        """A short name, such as timm-resnet18.a1_in1k-224. Of a path it keeps the last part."""
        parts = [self.extractor, *self.params.values()]
        return "-".join(Path(str(part)).name for part in parts)

    def has_same_features(self, other: Self) -> bool:
        return (self.extractor, self.params, self.fps) == (other.extractor, other.params, other.fps)


def read_fitted(root: Path) -> dict[str, NDArray[Any]]:
    """The arrays that the extractor's `fit` returned."""
    path = root / FITTED_FILE
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            return dict(archive)
    except Exception as error:  # A damaged archive fails in many ways, all with the same remedy.
        raise InputError(
            f"Can't read what the extractor learned from {path} ({error}). "
            "Add --force to extract everything anew."
        ) from error


def write_fitted(root: Path, fitted: Mapping[str, NDArray[Any]]) -> None:
    with atomic_write(root / FITTED_FILE) as file:
        np.savez(file, allow_pickle=False, **fitted)


def _signature(video: Path) -> str:
    """Changes when the video is replaced, but not when it is copied to another machine."""
    with video.open("rb") as file:
        head = file.read(_SIGNATURE_BYTES)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _SIGNATURE_BYTES))
        tail = file.read()
    return f"{size}-{hashlib.sha256(head + tail).hexdigest()[:16]}"

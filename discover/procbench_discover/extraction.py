"""Extracts features into the cache, and keeps the extractor with a procedure."""

import hashlib
import io
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import procbench
from procbench import InputError
from procbench_datasets.extract.manifest import FITTED_FILE, MANIFEST_FILE, Manifest, read_fitted
from procbench_datasets.extract.own_file import absolute_name, file_version, source_file
from procbench_datasets.extract.paths import VideoPaths, find_videos

log = logging.getLogger("procbench")


@dataclass(frozen=True)
class ExtractorChoice:
    """How to turn videos into features. What is None takes extraction's default."""

    name: str | None
    params: Mapping[str, Any]
    fps: float | None
    fitted: Mapping[str, NDArray[Any]] | None = None
    """What it learned from a procedure's videos. None if it is yet to learn."""
    file_versions: Sequence[str] = ()
    """For one given as file.py:Class, the versions of that file that a procedure was made with."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """The extractor that a folder's features were made with, if the folder says."""
        manifest = Manifest.read(folder)
        if manifest is None or not (folder / FITTED_FILE).is_file():
            return None
        fitted = read_fitted(folder)
        return cls(
            manifest.extractor, manifest.params, manifest.fps, fitted, manifest.file_versions
        )

    def warn_if_edited(self) -> None:
        if self.name and self.file_versions and file_version(self.name) not in self.file_versions:
            log.warning(
                "%s was edited after the procedure was found. If the edit changes its features, "
                "the steps will be wrong until you run discover again.",
                self.name,
            )

    def files(self) -> dict[str, bytes]:
        """What `read` needs, by file name."""
        assert self.name is not None and self.fps is not None and self.fitted is not None
        manifest = Manifest(
            # The procedure may be applied from another working directory.
            extractor=absolute_name(self.name),
            params=dict(self.params),
            fps=self.fps,
            file_versions=list(self.file_versions),
        )
        arrays = io.BytesIO()
        np.savez(arrays, allow_pickle=False, **self.fitted)
        return {
            MANIFEST_FILE: manifest.model_dump_json(indent=1).encode(),
            FITTED_FILE: arrays.getvalue(),
        }


def extract_to_cache(
    source: Path, videos: Sequence[Path] | None, choice: ExtractorChoice, device: str
) -> tuple[Path, list[str]]:
    """Returns the folder with the features, and a message for each video that is broken.

    `videos` are those to extract, or None for those that `data extract` finds in `source`.
    """
    # Imported here, because it needs the video extra and feature files don't.
    from procbench_datasets.extract.folder import extract_videos

    out = cache_folder(source, choice)
    if videos is None:
        _, paths = find_videos(source, out)
    else:
        root = source if source.is_dir() else source.parent
        paths = [VideoPaths(video, out / video.parent.relative_to(root), out) for video in videos]
    summary = extract_videos(
        out,
        paths,
        extractor=choice.name,
        params=choice.params,
        fps=choice.fps,
        device=device,
        fitted=choice.fitted,
    )
    if summary.with_features == 0:
        raise InputError(f"None of the videos in {source} could be read.")
    return out, summary.broken


def cache_folder(source: Path, choice: ExtractorChoice) -> Path:
    """Where the features of these videos, extracted in this way, are kept."""
    # Users' caches are named after these exact strings. Any change would extract everything again.
    key_parts = ["extract", "folder", f"--data={source.resolve()}"]
    if choice.name:
        key_parts.append(f"--extractor={choice.name}")
    if choice.fps is not None:
        key_parts.append(f"--fps={choice.fps}")
    for name, value in sorted(choice.params.items()):
        key_parts.append(f"--param={name}={value}")
    key = hashlib.sha256(ascii(key_parts).encode())

    file = source_file(choice.name or "")
    if file is not None and file.is_file():
        key.update(file.read_bytes())  # It runs again when its file is edited.
    for name, array in sorted((choice.fitted or {}).items()):
        key.update(name.encode() + array.tobytes())
    return procbench.cache_folder() / "extracted" / key.hexdigest()[:16]

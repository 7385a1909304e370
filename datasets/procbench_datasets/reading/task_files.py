"""The subfolders that a task has in the `folder` layout, in ProceL and in Inria's raw release."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from procbench import InputError, Ints, io
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import (
    FEATURE_SUFFIXES,
    files_by_name,
    subtitle_files,
    video_files,
)
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matrices import FeatureMatrix

_MAX_ROW_DIGITS = 9


@dataclass(frozen=True)
class TaskFiles:
    """A task's files by video name."""

    features: dict[str, list[Path]]
    superframes: dict[str, Path]
    subtitles: dict[str, Path]
    videos: dict[str, Path]

    @classmethod
    def find(cls, folder: Path, extracted: Path | None = None) -> Self:
        """The features and superframes are taken from `extracted`, if that is given."""
        extracted = extracted or folder
        subtitles = folder / "subtitles"
        return cls(
            features=io.list_files(extracted / "features", FEATURE_SUFFIXES),
            superframes=files_by_name(extracted / "superframes", (".txt",)),
            subtitles=subtitle_files(subtitles) | subtitle_files(subtitles / "manual"),
            videos=video_files(folder / "videos"),
        )

    def complete(self, entry: VideoEntry, findings: Findings) -> VideoEntry:
        """The entry with its files. Superframes or narration that it already has are kept."""
        superframes = entry.superframes
        if superframes is None:
            superframes = findings.read(_read_superframes, self.superframes.get(entry.name))
        narration = entry.narration
        if not narration:
            narration = findings.read(io.read_subtitles, self.subtitles.get(entry.name)) or ()
        feature_file = findings.single_file(self.features.get(entry.name, []))
        return replace(
            entry,
            features=findings.read(FeatureMatrix.open, feature_file),
            superframes=superframes,
            narration=narration,
            video_file=self.videos.get(entry.name),
        )


def _read_superframes(path: Path) -> Ints:
    words = io.read_text(path).split()
    if not words or not all(word.isdecimal() and len(word) <= _MAX_ROW_DIGITS for word in words):
        raise InputError(f"{path}: expected the first row of each superframe, one on each line.")
    return np.unique([int(word) for word in words])

"""The subfolders that a task has in the `folder` layout, in ProceL and in Inria's raw release."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from procbench import Caption, InputError, Ints, io
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.feature_files import Opener, regroup_features
from procbench_datasets.reading.files import (
    files_by_name,
    list_feature_files,
    may_be_no_subtitles,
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
    openers: dict[str, Opener] = field(default_factory=dict)
    """For the features that aren't one file."""

    @classmethod
    def find(cls, folder: Path, extracted: Path | None = None) -> Self:
        """The features and superframes are taken from `extracted`, if that is given."""
        extracted = extracted or folder
        subtitles = folder / "subtitles"
        return cls(
            features=list_feature_files(extracted / "features"),
            superframes=files_by_name(extracted / "superframes", (".txt",)),
            subtitles=subtitle_files(subtitles) | subtitle_files(subtitles / "manual"),
            videos=video_files(folder / "videos"),
        )

    def regrouped(self, labelled: Collection[str]) -> Self:
        """With the features that are several files for a video, or one file for several."""
        features, openers = regroup_features(self.features, {*labelled, *self.videos})
        return replace(self, features=features, openers=openers)

    def complete(self, entry: VideoEntry, findings: Findings) -> VideoEntry:
        """The entry with its files. Superframes or narration that it already has are kept."""
        superframes = entry.superframes
        if superframes is None:
            superframes = findings.read(_read_superframes, self.superframes.get(entry.name))
        subtitle_file = self.subtitles.get(entry.name)
        narration = entry.narration or _read_narration(subtitle_file, findings)
        feature_file = findings.single_file(self.features.get(entry.name, []))
        if entry.name in self.openers:
            features = findings.read(lambda _: self.openers[entry.name](), findings.root)
        else:
            features = findings.read(FeatureMatrix.open, feature_file)

        paths = [entry.label_file, self.superframes.get(entry.name), self.videos.get(entry.name)]
        paths += [features.path, *features.other_paths] if features else [feature_file]
        if subtitle_file not in findings.unused:
            paths.append(subtitle_file)
        findings.files[entry.task, entry.name] = [path for path in paths if path is not None]
        return replace(
            entry,
            features=features,
            fps=entry.fps or (features.fps if features else None),
            superframes=superframes,
            narration=narration,
            video_file=self.videos.get(entry.name),
        )


def _read_narration(path: Path | None, findings: Findings) -> tuple[Caption, ...]:
    if path is None or not may_be_no_subtitles(path):
        return findings.read(io.read_subtitles, path) or ()
    try:
        return io.read_subtitles(path)
    except InputError as error:
        findings.leave_unused(path, error)
        return ()


def _read_superframes(path: Path) -> Ints:
    words = io.read_text(path).split()
    if not words or not all(word.isdecimal() and len(word) <= _MAX_ROW_DIGITS for word in words):
        raise InputError(f"{path}: expected the first row of each superframe, one on each line.")
    return np.unique([int(word) for word in words])

"""The folders that a task has in our own layout, in ProceL and in Inria's raw release."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from procbench import InputError, Ints, io
from procbench_datasets.extract.specs import VIDEO_SUFFIXES
from procbench_datasets.reading.base import FEATURE_SUFFIXES, SUBTITLE_SUFFIXES, files
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.matrices import Matrix


@dataclass(frozen=True)
class TaskFiles:
    """A task's files by video name."""

    features: dict[str, list[Path]]
    superframes: dict[str, Path]
    subtitles: dict[str, Path]
    videos: dict[str, Path]

    @classmethod
    def find(cls, folder: Path, extracted: Path | None = None) -> "TaskFiles":
        """`extracted` holds the features and superframes, where `folder` doesn't."""
        return cls(
            io.list_files((extracted or folder) / "features", FEATURE_SUFFIXES),
            files((extracted or folder) / "superframes", (".txt",)),
            subtitle_files(folder / "subtitles") | subtitle_files(folder / "subtitles/manual"),
            video_files(folder / "videos"),
        )

    def add(self, builder: Builder, entry: Entry) -> None:
        """Add an entry, with the files that it has here in place of what it lacks."""
        name, superframes = entry.name, entry.superframes
        if superframes is None:
            superframes = builder.read(_read_superframes, self.superframes.get(name))
        narration = entry.narration or builder.read(io.read_subtitles, self.subtitles.get(name))
        features = builder.read(Matrix.open, builder.only(self.features.get(name, [])))
        entry = replace(
            entry,
            features=features,
            superframes=superframes,
            narration=narration or (),
            video_file=self.videos.get(name),
        )
        builder.add(entry)


def video_files(folder: Path) -> dict[str, Path]:
    return files(folder, sorted(VIDEO_SUFFIXES))


def subtitle_files(folder: Path) -> dict[str, Path]:
    """Downloaders put the language before the suffix, as in talk.en.vtt."""
    found = files(folder, SUBTITLE_SUFFIXES)
    english = {
        name.rpartition(".")[0]: path
        for name, path in found.items()
        if name.rpartition(".")[2].partition("-")[0] in ("en", "eng")
    }
    return english | found


def _read_superframes(path: Path) -> Ints:
    words = io.read_text(path).split()
    if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise InputError(f"{path}: expected the first row of each superframe, one on each line.")
    return np.unique(np.array(list(map(int, words))))

"""A unit's prediction, and its stored form: plain arrays in an .npz file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

import numpy as np

from procbench.cache.digest import digest
from procbench.contracts.arrays import Ints

FORMAT_VERSION = 1
_PARTS = ("labels", "representatives", "assignment", "seen")


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a record scored. Each part has one array for each of the record's videos, in order.

    Attributes:
        labels: The cluster of each row. In completion, after linking; empty without features. In
            recognition, the step.
        representatives: In completion, the segments that were seen or chosen.
        assignment: In completion, the representative of each segment.
        seen: In completion, the segments that were revealed.
    """

    labels: Sequence[Ints] = ()
    representatives: Sequence[Ints] = ()
    assignment: Sequence[Ints] = ()
    seen: Sequence[Ints] = ()

    def _arrays(self) -> dict[str, Any]:
        arrays = {"format_version": np.array(FORMAT_VERSION, dtype="<i4")}
        for part in _PARTS:
            videos = getattr(self, part)
            if len(videos):
                arrays[part] = np.concatenate(videos).astype("<i4")
                arrays[f"{part}_lengths"] = np.array([len(ids) for ids in videos], dtype="<i4")
        return arrays

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, Ints]) -> Self:
        parts = {}
        for part in _PARTS:
            if part in arrays:
                video_ends = np.cumsum(arrays[f"{part}_lengths"])
                parts[part] = np.split(arrays[part], video_ends[:-1])
        return cls(**parts)


def prediction_digest(prediction: Prediction) -> str:
    return digest(prediction._arrays())


def save_prediction(file: BinaryIO, prediction: Prediction) -> None:
    np.savez_compressed(file, **prediction._arrays())


def load_prediction(file: BinaryIO) -> Prediction:
    with np.load(file, allow_pickle=False) as archive:
        if archive["format_version"] != FORMAT_VERSION:
            raise ValueError(f"it has format version {archive['format_version']}")
        return Prediction._from_arrays(archive)

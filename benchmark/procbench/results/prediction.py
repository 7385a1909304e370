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
    """One array for each video of the record, in its order. The last three are for completion."""

    labels: Sequence[Ints] = ()
    """The cluster of each row. In completion, after linking; empty where there are no features."""
    representatives: Sequence[Ints] = ()
    assignment: Sequence[Ints] = ()
    """The representative of each segment."""
    seen: Sequence[Ints] = ()

    def _arrays(self) -> dict[str, Any]:
        arrays = {"format_version": np.array(FORMAT_VERSION, dtype="<i4")}
        for part in _PARTS:
            if videos := getattr(self, part):
                arrays[part] = np.concatenate(videos).astype("<i4")
                arrays[f"{part}_lengths"] = np.array([len(ids) for ids in videos], dtype="<i4")
        return arrays

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, Ints]) -> Self:
        return cls(
            **{
                part: np.split(arrays[part], np.cumsum(arrays[f"{part}_lengths"])[:-1])
                for part in _PARTS
                if part in arrays
            }
        )


def prediction_digest(prediction: Prediction) -> str:
    return digest(prediction._arrays())


def save_prediction(file: BinaryIO, prediction: Prediction) -> None:
    np.savez_compressed(file, **prediction._arrays())


def load_prediction(file: BinaryIO) -> Prediction:
    with np.load(file, allow_pickle=False) as archive:
        if archive["format_version"] != FORMAT_VERSION:
            raise ValueError(f"it has format version {archive['format_version']}")
        return Prediction._from_arrays(archive)

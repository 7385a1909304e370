"""Features on disk, read only when a method asks for them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from procbench import Floats, InputError, io


@dataclass(frozen=True)
class FeatureMatrix:
    """One video's features, whose shape is known and whose values are read on use."""

    path: Path
    shape: tuple[int, int]
    read: Callable[[], Floats]
    rows_first: bool = False
    """Whether the layout says that the first axis is time. If not, either axis may be."""
    other_paths: tuple[Path, ...] = ()
    """The other files that belong to it."""
    fps: float | None = None
    """Rows a second, if the files say."""
    notes: tuple[str, ...] = ()
    time_step: float | None = None
    """The rise of its column of times from row to row, in a unit that isn't known."""

    @classmethod
    def open(cls, path: Path, array: str | None = None) -> Self:
        found = io.describe_features(path, array=array)
        read = partial(io.read_features, path, array=array)
        return cls(path, found.shape, read, notes=found.notes, time_step=found.time_step)

    def rate_notes(self, fps: float) -> tuple[str, ...]:
        """A note if its column of times fits this rate in no unit from seconds to nanoseconds."""
        if self.time_step is None:
            return ()
        units_a_second = self.time_step * fps
        if any(math.isclose(units_a_second, 1000**power, rel_tol=0.05) for power in range(4)):
            return ()
        return (
            f"The features' times rise by {self.time_step:.3g} a row, but rows were read at "
            f"{fps:g} a second; if that is wrong, give their rate as fps",
        )

    def read_rows(self, count: int, *, transposed: bool) -> Floats:
        """The first `count` rows, as rows x width."""
        values = self.read()
        if values.shape != self.shape:
            raise InputError(f"{self.path}: the file has changed since the dataset was loaded.")
        if transposed:
            values = values.T
        return np.ascontiguousarray(values[:count])

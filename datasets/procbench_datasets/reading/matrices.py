"""Features on disk, read only when a method asks for them."""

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

    @classmethod
    def open(cls, path: Path, array: str | None = None) -> Self:
        shape, notes = io.describe_features(path, array=array)
        return cls(path, shape, partial(io.read_features, path, array=array), notes=notes)

    def read_rows(self, count: int, *, transposed: bool) -> Floats:
        """The first `count` rows, as rows x width."""
        values = self.read()
        if values.shape != self.shape:
            raise InputError(f"{self.path}: the file has changed since the dataset was loaded.")
        if transposed:
            values = values.T
        return np.ascontiguousarray(values[:count])

"""Feature columns that only count, from which a method could read the time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from procbench import Floats, InputError
from procbench_datasets.reading.matrices import FeatureMatrix

_MIN_ROWS = 8


def counting_note(features: Floats) -> str | None:
    """A note if some columns, but not all, rise evenly from each row to the next."""
    if len(features) < _MIN_ROWS:
        return None
    rising = np.flatnonzero((np.diff(features[:_MIN_ROWS], axis=0) > 0).all(axis=0))
    gaps = np.diff(features[:, rising], axis=0)
    # Times are rounded, so their gaps may differ a little.
    counting = rising[gaps.max(axis=0, initial=0) <= 1.5 * gaps.min(axis=0, initial=np.inf)]
    if len(counting) in (0, features.shape[1]):
        return None
    numbers = ",".join(str(column + 1) for column in counting[:10])
    return (
        f"Feature column {numbers} only counts, as a frame number or a time does, and so tells "
        f"every method the time. In a `folder` dataset, -o drop_columns={numbers} leaves it out."
    )


def without_columns(matrix: FeatureMatrix, numbers: Sequence[int]) -> FeatureMatrix:
    """`numbers` count from 1."""
    rows, width = matrix.shape
    kept = [column for column in range(width) if column + 1 not in numbers]
    if max(numbers) > width or not kept:
        raise InputError(f"{matrix.path}: it has {width:,} columns, too few for drop_columns.")
    read = partial(_read_columns, matrix, kept)
    return replace(matrix, shape=(rows, len(kept)), read=read, rows_first=True)


def _read_columns(matrix: FeatureMatrix, columns: list[int]) -> Floats:
    return matrix.read_rows(matrix.shape[0], transposed=False)[:, columns]

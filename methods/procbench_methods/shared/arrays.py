"""Splitting and subsampling the arrays that hold the rows of several videos."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from procbench import Ints, Video


def split_by_video(stacked: NDArray[Any], lengths: Sequence[int] | Ints) -> list[NDArray[Any]]:
    """Undo `np.concatenate`: one view of `stacked` for each video."""
    return np.split(stacked, np.cumsum(lengths)[:-1])


def subsample(rows: NDArray[Any], limit: int) -> NDArray[Any]:
    """At most `limit` evenly spaced rows."""
    stride = math.ceil(len(rows) / limit)
    return rows[::stride]


def to_row_labels(segment_labels: Ints, videos: Sequence[Video]) -> list[Ints]:
    """From one array with a label for every segment, each video's label for each of its rows."""
    parts = split_by_video(segment_labels, [video.segments for video in videos])
    return [video.expand(part) for video, part in zip(videos, parts, strict=True)]

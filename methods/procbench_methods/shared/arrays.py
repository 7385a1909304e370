"""Splitting and subsampling arrays, and going from segments to rows."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from procbench import Floats, Ints, Segmentation, Video

NamedArrays: TypeAlias = Mapping[str, NDArray[Any]]
"""What a method's `fit` returns, and its `predict` reads."""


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


def to_segmentation(video: Video, labels: Ints, confidence: Floats) -> Segmentation:
    """From a label and a confidence for each segment, those for each row."""
    # A sum of probabilities can round to just above 1.
    row_confidence = np.repeat(confidence.clip(0, 1), np.diff(video.bounds))
    return Segmentation(video.expand(labels), row_confidence)

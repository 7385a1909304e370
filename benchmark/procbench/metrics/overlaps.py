"""Checking label arrays, and counting the rows that clusters and steps share."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from procbench.contracts.arrays import BACKGROUND, Ints, run_bounds

Labelling: TypeAlias = Sequence[ArrayLike]
"""For each video, an id for each row."""


def as_ids(values: ArrayLike, what: str) -> Ints:
    """`values` as an array of signed ids. `what` names them in errors."""
    ids = np.asarray(values)
    if ids.ndim != 1:
        raise ValueError(f"{what} must be one id for each row, but has shape {ids.shape}.")
    if not len(ids):
        return ids.astype(int)
    if ids.dtype.kind not in "iu":
        raise ValueError(f"{what} must be integers, not {ids.dtype}.")
    if ids.min() < BACKGROUND:
        raise ValueError(f"{what} holds {ids.min()}; the only negative id is -1, for background.")
    return ids if ids.dtype.kind == "i" else ids.astype(int)


def validate(truth: Labelling, prediction: Labelling) -> tuple[list[Ints], list[Ints]]:
    """Both labellings as arrays of ids, which have the same length for each video."""
    if len(truth) != len(prediction):
        raise ValueError(f"There are {len(truth)} videos but {len(prediction)} predictions.")
    steps = [as_ids(ids, f"The truth of video {i}") for i, ids in enumerate(truth)]
    clusters = [as_ids(ids, f"The prediction for video {i}") for i, ids in enumerate(prediction)]
    for index, (true, predicted) in enumerate(zip(steps, clusters, strict=True)):
        if len(true) != len(predicted):
            raise ValueError(f"Video {index} has {len(true)} rows but {len(predicted)} predicted.")
    return steps, clusters


def first_rows(labels: Ints) -> tuple[Ints, Ints]:
    """The ids in use, and the row at which each first occurs."""
    starts = run_bounds(labels)[:-1]
    if len(starts) < 100 or labels.max() > len(labels):
        used, runs = np.unique(labels[starts], return_index=True)
        return used, starts[runs]
    # Sorting would be slow for a prediction that flickers from row to row.
    first = np.full(int(labels.max()) + 2, len(labels))
    np.minimum.at(first, labels[starts].astype(int) + 1, starts)
    used = np.flatnonzero(first < len(labels))
    return used - 1, first[used]


def joined(videos: Sequence[Ints]) -> Ints:
    """The rows of all videos in one array."""
    return np.concatenate(videos) if videos else np.zeros(0, dtype=int)


def renumber(videos: Sequence[Ints]) -> list[Ints]:
    """The same labelling with ids 0, 1, ... in their old order, so that gaps cost no memory."""
    ids = joined(videos)
    used = np.union1d(ids[run_bounds(ids)[:-1]], [BACKGROUND])
    has_no_gaps = used[-1] == len(used) - 2
    if has_no_gaps:
        return list(videos)
    return [np.searchsorted(used, video) - 1 for video in videos]


def overlap_counts(
    truth: Labelling, prediction: Labelling, *, clusters: int = 0, steps: int = 0
) -> Ints:
    """Count the rows that each cluster and each step have in common.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.
        clusters: Make room for at least this many, even if the last are unused.
        steps: The same for steps.

    Returns:
        A videos x (clusters + 1) x (steps + 1) array, with background last.

    Example:
        >>> metrics.overlap_counts([[0, 0, 1, -1]], [[0, 0, 0, -1]]).tolist()
        [[[2, 1, 0], [0, 0, 1]]]
    """
    true_videos, predicted_videos = validate(truth, prediction)
    true, predicted = joined(true_videos), joined(predicted_videos)
    video_ends = np.cumsum([len(video) for video in true_videos], dtype=int)

    # Counting runs is much faster than counting rows.
    bounds = run_bounds(true, predicted, cuts=video_ends)
    starts = bounds[:-1]
    runs_per_video = np.diff(np.searchsorted(starts, video_ends), prepend=0)
    run_videos = np.repeat(np.arange(len(video_ends)), runs_per_video)
    run_clusters = predicted[starts]
    run_steps = true[starts]

    clusters = max(clusters, int(run_clusters.max(initial=-1)) + 1)
    steps = max(steps, int(run_steps.max(initial=-1)) + 1)
    counts = np.zeros((len(video_ends), clusters + 1, steps + 1), dtype=int)
    # Wrapping puts the id -1, background, last.
    cells = np.ravel_multi_index((run_videos, run_clusters, run_steps), counts.shape, mode="wrap")
    np.add.at(counts.reshape(-1), cells, np.diff(bounds))
    return counts


def compact_counts(truth: Labelling, prediction: Labelling) -> Ints:
    """`overlap_counts` for ids of any size."""
    steps, clusters = validate(truth, prediction)
    return overlap_counts(renumber(steps), renumber(clusters))


def ratio(part: float, whole: float) -> float:
    """A ratio over nothing is 0."""
    return float(part / whole) if whole else 0.0

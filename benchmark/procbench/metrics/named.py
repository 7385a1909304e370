"""MS-TCN's metrics (Abu Farha and Gall 2019), for predictions that use the truth's own ids.

There is no matching. Give all videos at once, not task by task. Runs of background count for
`accuracy` only.
"""

from typing import NamedTuple

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Ints, run_bounds
from procbench.metrics.overlaps import Labelling, joined, ratio, validate


def accuracy(truth: Labelling, prediction: Labelling) -> float:
    """The share of all rows that are right, for a prediction that uses the truth's own ids.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the predicted step of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.accuracy([[0, 0, 1, 1]], [[0, 1, 1, 1]])
        0.75
    """
    true_videos, predicted_videos = validate(truth, prediction)
    right = joined(true_videos) == joined(predicted_videos)
    return ratio(right.sum(), len(right))


def edit(truth: Labelling, prediction: Labelling) -> float:
    """MS-TCN's edit score, for a prediction that uses the truth's own ids.

    For each video it is 1 less the Levenshtein distance between the two sequences of runs, over
    the length of the longer. Runs of background are left out.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the predicted step of each row.

    Returns:
        The mean over videos, from 0 to 1.

    Example:
        >>> metrics.edit([[0, 0, 1, 1]], [[0, 1, 0, 1]])
        0.5
    """
    scores = []
    for true, predicted in zip(*validate(truth, prediction), strict=True):
        true_steps = _runs(true).labels
        predicted_steps = _runs(predicted).labels
        longer = max(len(true_steps), len(predicted_steps))
        scores.append(1 - ratio(_levenshtein(true_steps, predicted_steps), longer))
    return ratio(sum(scores), len(scores))


def f1_at_10(truth: Labelling, prediction: Labelling) -> float:
    """MS-TCN's F1 over runs, where a hit needs the true id and an IoU of 0.1.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the predicted step of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.f1_at_10([[0, 0, 0, 0, 0]], [[0, -1, -1, -1, -1]])
        1.0
    """
    return _run_f1(truth, prediction, 0.1)


def f1_at_25(truth: Labelling, prediction: Labelling) -> float:
    """MS-TCN's F1 over runs, where a hit needs the true id and an IoU of 0.25.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the predicted step of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.f1_at_25([[0, 0, 0, 0, 0]], [[0, -1, -1, -1, -1]])
        0.0
    """
    return _run_f1(truth, prediction, 0.25)


def f1_at_50(truth: Labelling, prediction: Labelling) -> float:
    """MS-TCN's F1 over runs, where a hit needs the true id and an IoU of 0.5.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the predicted step of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.f1_at_50([[0, 0, 0, 1, 1]], [[0, 1, 1, 1, 1]])
        0.5
    """
    return _run_f1(truth, prediction, 0.5)


def _run_f1(truth: Labelling, prediction: Labelling, threshold: float) -> float:
    hits = 0
    runs = 0
    for true, predicted in zip(*validate(truth, prediction), strict=True):
        true_runs = _runs(true)
        predicted_runs = _runs(predicted)
        hits += _count_hits(true_runs, predicted_runs, threshold)
        runs += len(true_runs.labels) + len(predicted_runs.labels)
    return ratio(2 * hits, runs)


class _Runs(NamedTuple):
    """The runs of steps in one video. A run ends before its row in `ends`."""

    labels: Ints
    starts: Ints
    ends: Ints


def _runs(labels: Ints) -> _Runs:
    bounds = run_bounds(labels)
    of_steps = np.flatnonzero(labels[bounds[:-1]] != BACKGROUND)
    starts = bounds[of_steps]
    return _Runs(labels[starts], starts, ends=bounds[of_steps + 1])


def _count_hits(true: _Runs, predicted: _Runs, threshold: float) -> int:
    """How many true runs are the best match of some predicted run, and a close enough one."""
    found = set()
    for label, start, end in zip(*predicted, strict=True):
        intersection = np.minimum(end, true.ends) - np.maximum(start, true.starts)
        union = np.maximum(end, true.ends) - np.minimum(start, true.starts)
        overlap = np.where(true.labels == label, intersection / union, 0)
        if overlap.max(initial=0) >= threshold:
            found.add(overlap.argmax())
    return len(found)


def _levenshtein(first: Ints, second: Ints) -> int:
    """The edit distance, computed one row of its table at a time."""
    offsets = np.arange(len(second) + 1)
    distances = offsets
    for row, label in enumerate(first, start=1):
        deleted = distances[1:] + 1
        replaced = np.where(second == label, distances[:-1], distances[:-1] + 1)
        without_insertions = np.append(row, np.minimum(deleted, replaced))
        # Insertions chain along the row, which is a running minimum.
        distances = np.minimum.accumulate(without_insertions - offsets) + offsets
    return int(distances[-1])

"""MS-TCN's metrics (Abu Farha and Gall 2019), for predictions that use the truth's own ids.

There is no matching. Give all videos at once, not task by task. Runs of background count for
`accuracy` only.
"""

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.metrics.overlaps import Labelling, joined, ratio, run_bounds, validate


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
    true, predicted = map(joined, validate(truth, prediction))
    return ratio(np.sum(true == predicted), len(true))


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
        wanted, given = _runs(true)[0], _runs(predicted)[0]
        scores.append(1 - ratio(_levenshtein(wanted, given), max(len(wanted), len(given))))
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
    hits = runs = 0
    for true, predicted in zip(*validate(truth, prediction), strict=True):
        labels, starts, ends = _runs(true)
        found = set()
        for label, start, end in zip(*_runs(predicted), strict=True):
            both = np.minimum(end, ends) - np.maximum(start, starts)
            overlap = (labels == label) * both / (np.maximum(end, ends) - np.minimum(start, starts))
            if overlap.max(initial=0) >= threshold:
                found.add(overlap.argmax())
            runs += 1
        hits += len(found)
        runs += len(labels)
    return ratio(2 * hits, runs)


def _runs(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """The label, first row and row past the end of each run of a step."""
    bounds = run_bounds(labels)
    steps = np.flatnonzero(labels[bounds[:-1]] != BACKGROUND)
    return labels[bounds[steps]], bounds[steps], bounds[steps + 1]


def _levenshtein(first: Ints, second: Ints) -> int:
    offsets = np.arange(len(second) + 1)
    distances = offsets
    for done, label in enumerate(first, start=1):
        changed = np.minimum(distances[1:] + 1, distances[:-1] + (second != label))
        # Insertions chain along the row, which is a running minimum.
        distances = np.minimum.accumulate(np.append(done, changed) - offsets) + offsets
    return int(distances[-1])

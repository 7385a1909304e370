"""How well a prediction that uses the truth's own ids tells which steps a video leaves out."""

import numpy as np

from procbench.contracts.arrays import Floats, Ints
from procbench.metrics.overlaps import Labelling, overlap_counts, validate

NAMES = ("skip_precision", "skip_recall")


def skip_precision(truth: Labelling, prediction: Labelling, steps: int = 0) -> float:
    """Of the (video, step) pairs that a prediction leaves out, the share that the truth does too.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the predicted step of each row.
        steps: How many steps the task has, if more than these videos show.

    Returns:
        A score from 0 to 1. It is 0 where the prediction leaves nothing out.

    Example:
        >>> metrics.skip_precision([[0, 1, 2], [0, 0, 2]], [[0, 1, 2], [0, 0, 0]])
        0.5
    """
    return _score("skip_precision", truth, prediction, steps)


def skip_recall(truth: Labelling, prediction: Labelling, steps: int = 0) -> float:
    """Of the (video, step) pairs that the truth leaves out, the share that a prediction does too.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the predicted step of each row.
        steps: How many steps the task has, if more than these videos show.

    Returns:
        A score from 0 to 1. It is 0 where the truth leaves nothing out.

    Example:
        >>> metrics.skip_recall([[0, 1, 2], [0, 0, 2]], [[0, 1, 2], [0, 0, 0]])
        1.0
    """
    return _score("skip_recall", truth, prediction, steps)


def _score(name: str, truth: Labelling, prediction: Labelling, steps: int) -> float:
    true_videos, predicted_videos = validate(truth, prediction)
    for ids in (*true_videos, *predicted_videos):
        steps = max(steps, int(ids.max(initial=-1)) + 1)
    counts = overlap_counts(true_videos, predicted_videos, clusters=steps, steps=steps)
    return float(from_overlaps(name, counts, np.ones((1, len(counts))))[0])


def from_overlaps(name: str, counts: Ints, weights: Floats) -> Floats:
    """For each resample of the videos. `counts` has as many clusters as steps."""
    claimed = counts[:, :-1].sum(axis=2) == 0
    skipped = counts[:, :, :-1].sum(axis=1) == 0
    found = weights @ np.count_nonzero(claimed & skipped, axis=1)
    total = weights @ np.count_nonzero(claimed if name == "skip_precision" else skipped, axis=1)
    shares: Floats = np.divide(found, total, out=np.zeros(len(weights)), where=total > 0)
    return shares

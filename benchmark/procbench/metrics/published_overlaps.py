"""Other papers' scores of overlap. Each joins the videos, and matches by rows in common."""

import numpy as np

from procbench.contracts.arrays import Floats, Ints
from procbench.metrics.matched import match, segment_precision
from procbench.metrics.overlaps import Labelling, compact_counts, ratio


def asot_mof(truth: Labelling, prediction: Labelling) -> float:
    """The MoF of Xu and Gould (2024), without the true background. It equals `segment_precision`.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.asot_mof([[0, 0, 1, 1, -1]], [[0, 0, 0, 1, 1]])
        0.75
    """
    return segment_precision(truth, prediction)


def asot_miou(truth: Labelling, prediction: Labelling) -> float:
    """The mIoU of Xu and Gould (2024): the matched pairs' IoU, summed, over the true steps.

    Unlike `jaccard`, it drops the true background first, and matches by rows in common.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.asot_miou([[0, 0, 1, 1, -1, -1]], [[0, 0, 1, -1, 0, 1]])
        0.75
    """
    counts = compact_counts(truth, prediction).sum(axis=0)
    counts[:, -1] = 0
    _, _, ious = _pair_scores(counts, match("mof", counts[None]))
    return ratio(ious.sum(), counts.shape[1] - 1)


def cnc_f1(truth: Labelling, prediction: Labelling, steps: int = 0) -> float:
    """The F1 of Bansal et al. (2022), from the matched pairs' mean recall and mean precision.

    Background is matched like a step. What is left unmatched costs nothing.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.
        steps: K. Clusters up to K that hold no row are matched too, and score 0.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.cnc_f1([[0, 0, -1, -1]], [[0, 0, 1, 1]])
        1.0
    """
    recall, precision, _ = _cnc_means(truth, prediction, steps)
    return ratio(2 * recall * precision, recall + precision)


def cnc_iou(truth: Labelling, prediction: Labelling, steps: int = 0) -> float:
    """The IoU of Bansal et al. (2022): the mean over the matched pairs of `cnc_f1`.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.
        steps: K. Clusters up to K that hold no row are matched too, and score 0.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.cnc_iou([[0, 0, 0, 1]], [[0, 0, 0, 0]])
        0.75
        >>> metrics.cnc_iou([[0, 0, 0, 1]], [[0, 0, 0, 0]], steps=2)
        0.375
    """
    _, _, iou = _cnc_means(truth, prediction, steps)
    return iou


def _cnc_means(truth: Labelling, prediction: Labelling, steps: int) -> list[float]:
    """The mean recall, precision and IoU. Background is a class on each side that has any."""
    counts = compact_counts(truth, prediction).sum(axis=0)
    true_classes = np.count_nonzero(counts.sum(axis=0))
    predicted_classes = max(steps, len(counts) - 1)
    if counts[-1].any():
        predicted_classes += 1
    # `match` leaves the last row and column out, so give it empty ones in place of background.
    pairs = match("mof", np.pad(counts, (0, 1))[None])
    # This also counts the pairs that share no row, which `match` doesn't list.
    pair_count = min(int(true_classes), predicted_classes)
    return [ratio(scores.sum(), pair_count) for scores in _pair_scores(counts, pairs)]


def _pair_scores(counts: Ints, step_of: dict[int, int]) -> tuple[Floats, Floats, Floats]:
    """The recall, precision and IoU of each matched pair, from clusters x steps counts."""
    clusters, steps = list(step_of), list(step_of.values())
    shared = counts[clusters, steps]
    cluster_rows = counts.sum(axis=1)[clusters]
    step_rows = counts.sum(axis=0)[steps]
    return shared / step_rows, shared / cluster_rows, shared / (cluster_rows + step_rows - shared)

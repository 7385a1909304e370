"""MS-TCN's metrics over runs, for clusters: each first takes the id of its matched step.

The matching has the most rows in common. A cluster without a step matches no true run.
"""

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.metrics import named
from procbench.metrics.matched import match
from procbench.metrics.overlaps import Labelling, overlap_counts, renumber, validate


def matched_edit(truth: Labelling, prediction: Labelling) -> float:
    """`edit`, after clusters are matched to steps by rows in common.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        The mean over videos, from 0 to 1.

    Example:
        >>> metrics.matched_edit([[0, 0, 0, 1, 1, 1]], [[7, 7, 3, 7, 3, 3]])
        0.5
    """
    return named.edit(*_with_step_ids(truth, prediction))


def matched_f1_at_10(truth: Labelling, prediction: Labelling) -> float:
    """F1 over runs at an IoU of 0.1, after clusters are matched to steps by rows in common.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.matched_f1_at_10([[0, 0, 0, 0, 0]], [[7, -1, -1, -1, -1]])
        1.0
    """
    return named.f1_at_10(*_with_step_ids(truth, prediction))


def matched_f1_at_25(truth: Labelling, prediction: Labelling) -> float:
    """F1 over runs at an IoU of 0.25, after clusters are matched to steps by rows in common.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.matched_f1_at_25([[0, 0, 0, 0, 0]], [[7, -1, -1, -1, -1]])
        0.0
    """
    return named.f1_at_25(*_with_step_ids(truth, prediction))


def matched_f1_at_50(truth: Labelling, prediction: Labelling) -> float:
    """F1 over runs at an IoU of 0.5, after clusters are matched to steps by rows in common.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.matched_f1_at_50([[0, 0, 0, 1, 1]], [[7, 3, 3, 3, 3]])
        0.5
    """
    return named.f1_at_50(*_with_step_ids(truth, prediction))


def _with_step_ids(truth: Labelling, prediction: Labelling) -> tuple[list[Ints], list[Ints]]:
    """The truth, and the prediction in its ids. An unmatched cluster gets one that no step has."""
    steps, clusters = map(renumber, validate(truth, prediction))
    counts = overlap_counts(steps, clusters)
    step_of = counts.shape[2] + np.arange(counts.shape[1])
    step_of[BACKGROUND] = BACKGROUND
    for cluster, step in match("mof", counts).items():
        step_of[cluster] = step
    return steps, [step_of[video] for video in clusters]

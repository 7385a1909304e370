"""The scorers of other papers, flaws included, so that their figures stay comparable.

All three drop the true background first. Give the videos in name order. The two F1 scorers sample
15 rows of each run at random; these are their expected values.
"""

from math import comb

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Ints, run_bounds
from procbench.metrics.matched import match, segment_precision
from procbench.metrics.overlaps import (
    Labelling,
    joined,
    overlap_counts,
    ratio,
    renumber,
    validate,
)

_SAMPLES = 15


def cte_f1(truth: Labelling, prediction: Labelling, steps: int | None = None) -> float:
    """The expected value of the F1 of Kukleva et al. (2019), which samples 15 rows of each run.

    Like the original, it drops the true background and forgets the very last run.

    Args:
        truth: For each video in name order, the step of each row.
        prediction: For each video, the cluster of each row.
        steps: K. By default, the number of clusters used.

    Returns:
        A score of 0 or more. Steps that repeat can take it above 1.

    Example:
        >>> perfect = [[0, 1, 2]]
        >>> metrics.cte_f1(perfect, perfect)
        0.8
    """
    true, predicted = _matched_rows(truth, prediction)
    if steps is None:
        _, clusters = validate(truth, prediction)
        steps = len(np.setdiff1d(joined(clusters), [BACKGROUND]))
    bounds = run_bounds(true)[:-1]  # Without the last run.
    shares = _right_rows(true, predicted, bounds) / np.diff(bounds)
    return ratio(2 * np.sum(shares), steps * len(truth) + len(shares))


def asot_f1(truth: Labelling, prediction: Labelling) -> float:
    """The expected value of the F1 of Xu and Gould (2024), which samples 15 rows of each run.

    A run is found when most of its samples are right. Like the original, it drops the true
    background, and its samples also reach the first row of the next run.

    Args:
        truth: For each video in name order, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score of 0 or more. Steps that repeat can take it above 1.

    Example:
        >>> perfect = [np.repeat([0, 1, 0, 1, 0, 1], 100)]
        >>> round(metrics.asot_f1(perfect, perfect), 2)
        1.5
    """
    true, predicted = _matched_rows(truth, prediction)
    bounds = run_bounds(true)
    right = _right_rows(true, predicted, bounds)
    rows = np.diff(bounds)
    # Each run but the last also samples the first row of the next.
    next_row_is_right = predicted[bounds[1:-1]] == true[bounds[:-2]]
    right[np.flatnonzero(next_row_is_right)] += 1
    rows[:-1] += 1
    shares = right / rows
    # The binomial chance, for each run, of each number of right samples that is a majority.
    chances = [
        comb(_SAMPLES, hits) * shares**hits * (1 - shares) ** (_SAMPLES - hits)
        for hits in range(_SAMPLES // 2 + 1, _SAMPLES + 1)
    ]
    steps = len(np.unique(true))
    return ratio(2 * np.sum(chances), steps * len(truth) + len(shares))


def video_mof(truth: Labelling, prediction: Labelling) -> float:
    """The share of right rows when each video has a matching of its own, as in TW-FINCH.

    The true background is dropped first.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        The mean over videos, from 0 to 1.

    Example:
        >>> metrics.video_mof([[0, 1], [0, 1]], [[0, 1], [1, 0]])
        1.0
    """
    scores = []
    for true, predicted in zip(*validate(truth, prediction), strict=True):
        if (true != BACKGROUND).any():
            scores.append(segment_precision([true], [predicted]))
    return ratio(sum(scores), len(scores))


def _matched_rows(truth: Labelling, prediction: Labelling) -> tuple[Ints, Ints]:
    """The true step of each row that has one, and the step of its cluster."""
    steps, clusters = validate(truth, prediction)
    true = joined(renumber(steps))
    in_step = true != BACKGROUND
    true = true[in_step]
    predicted = joined(renumber(clusters))[in_step]
    counts = overlap_counts([true], [predicted])
    step_of = np.full(counts.shape[1], BACKGROUND)
    for cluster, step in match("mof", counts).items():
        step_of[cluster] = step
    return true, step_of[predicted]


def _right_rows(true: Ints, predicted: Ints, bounds: Ints) -> Ints:
    """How many rows are right in each of the runs that `bounds` marks."""
    right_before = np.append(0, np.cumsum(true == predicted))
    return np.diff(right_before[bounds])

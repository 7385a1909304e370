"""The discovery metrics, each under the matching of clusters to steps that is best for it."""

import numpy as np
from numpy.typing import ArrayLike

from procbench.contracts.arrays import Floats, Ints
from procbench.errors import unknown
from procbench.metrics.overlaps import Labelling, compact_counts

NAMES = (
    "step_f1",
    "jaccard",
    "segment_precision",
    "step_precision",
    "step_recall",
    "frame_f1",
    "mof",
)


def step_f1(truth: Labelling, prediction: Labelling) -> float:
    """The harmonic mean of `step_precision` and `step_recall`: the F1 of Elhamifar and Naing.

    In each video, a cluster hits its step by the share of its rows that lie in that step. That is
    the expected value of Alayrac et al.'s test of one instant, for an instant drawn from the
    cluster's rows.
    """
    return _score("step_f1", truth, prediction)


def step_precision(truth: Labelling, prediction: Labelling) -> float:
    """Hits over the (video, cluster) pairs predicted."""
    return _score("step_precision", truth, prediction)


def step_recall(truth: Labelling, prediction: Labelling) -> float:
    """Hits over the (video, step) pairs present."""
    return _score("step_recall", truth, prediction)


def jaccard(truth: Labelling, prediction: Labelling) -> float:
    """The mean over true steps of the intersection over union with their cluster, rows pooled."""
    return _score("jaccard", truth, prediction)


def segment_precision(truth: Labelling, prediction: Labelling) -> float:
    """The share of the true steps' rows that lie in their step's cluster."""
    return _score("segment_precision", truth, prediction)


def frame_f1(truth: Labelling, prediction: Labelling) -> float:
    """F1 over rows, where background is neither predicted nor sought."""
    return _score("frame_f1", truth, prediction)


def mof(truth: Labelling, prediction: Labelling) -> float:
    """The share of all rows that are right. Background is right only as background."""
    return _score("mof", truth, prediction)


def _score(name: str, truth: Labelling, prediction: Labelling) -> float:
    return float(from_overlaps(name, compact_counts(truth, prediction))[0])


def from_overlaps(name: str, counts: Ints, weights: ArrayLike | None = None) -> Floats:
    """One of these metrics from `overlap_counts`, once for each row of `weights`.

    `weights` is resamples x videos: how many times each video counts. By default, each once.
    """
    weights = np.atleast_2d(np.ones(len(counts)) if weights is None else weights).astype(float)
    matched = np.array([gain[_best_pairs(gain)].sum() for gain in _gains(name, counts, weights)])
    cluster_rows, step_rows = counts[:, :-1].sum(axis=2), counts[:, :, :-1].sum(axis=1)
    if name in ("step_f1", "step_precision", "step_recall"):
        predicted = weights @ np.count_nonzero(cluster_rows, axis=1)
        present = weights @ np.count_nonzero(step_rows, axis=1)
        wholes = {"step_precision": predicted, "step_recall": present}
        whole = wholes.get(name, (predicted + present) / 2)
    elif name == "jaccard":
        whole = np.count_nonzero(weights @ step_rows, axis=1)
    elif name == "segment_precision":
        whole = weights @ step_rows.sum(axis=1)
    elif name == "frame_f1":
        whole = weights @ (cluster_rows.sum(axis=1) + step_rows.sum(axis=1)) / 2
    else:
        matched += weights @ counts[:, -1, -1]
        whole = weights @ counts.sum(axis=(1, 2))
    return _divide(matched, whole)


def match(name: str, counts: Ints) -> dict[int, int]:
    """The step of each cluster under one metric's matching, but for pairs that share no row."""
    (gain,) = _gains(name, counts, np.ones((1, len(counts))))
    pairs = zip(*_best_pairs(gain), strict=True)
    return {int(cluster): int(step) for cluster, step in pairs if gain[cluster, step] > 0}


def _gains(name: str, counts: Ints, weights: Floats) -> Floats:
    """The resamples x clusters x steps gain of each match."""
    if name not in NAMES:
        raise unknown("matched metric", name, NAMES)
    if name.startswith("step_"):
        shares = _divide(counts[:, :-1, :-1], counts[:, :-1].sum(axis=2, keepdims=True))
        return np.tensordot(weights, shares, axes=1)
    pooled = np.tensordot(weights, counts, axes=1)
    both = pooled[:, :-1, :-1]
    if name != "jaccard":
        return both
    either = pooled[:, :-1].sum(axis=2, keepdims=True) + pooled[..., :-1].sum(axis=1, keepdims=True)
    return _divide(both, either - both)


def _best_pairs(gain: Floats) -> tuple[Ints, Ints]:
    from scipy.optimize import linear_sum_assignment

    clusters, steps = linear_sum_assignment(gain, maximize=True)
    return clusters, steps


def _divide(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    quotient: Floats = np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
    return quotient

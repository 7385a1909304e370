"""The discovery metrics, each under the matching of clusters to steps that is best for it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from procbench.contracts.arrays import Floats, Ints
from procbench.errors import unknown
from procbench.metrics.matching import Gains, best_pairs, best_sums
from procbench.metrics.overlaps import Labelling, compact_counts

NAMES = (
    "step_f1",
    "jaccard",
    "segment_precision",
    "step_precision",
    "step_recall",
    "frame_f1",
    "mof",
    "strict_jaccard",
)
_SAME_MATCHING = (
    ("step_f1", "step_precision", "step_recall"),
    ("jaccard", "strict_jaccard"),
    ("segment_precision", "frame_f1", "mof"),
)


def step_f1(truth: Labelling, prediction: Labelling) -> float:
    """The harmonic mean of `step_precision` and `step_recall`: the F1 of Elhamifar and Naing.

    In each video, a cluster hits its step by the share of its rows that lie in that step. That is
    the expected value of Alayrac et al.'s test of one instant, for an instant drawn from the
    cluster's rows.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.step_f1([[0, 0, 1, 1, -1, -1]], [[0, 0, 1, 1, 2, 2]])
        0.8
    """
    return _score("step_f1", truth, prediction)


def step_precision(truth: Labelling, prediction: Labelling) -> float:
    """The hits of `step_f1`, over the (video, cluster) pairs that were predicted.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.step_precision([[0, 0, 1, 1]], [[0, -1, -1, -1]])
        1.0
    """
    return _score("step_precision", truth, prediction)


def step_recall(truth: Labelling, prediction: Labelling) -> float:
    """The hits of `step_f1`, over the (video, step) pairs that are present.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.step_recall([[0, 0, 1, 1]], [[0, -1, -1, -1]])
        0.5
    """
    return _score("step_recall", truth, prediction)


def jaccard(truth: Labelling, prediction: Labelling) -> float:
    """The mean over true steps of the intersection over union with their cluster, rows pooled.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.jaccard([[0, 0, 1, 1]], [[1, 1, 0, -1]])
        0.75
    """
    return _score("jaccard", truth, prediction)


def strict_jaccard(truth: Labelling, prediction: Labelling) -> float:
    """`jaccard`, but charged for spare clusters, so that it can rank where K is not given.

    The matched sum is divided by the number of true steps or, if there are more of them, by the
    number of clusters that hold a row.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> round(metrics.strict_jaccard([[0, 0, 1, 1, -1, -1]], [[0, 0, 1, 1, 2, 2]]), 3)
        0.667
    """
    return _score("strict_jaccard", truth, prediction)


def segment_precision(truth: Labelling, prediction: Labelling) -> float:
    """The share of the true steps' rows that lie in their step's cluster.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.segment_precision([[0, 0, 1, 1, -1]], [[0, 0, 0, 1, 1]])
        0.75
    """
    return _score("segment_precision", truth, prediction)


def frame_f1(truth: Labelling, prediction: Labelling) -> float:
    """F1 over rows, where background is neither predicted nor sought.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.frame_f1([[0, 0, 1, -1]], [[0, 0, -1, -1]])
        0.8
    """
    return _score("frame_f1", truth, prediction)


def mof(truth: Labelling, prediction: Labelling) -> float:
    """The share of all rows that are right. Background is right only as background.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.mof([[0, 0, 1, -1]], [[0, 0, -1, -1]])
        0.75
    """
    return _score("mof", truth, prediction)


def _score(name: str, truth: Labelling, prediction: Labelling) -> float:
    return float(from_overlaps(name, compact_counts(truth, prediction))[0])


def from_overlaps(
    name: str, counts: Ints, weights: ArrayLike | None = None, *, matching: bool = True
) -> Floats:
    """Compute a metric from counts of rows, for many resamples of the videos at once.

    Args:
        name: `step_f1`, `step_precision`, `step_recall`, `jaccard`, `segment_precision`,
            `frame_f1`, `mof` or `strict_jaccard`.
        counts: What `overlap_counts` or `Record.overlap_counts` returned.
        weights: Resamples x videos: how many times each video counts. By default, each once.
        matching: False takes cluster i as step i, as recognition does.

    Returns:
        The score of each resample, under a matching of its own.

    Raises:
        InputError: The name is not one of those.

    Example:
        >>> counts = metrics.overlap_counts([[0, 1], [0, 1]], [[0, 1], [0, 0]])
        >>> metrics.from_overlaps("mof", counts, weights=[[1, 1], [2, 0]]).tolist()
        [0.75, 1.0]
    """
    if weights is None:
        weights = np.ones(len(counts))
    weights = np.atleast_2d(weights).astype(float)
    rows = _Rows.of(counts)
    gains = _gains(name, rows)
    if matching:
        matched = best_sums(gains, weights)
    else:
        matched = np.trace(gains.pooled(weights), axis1=1, axis2=2)
    return _from_gain(name, matched, rows, weights)


def every_score(counts: Ints) -> dict[str, float]:
    """What `from_overlaps` gives for each of `NAMES`, with each matching found only once."""
    rows = _Rows.of(counts)
    weights = np.ones((1, len(counts)))
    scores = {}
    for names in _SAME_MATCHING:
        matched = best_sums(_gains(names[0], rows), weights)
        for name in names:
            scores[name] = float(_from_gain(name, matched, rows, weights)[0])
    return {name: scores[name] for name in NAMES}


@dataclass(frozen=True, eq=False)
class _Rows:
    """Counts of rows. Each array's first axis is the videos."""

    shared: Floats
    """Of each cluster with each step."""
    of_clusters: Floats
    of_steps: Floats
    background_in_both: Floats
    total: Floats

    @classmethod
    def of(cls, counts: Ints) -> Self:
        predicted = counts.sum(axis=2).astype(float)
        return cls(
            shared=counts[:, :-1, :-1].astype(float),
            of_clusters=predicted[:, :-1],
            of_steps=counts.sum(axis=1)[:, :-1].astype(float),
            background_in_both=counts[:, -1, -1].astype(float),
            total=predicted.sum(axis=1),
        )


def _from_gain(name: str, matched: Floats, rows: _Rows, weights: Floats) -> Floats:
    if name == "mof":
        matched = matched + weights @ rows.background_in_both
    return _divide(matched, _denominator(name, rows, weights))


def _denominator(name: str, rows: _Rows, weights: Floats) -> Floats:
    """For each resample, what a metric divides the gain of its matching by."""
    total: Floats | Ints
    if name == "step_f1":
        total = weights @ (_present(rows.of_clusters) + _present(rows.of_steps)) / 2
    elif name == "step_precision":
        total = weights @ _present(rows.of_clusters)
    elif name == "step_recall":
        total = weights @ _present(rows.of_steps)
    elif name == "jaccard":
        total = _present(weights @ rows.of_steps)
    elif name == "strict_jaccard":
        total = np.maximum(_present(weights @ rows.of_steps), _present(weights @ rows.of_clusters))
    elif name == "segment_precision":
        total = weights @ rows.of_steps.sum(axis=1)
    elif name == "frame_f1":
        total = weights @ (rows.of_clusters.sum(axis=1) + rows.of_steps.sum(axis=1)) / 2
    else:
        total = weights @ rows.total
    return np.asarray(total)


def _present(rows: Floats) -> Ints:
    """On each line, how many clusters or steps hold a row."""
    return np.asarray((rows != 0).sum(axis=1))


def match(name: str, counts: Ints) -> dict[int, int]:
    """Match clusters to steps, one to one, in the way that is best for a metric.

    Args:
        name: `step_f1`, `step_precision`, `step_recall`, `jaccard`, `segment_precision`,
            `frame_f1`, `mof` or `strict_jaccard`.
        counts: What `overlap_counts` or `Record.overlap_counts` returned.

    Returns:
        The step of each matched cluster. Pairs that share no row are left out.

    Raises:
        InputError: The name is not one of those.

    Example:
        >>> counts = metrics.overlap_counts([[0, 0, 1, 1]], [[1, 1, 0, 0]])
        >>> metrics.match("jaccard", counts)
        {0: 1, 1: 0}
    """
    (gain,) = _gains(name, _Rows.of(counts)).pooled(np.ones((1, len(counts))))
    pairs = zip(*best_pairs(gain), strict=True)
    return {int(cluster): int(step) for cluster, step in pairs if gain[cluster, step] > 0}


def _gains(name: str, rows: _Rows) -> Gains:
    if name not in NAMES:
        raise unknown("matched metric", name, NAMES)
    cluster_rows = rows.of_clusters[:, :, None]
    if name.startswith("step_"):
        return Gains(_divide(rows.shared, cluster_rows))
    if name in ("jaccard", "strict_jaccard"):
        union = cluster_rows + rows.of_steps[:, None, :] - rows.shared
        return Gains(rows.shared, union)
    return Gains(rows.shared)


def _divide(part: Floats, whole: Floats) -> Floats:
    """Each quotient, or 0 where there is nothing to divide by."""
    quotient: Floats = np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
    return quotient

"""Putting clusters in order of time, and decoding a video in that order."""

import numpy as np
from scipy.special import softmax

from procbench import Floats, Ints

# For the confidence, a step's segments count as at most this many independent observations.
_OBSERVATIONS_A_STEP = 4


def relative_times(segments: int) -> Floats:
    """When each segment of a video starts, from 0 to below 1."""
    return np.arange(segments, dtype=np.float32) / segments


def order_by_time(clusters: Ints, times: Floats) -> Ints:
    """The clusters that hold a point, by the mean time of their points."""
    used, indices = np.unique(clusters, return_inverse=True)
    mean_times = np.bincount(indices, times) / np.bincount(indices)
    return used[np.argsort(mean_times, kind="stable")]


def decode_in_order(scores: Floats) -> Ints:
    """The best path that starts in cluster 0, stays or advances by one, and ends in the last.

    With fewer segments than clusters, it ends wherever scores best.
    """
    count, clusters = scores.shape
    sums = scores.cumsum(axis=0)
    # entries[k, t]: the best score of the path before t if it enters k at t, less k's sum so far.
    entries = np.full((clusters, count), -np.inf)
    entries[0, 0] = 0
    ends = np.empty(clusters)
    for k in range(clusters):
        best = np.maximum.accumulate(entries[k]) + sums[:, k]
        ends[k] = best[-1]
        if k + 1 < clusters:
            entries[k + 1, 1:] = (best - sums[:, k + 1])[:-1]

    last_cluster = clusters - 1 if count >= clusters else int(ends.argmax())
    path = np.empty(count, np.int64)
    stop = count
    for k in range(last_cluster, -1, -1):
        start = int(entries[k, :stop].argmax())
        path[start:stop] = k
        stop = start
    return path


def confidence_in_order(scores: Floats, path: Ints) -> Floats:
    """For each segment, the posterior of its cluster on `path`, over all paths with the same ends.

    Neighbouring segments repeat each other's evidence, so the scores are first weighted down.
    """
    scores = scores[:, : path[-1] + 1]
    count, clusters = scores.shape
    scores = scores * min(1, _OBSERVATIONS_A_STEP * clusters / count)
    forward = _sum_over_paths(scores)
    backward = _sum_over_paths(scores[::-1, ::-1])[::-1, ::-1]
    posteriors: Floats = softmax(forward + backward - scores, axis=1)
    return posteriors[np.arange(count), path]


def _sum_over_paths(scores: Floats) -> Floats:
    """Segments x clusters: the log of the summed weights of the ordered paths that end there."""
    sums = scores.cumsum(axis=0, dtype=float)
    totals = np.full(scores.shape, -np.inf)
    totals[:, 0] = sums[:, 0]
    for k in range(1, scores.shape[1]):
        entries = totals[:-1, k - 1] - sums[:-1, k]
        totals[1:, k] = np.logaddexp.accumulate(entries) + sums[1:, k]
    return totals

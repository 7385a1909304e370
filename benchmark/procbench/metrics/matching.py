"""The best one-to-one matching of clusters to steps, under each weighting of the videos."""

from dataclasses import dataclass

import numpy as np

from procbench.contracts.arrays import Floats, Ints

# So that the pooled tables stay in the processor's cache, however many resamples there are.
_RESAMPLES_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Gains:
    """What matching a cluster to a step gains, before the videos are pooled."""

    parts: Floats
    """Videos x clusters x steps."""
    wholes: Floats | None = None
    """The same shape, where a gain is the pooled part over the pooled whole."""

    def pooled(self, weights: Floats) -> Floats:
        """Resamples x clusters x steps, for resamples x videos weights."""
        gains = _weighted_sums(weights, self.parts)
        if self.wholes is not None:
            wholes = _weighted_sums(weights, self.wholes)
            # An empty whole has an empty part.
            gains /= np.maximum(wholes, np.finfo(float).tiny, out=wholes)
        return gains


def best_sums(gains: Gains, weights: Floats) -> Floats:
    """For each resample, the gain of its best matching."""
    sums = np.empty(len(weights))
    for start in range(0, len(weights), _RESAMPLES_AT_ONCE):
        block = slice(start, start + _RESAMPLES_AT_ONCE)
        sums[block] = _best_sums_of_tables(gains.pooled(weights[block]))
    return sums


def best_pairs(table: Floats) -> tuple[Ints, Ints]:
    """The matched clusters and their steps, for a clusters x steps table of gains."""
    from scipy.optimize import linear_sum_assignment

    clusters, steps = linear_sum_assignment(table, maximize=True)
    return clusters, steps


def _best_sums_of_tables(tables: Floats) -> Floats:
    from scipy.optimize import linear_sum_assignment

    # With the shorter side first, all its lines are matched, in order.
    if tables.shape[1] > tables.shape[2]:
        tables = tables.transpose(0, 2, 1)
    resamples, lines, _ = tables.shape
    partners = np.array([linear_sum_assignment(costs)[1] for costs in -tables], dtype=int)
    matched = tables[np.arange(resamples)[:, None], np.arange(lines), partners]
    return np.asarray(matched.sum(axis=1))


def _weighted_sums(weights: Floats, tables: Floats) -> Floats:
    videos, clusters, steps = tables.shape
    sums: Floats = weights @ tables.reshape(videos, clusters * steps)
    return sums.reshape(len(weights), clusters, steps)

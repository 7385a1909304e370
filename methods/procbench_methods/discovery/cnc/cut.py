"""From embeddings to labels: fuzzy c-means, and the cheapest labelling of a video."""

import numpy as np
from scipy.special import softmax
from sklearn.metrics.pairwise import euclidean_distances

from procbench import Floats, Ints
from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.kernels import kernel

_MAX_ITERATIONS = 150
_TOLERANCE = 1e-5


def fuzzy_centres(
    points: Floats, clusters: int, fuzziness: float, rng: np.random.Generator
) -> Floats:
    """The centres of fuzzy c-means, which starts from k-means."""
    centres: Floats = fit_kmeans(points, clusters, rng).cluster_centers_
    shares = memberships(points, centres, fuzziness)
    for _ in range(_MAX_ITERATIONS):
        weights = shares**fuzziness + np.finfo(float).tiny
        centres = weights.T @ points / weights.sum(axis=0)[:, None]
        previous, shares = shares, memberships(points, centres, fuzziness)
        if np.abs(shares - previous).max() < _TOLERANCE:
            break
    return centres


def memberships(points: Floats, centres: Floats, fuzziness: float) -> Floats:
    """Points x clusters, with rows that sum to 1."""
    squares = euclidean_distances(points, centres, squared=True).clip(min=np.finfo(float).tiny)
    shares: Floats = softmax(-np.log(squares) / (fuzziness - 1), axis=1)
    return shares


@kernel
def cheapest_path(costs: Floats, switch_cost: float) -> Ints:
    """A cluster for each segment, for the least sum of `costs` and of a cost for each change."""
    totals = costs.copy()
    for t in range(1, len(costs)):
        totals[t] += np.minimum(totals[t - 1], totals[t - 1].min() + switch_cost)

    path = np.empty(len(costs), np.int64)
    path[-1] = totals[-1].argmin()
    for t in range(len(costs) - 2, -1, -1):
        best = totals[t].argmin()
        stays = totals[t, path[t + 1]] <= totals[t, best] + switch_cost
        path[t] = path[t + 1] if stays else best
    return path

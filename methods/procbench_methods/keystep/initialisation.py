"""The labels from which EM starts: clusters of appearance, with ever more weight on time."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d

from procbench import Floats, Ints
from procbench_methods.keystep.vectors import normalise
from procbench_methods.shared.clustering import fit_kmeans

_SMOOTHING = 3.5  # In pieces.
_STRIDE = 3  # Smoothed pieces are so like their neighbours that k-means needs only some.
# Above this weight of time, k-means starts from equal slices. On regular work that is near the
# answer, and it depends on no seed. The random starts below it find steps in any order.
_SLICES_ABOVE = 1.5


def initial_labels(
    cycles: Floats, steps: int, time_weights: Floats, rng: np.random.Generator
) -> Iterator[Ints]:
    """For each weight of relative time beside appearance, a cluster for cycles x pieces."""
    count, pieces, _ = cycles.shape
    appearance = normalise(gaussian_filter1d(cycles, _SMOOTHING, axis=1))[:, 1::_STRIDE]
    times = np.tile(np.arange(1, pieces, _STRIDE) / pieces, (count, 1))
    for weight in time_weights:
        points = np.dstack([appearance, weight * times])
        if weight > _SLICES_ABOVE:
            slice_means = points.reshape(count, steps, -1, points.shape[2]).mean(axis=(0, 2))
            clustering = fit_kmeans(np.concatenate(points), steps, rng, init=slice_means)
        else:
            clustering = fit_kmeans(np.concatenate(points), steps, rng)
        yield np.repeat(clustering.labels_.reshape(count, -1), _STRIDE, axis=1)

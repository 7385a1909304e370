"""The labels from which EM starts: clusters of appearance, with ever more weight on time."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d

from procbench import Floats, Ints
from procbench_methods.keystep.vectors import normalise
from procbench_methods.shared.clustering import fit_kmeans

_SMOOTHING = 3.5  # In pieces.
_STRIDE = 3  # Smoothed pieces are so like their neighbours that k-means needs only some.


def initial_labels(
    cycles: Floats, steps: int, time_weights: Floats, rng: np.random.Generator
) -> Iterator[Ints]:
    """For each weight of relative time beside appearance, a cluster for cycles x pieces."""
    count, pieces, _ = cycles.shape
    appearance = normalise(gaussian_filter1d(cycles, _SMOOTHING, axis=1))[:, 1::_STRIDE]
    times = np.tile(np.arange(1, pieces, _STRIDE) / pieces, (count, 1))
    for weight in time_weights:
        points = np.concatenate(np.dstack([appearance, weight * times]))
        labels = fit_kmeans(points, steps, rng).labels_.reshape(count, -1)
        yield np.repeat(labels, _STRIDE, axis=1)

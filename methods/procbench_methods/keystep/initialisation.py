"""The labels from which EM starts: clusters of appearance, with ever more weight on time."""

from collections.abc import Iterator, Sequence

import numpy as np

from procbench import Floats, Ints
from procbench_methods.keystep.vectors import smooth
from procbench_methods.shared.arrays import split_by_video

_CANDIDATES_A_CLUSTER = 10
_ROUNDS = 4


def initial_labels(
    videos: Sequence[Floats], steps: int, time_weights: Floats, rng: np.random.Generator
) -> Iterator[list[Ints]]:
    """For each weight of relative time beside appearance, a cluster for each video's pieces."""
    lengths = [len(video) for video in videos]
    appearance = np.concatenate([smooth(video, steps) for video in videos])
    times = np.concatenate([(np.arange(length) + 0.5) / length for length in lengths])
    for weight in time_weights:
        points = np.column_stack([appearance, weight * times]).astype(np.float32)
        labels = rough_clusters(points, steps, rng)
        yield split_by_video(labels, lengths)


def rough_clusters(points: Floats, clusters: int, rng: np.random.Generator) -> Ints:
    """A few rounds of k-means from a sample's medoids. scikit-learn's doubles the method's time."""
    sample = points[rng.permutation(len(points))[: _CANDIDATES_A_CLUSTER * clusters]]
    squares = np.vecdot(sample, sample)
    distances = squares[:, None] + squares - 2 * sample @ sample.T
    nearest, medoids = distances.max(axis=0), []
    for _ in range(min(clusters, len(sample))):
        medoids.append(np.minimum(distances, nearest).sum(axis=1).argmin())
        nearest = np.minimum(nearest, distances[medoids[-1]])
    centres = sample[medoids]
    for _ in range(_ROUNDS):
        labels: Ints = (points @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
        members = np.eye(len(centres), dtype=points.dtype)[labels]
        centres = members.T @ points / members.sum(axis=0).clip(min=1)[:, None]
    return labels

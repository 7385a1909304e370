"""The labels from which EM starts: clusters of appearance, with ever more weight on time."""

from collections.abc import Iterator, Sequence

import numpy as np

from procbench import Floats, Ints
from procbench_methods.keystep.vectors import smooth
from procbench_methods.shared.arrays import split_by_video
from procbench_methods.shared.clustering import fit_kmeans


def initial_labels(
    videos: Sequence[Floats], steps: int, time_weights: Floats, rng: np.random.Generator
) -> Iterator[list[Ints]]:
    """For each weight of relative time beside appearance, a cluster for each video's pieces."""
    lengths = [len(video) for video in videos]
    appearance = np.concatenate([smooth(video, steps) for video in videos])
    times = np.concatenate([(np.arange(length) + 0.5) / length for length in lengths])
    for weight in time_weights:
        points = np.column_stack([appearance, weight * times])
        labels = fit_kmeans(points, steps, rng).labels_
        yield split_by_video(labels, lengths)

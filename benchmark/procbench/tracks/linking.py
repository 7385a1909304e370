"""Clusters completion's representatives across videos, so that the discovery metrics apply."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.data import Video


def link(
    videos: Sequence[Video], assignments: Sequence[Ints], steps: int, rng: np.random.Generator
) -> list[Ints]:
    """For each video, each row's cluster: that of the representative of its segment."""
    videos = [replace(video, superframes=None) for video in videos]
    descriptions = []
    for video, assignment in zip(videos, assignments, strict=True):
        features = video.segment_features()
        for representative in np.setdiff1d(assignment, [BACKGROUND]):
            descriptions.append(features[assignment == representative].mean(axis=0))
    clusters = iter(_cluster(descriptions, steps, rng))
    labels = []
    for video, assignment in zip(videos, assignments, strict=True):
        linked = np.full(len(assignment), BACKGROUND)
        for representative in np.setdiff1d(assignment, [BACKGROUND]):
            linked[assignment == representative] = next(clusters)
        labels.append(video.expand(linked))
    return labels


def _cluster(points: list[Floats], clusters: int, rng: np.random.Generator) -> list[int]:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    if not points:
        return []
    model = KMeans(min(clusters, len(points)), n_init=10, random_state=int(rng.integers(2**31)))
    # It warns when there are fewer distinct points than clusters, which is allowed here.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return list(model.fit_predict(np.array(points)))

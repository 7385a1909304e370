"""Clusters segments by appearance alone, ignoring time."""

import warnings

import numpy as np
from pydantic import Field
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning

from procbench import Discovery, DiscoveryMethod, DiscoveryTask, Floats
from procbench_methods.shared.projection import project_segments


class KMeans(DiscoveryMethod):
    """PCA, then k-means on the segments of all videos."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")

    def discover(self, task: DiscoveryTask) -> Discovery:
        segments = project_segments(task.videos, self.dimensions)
        model = fit_kmeans(np.concatenate(segments), task.steps, task.rng("kmeans"), restarts=4)
        labels = np.split(model.labels_, np.cumsum([len(part) for part in segments])[:-1])
        return Discovery([v.expand(ids) for v, ids in zip(task.videos, labels, strict=True)])


def fit_kmeans(
    points: Floats, clusters: int, rng: np.random.Generator, *, restarts: int = 1
) -> cluster.KMeans:
    """scikit-learn's k-means, content with fewer clusters when there are too few points."""
    seed = int(rng.integers(2**31))
    model = cluster.KMeans(min(clusters, len(points)), n_init=restarts, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # In float32, one outlying point leaves no precision for the distances between the others.
        return model.fit(points.astype(float))

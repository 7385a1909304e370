"""Clusters segments by appearance alone, ignoring time."""

import numpy as np
from pydantic import Field
from sklearn import cluster
from sklearn.metrics import pairwise_distances, silhouette_score

from procbench import (
    Discovery,
    DiscoveryTask,
    FittableMethod,
    FitTask,
    Floats,
    Segmentation,
    Video,
)
from procbench_methods.shared.arrays import NamedArrays, subsample, to_row_labels, to_segmentation
from procbench_methods.shared.centres import nearest_centres
from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.projection import Projection, fit_projection, project_segments

# The silhouette compares every two points.
_MAX_SILHOUETTE_SAMPLE = 1000


class KMeans(FittableMethod):
    """PCA, then k-means on the segments of all videos."""

    chooses_steps = True

    dimensions: int = Field(64, ge=1, description="Principal components kept")

    def discover(self, task: DiscoveryTask) -> Discovery:
        return Discovery(to_row_labels(self._cluster(task).labels_, task.videos))

    def fit(self, task: FitTask) -> NamedArrays:
        projection = fit_projection(task.videos, self.dimensions)
        return {**projection.to_arrays(), "centres": self._cluster(task).cluster_centers_}

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        segments = Projection.from_arrays(fitted).apply(video.segment_features())
        clusters, confidence = nearest_centres(segments, fitted["centres"])
        return to_segmentation(video, clusters, confidence)

    def _cluster(self, task: DiscoveryTask) -> cluster.KMeans:
        segments = np.concatenate(project_segments(task.videos, self.dimensions))
        steps = task.steps
        if task.choose_steps:
            steps = _best_silhouette(segments, task.steps, task.rng("silhouette"))
        return fit_kmeans(segments, steps, task.rng("kmeans"), restarts=4)


def _best_silhouette(segments: Floats, limit: int, rng: np.random.Generator) -> int:
    """The K up to `limit` whose clusters have the highest mean silhouette, or 1 if none has one."""
    sample = subsample(segments, _MAX_SILHOUETTE_SAMPLE).astype(float)
    distances = pairwise_distances(sample)
    distinct = len(np.unique(sample, axis=0))
    silhouettes = {}
    for steps in range(2, min(limit, distinct, len(sample) - 1) + 1):
        clusters = fit_kmeans(sample, steps, rng).labels_
        silhouettes[steps] = silhouette_score(distances, clusters, metric="precomputed")
    return max(silhouettes, key=silhouettes.__getitem__, default=1)

"""Clusters segments by appearance alone, ignoring time."""

import numpy as np
from pydantic import Field

from procbench import Discovery, DiscoveryMethod, DiscoveryTask
from procbench_methods.shared.arrays import to_row_labels
from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.projection import project_segments


class KMeans(DiscoveryMethod):
    """PCA, then k-means on the segments of all videos."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")

    def discover(self, task: DiscoveryTask) -> Discovery:
        segments = np.concatenate(project_segments(task.videos, self.dimensions))
        model = fit_kmeans(segments, task.steps, task.rng("kmeans"), restarts=4)
        return Discovery(to_row_labels(model.labels_, task.videos))

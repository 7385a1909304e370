"""CTE (Kukleva et al., CVPR 2019): clusters in an embedding of relative time, decoded in order."""

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from scipy.stats import Covariance, multivariate_normal
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from procbench import BACKGROUND, Discovery, DiscoveryMethod, DiscoveryTask, Epoch, Floats, Ints
from procbench_methods.shared.arrays import split_by_video, to_row_labels
from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.networks import (
    adam,
    seeded,
    segment_inputs,
    shuffled_batches,
    to_array,
)

# Added to each Gaussian's variances, as an embedding of time lies close to a curve.
_ADDED_VARIANCE = 1e-4


class CTE(DiscoveryMethod):
    """Every video shows each step once, in one shared order."""

    dimensions: int | None = Field(64, ge=1, description="PCA size; none keeps the input as it is")
    width: int = Field(20, ge=1, description="The size of an embedding")
    epochs: int = Field(60, ge=0, description="Passes over the segments")
    rate: float = Field(1e-4, gt=0, description="Adam's learning rate")
    batch_size: int = Field(256, ge=1, description="Segments in a batch")
    background: float = Field(
        0.0, ge=0, lt=1, description="The share of each cluster that is taken for background"
    )

    def discover(self, task: DiscoveryTask) -> Discovery:
        lengths = [video.segments for video in task.videos]
        times = np.concatenate([np.arange(n, dtype=np.float32) / n for n in lengths])
        segments = torch.cat(segment_inputs(task.videos, self.dimensions, task.device))
        embeddings = self._embed(segments, times, task)
        model = fit_kmeans(embeddings, task.steps, task.rng("kmeans"), restarts=4)
        clusters = _ordered_by_time(model.labels_, times)
        scores = _log_densities(embeddings, clusters)
        foreground = _foreground(scores, clusters, self.background)
        labels = np.full(len(times), BACKGROUND)
        for indices in split_by_video(np.arange(len(times)), lengths):
            kept = indices[foreground[indices]]
            if len(kept) > 0:
                labels[kept] = decode_in_order(scores[kept])
        procedure = np.unique(labels[foreground]).tolist()
        return Discovery(to_row_labels(labels, task.videos), procedure)

    def _embed(self, segments: Tensor, times: Floats, task: DiscoveryTask) -> Floats:
        """Regress relative time, and return the second layer before its sigmoid."""
        rng = task.rng("embedding")
        width = self.width
        with seeded(rng):
            embed = nn.Sequential(
                nn.Linear(segments.shape[1], 2 * width), nn.Sigmoid(), nn.Linear(2 * width, width)
            )
            network = nn.Sequential(embed, nn.Sigmoid(), nn.Linear(width, 1)).to(task.device)
        optimiser = adam(network, self.rate)
        targets = torch.from_numpy(times).to(task.device)
        for epoch in range(1, self.epochs + 1):
            total = segments.new_zeros(())
            for batch in shuffled_batches(len(times), self.batch_size, rng, segments.device):
                predicted = network(segments.index_select(0, batch))[:, 0]
                loss = mse_loss(predicted, targets[batch])
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                total += loss.detach() * len(batch)
            task.report(Epoch("embedding", epoch, self.epochs, float(total) / len(times)))
        with torch.no_grad():
            return to_array(embed(segments))


def _ordered_by_time(clusters: Ints, times: Floats) -> Ints:
    """Renumber the clusters from 0, by their mean time."""
    _, clusters = np.unique(clusters, return_inverse=True)
    mean_times = np.bincount(clusters, times) / np.bincount(clusters)
    earliest_first = np.argsort(mean_times, kind="stable")
    ranks = np.argsort(earliest_first)
    return ranks[clusters]


def _log_densities(points: Floats, clusters: Ints) -> Floats:
    """Points x clusters, under a full Gaussian for each cluster."""
    points = points.astype(np.float64)
    scores = np.empty((len(points), clusters.max() + 1))
    for cluster in range(scores.shape[1]):
        members = points[clusters == cluster]
        covariance = np.cov(members.T, bias=True) + _ADDED_VARIANCE * np.eye(points.shape[1])
        # Given the matrix itself, scipy would refuse one whose variances lie far apart.
        factored = Covariance.from_cholesky(np.linalg.cholesky(covariance))
        scores[:, cluster] = multivariate_normal.logpdf(points, members.mean(axis=0), factored)
    return scores


def _foreground(scores: Floats, clusters: Ints, share: float) -> NDArray[np.bool_]:
    """Whether each point is, under some cluster, as likely as all but `share` of its members."""
    foreground = np.zeros(len(scores), bool)
    for cluster in range(scores.shape[1]):
        threshold = np.quantile(scores[clusters == cluster, cluster], share)
        foreground |= scores[:, cluster] >= threshold
    return foreground


def decode_in_order(scores: Floats) -> Ints:
    """The best path that starts in cluster 0, stays or advances by one, and ends in the last.

    With fewer segments than clusters, it ends wherever scores best.
    """
    count, clusters = scores.shape
    sums = scores.cumsum(axis=0)
    # entries[k, t]: the best score of the path before t if it enters k at t, less k's sum so far.
    entries = np.full((clusters, count), -np.inf)
    entries[0, 0] = 0
    ends = np.empty(clusters)
    for k in range(clusters):
        best = np.maximum.accumulate(entries[k]) + sums[:, k]
        ends[k] = best[-1]
        if k + 1 < clusters:
            entries[k + 1, 1:] = (best - sums[:, k + 1])[:-1]

    last_cluster = clusters - 1 if count >= clusters else int(ends.argmax())
    path = np.empty(count, np.int64)
    stop = count
    for k in range(last_cluster, -1, -1):
        start = int(entries[k, :stop].argmax())
        path[start:stop] = k
        stop = start
    return path

"""CTE (Kukleva et al., CVPR 2019): clusters in an embedding of relative time, decoded in order."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from scipy.special import expit
from scipy.stats import Covariance, multivariate_normal
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from procbench import (
    BACKGROUND,
    Discovery,
    DiscoveryTask,
    Epoch,
    FitTask,
    Floats,
    Ints,
    Segmentation,
    Video,
)
from procbench_methods.shared.arrays import NamedArrays, split_by_video, to_segmentation
from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.inputs import NetworkMethod
from procbench_methods.shared.networks import (
    adam,
    export_weights,
    restore,
    seeded,
    shuffled_batches,
    to_array,
)
from procbench_methods.shared.ordering import (
    confidence_in_order,
    decode_in_order,
    order_by_time,
    relative_times,
)

# Added to each Gaussian's variances, as an embedding of time lies close to a curve.
_ADDED_VARIANCE = 1e-4


class CTE(NetworkMethod):
    """Every video shows each step once, in one shared order."""

    width: int = Field(20, ge=1, description="The size of an embedding")
    epochs: int = Field(60, ge=0, description="Passes over the segments")
    rate: float = Field(1e-4, gt=0, description="Adam's learning rate")
    rate_epochs: int | None = Field(
        None, ge=1, description="The rate falls tenfold after every so many epochs"
    )
    weight_decay: float = Field(0.0, ge=0, description="Adam's weight decay, on the mean loss")
    initial_deviation: float | None = Field(
        None, gt=0, description="The first weights are normal with this deviation; none is torch's"
    )
    batch_size: int = Field(256, ge=1, description="Segments in a batch")
    background: float = Field(
        0.0, ge=0, lt=1, description="The quantile of a cluster's density that marks background"
    )
    background_over: Literal["members", "all"] = Field(
        "members", description="That quantile is over the cluster's members, or over all segments"
    )

    def discover(self, task: DiscoveryTask) -> Discovery:
        fitted, segmentations = self._train(task)
        return Discovery([each.labels for each in segmentations], fitted["procedure"].tolist())

    def fit(self, task: FitTask) -> NamedArrays:
        fitted, _ = self._train(task)
        return fitted

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        segments = self.inputs(fitted, video)
        network = restore(lambda: _Network(segments.shape[1], self.width), fitted)
        scores = _log_densities(network.embed(segments), fitted["means"], fitted["factors"])
        return _decode(self.segmented(video), scores, fitted["thresholds"])

    def _train(self, task: DiscoveryTask) -> tuple[NamedArrays, list[Segmentation]]:
        """The fitted arrays, and the answer for each of the task's own videos."""
        transform, inputs = self.fit_inputs(task)
        lengths = [len(segments) for segments in inputs]
        times = np.concatenate([relative_times(length) for length in lengths])
        segments = torch.cat(inputs)
        network = self._regress_time(segments, times, task)
        embeddings = network.embed(segments)

        clusters = fit_kmeans(embeddings, task.steps, task.rng("kmeans"), restarts=4).labels_
        members = [np.flatnonzero(clusters == each) for each in order_by_time(clusters, times)]
        means, factors = _fit_gaussians(embeddings, members)
        scores = _log_densities(embeddings, means, factors)
        thresholds = self._thresholds(scores, members)

        segmentations = [
            _decode(self.segmented(video), part, thresholds)
            for video, part in zip(task.videos, split_by_video(scores, lengths), strict=True)
        ]
        labels = np.concatenate([each.labels for each in segmentations])
        fitted = {
            **transform.to_arrays(),
            **export_weights(network),
            "means": means,
            "factors": factors,
            "thresholds": thresholds,
            "procedure": np.setdiff1d(labels, [BACKGROUND]),
        }
        return fitted, segmentations

    def _regress_time(self, segments: Tensor, times: Floats, task: DiscoveryTask) -> "_Network":
        rng = task.rng("embedding")
        with seeded(rng):
            network = _Network(segments.shape[1], self.width)
            if self.initial_deviation is not None:
                network.draw_normal_weights(self.initial_deviation)
        network.to(task.device)
        optimiser = adam(network, self.rate, self.weight_decay)
        targets = torch.from_numpy(times).to(task.device)
        for epoch in range(1, self.epochs + 1):
            total = segments.new_zeros(())
            for batch in shuffled_batches(len(times), self.batch_size, rng, segments.device):
                loss = mse_loss(network(segments.index_select(0, batch)), targets[batch])
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                total += loss.detach() * len(batch)
            if self.rate_epochs is not None and epoch % self.rate_epochs == 0:
                optimiser.param_groups[0]["lr"] /= 10
            task.report(Epoch("embedding", epoch, self.epochs, float(total) / len(times)))
        return network

    def _thresholds(self, scores: Floats, members: Sequence[Ints]) -> Floats:
        """For each cluster, the log density below which it gives a segment up to background."""
        if self.background == 0:
            return np.full(len(members), -np.inf)
        if self.background_over == "all":
            return np.asarray(np.quantile(scores, self.background, axis=0))
        own_scores = [scores[indices, cluster] for cluster, indices in enumerate(members)]
        return np.array([np.quantile(own, self.background) for own in own_scores])


class _Network(nn.Module):
    def __init__(self, columns: int, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(columns, 2 * width), nn.Sigmoid(), nn.Linear(2 * width, width)
        )
        self.head = nn.Sequential(nn.Sigmoid(), nn.Linear(width, 1))

    def forward(self, segments: Tensor) -> Tensor:
        """Each segment's relative time."""
        times: Tensor = self.head(self.body(segments))[:, 0]
        return times

    @torch.no_grad()
    def embed(self, segments: Tensor) -> Floats:
        """The second layer, before its sigmoid."""
        return to_array(self.body(segments)).astype(np.float64)

    def draw_normal_weights(self, deviation: float) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=deviation)
                nn.init.zeros_(layer.bias)


def _fit_gaussians(points: Floats, members: Sequence[Ints]) -> tuple[Floats, Floats]:
    """Each cluster's mean, and the Cholesky factor of its covariance."""
    added = _ADDED_VARIANCE * np.eye(points.shape[1])
    means = [points[indices].mean(axis=0) for indices in members]
    covariances = [np.cov(points[indices].T, bias=True) + added for indices in members]
    return np.array(means), np.linalg.cholesky(covariances)


def _log_densities(points: Floats, means: Floats, factors: Floats) -> Floats:
    """Points x clusters."""
    scores = np.empty((len(points), len(means)))
    for cluster, (mean, factor) in enumerate(zip(means, factors, strict=True)):
        # Given the matrix itself, scipy would refuse one whose variances lie far apart.
        covariance = Covariance.from_cholesky(factor)
        scores[:, cluster] = multivariate_normal.logpdf(points, mean, covariance)
    return scores


def _decode(video: Video, scores: Floats, thresholds: Floats) -> Segmentation:
    """Segments below every cluster's threshold are background. The others are decoded in order.

    The confidence of background grows with the distance below the thresholds.
    """
    margins = (scores - thresholds).max(axis=1)
    labels = np.full(len(scores), BACKGROUND)
    confidence = expit(-margins)
    kept = np.flatnonzero(margins >= 0)
    if len(kept) > 0:
        labels[kept] = decode_in_order(scores[kept])
        confidence[kept] = confidence_in_order(scores[kept], labels[kept])
    return to_segmentation(video, labels, confidence)

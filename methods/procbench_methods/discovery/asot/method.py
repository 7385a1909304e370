"""ASOT's network, and its training on the solutions of the transport problem."""

from functools import partial

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from procbench import (
    Discovery,
    DiscoveryTask,
    Epoch,
    FitTask,
    Floats,
    Segmentation,
    Video,
)
from procbench_methods.discovery.asot.transport import Transport
from procbench_methods.shared.arrays import NamedArrays, to_segmentation
from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.inputs import NetworkMethod
from procbench_methods.shared.networks import adam, export_weights, restore, seeded, to_array

_TEMPERATURE = 0.1
_BATCH_VIDEOS = 2
_WEIGHT_DECAY = 1e-4


class ASOT(NetworkMethod):
    """Embeds segments, transports them to prototypes, and learns to predict that transport."""

    hidden: int = Field(128, ge=1, description="Units of the MLP's hidden layer")
    width: int = Field(40, ge=1, description="The size of an embedding")
    epochs: int = Field(30, ge=0, description="Passes over the videos")
    rate: float = Field(1e-3, gt=0, description="Adam's learning rate")
    samples: int = Field(256, ge=1, description="Segments drawn from a video for a training step")
    radius: float = Field(0.04, gt=0, le=1, description="Reach of the smoothing, in video lengths")
    rho: float = Field(0.15, ge=0, description="Weight of the prior that steps come in order")
    train_alpha: float = Field(0.3, ge=0, le=1, description="Weight of smoothness in training")
    train_lambda: float = Field(0.15, ge=0, description="Weight of equal steps in training")
    train_epsilon: float = Field(0.07, gt=0, description="Weight of entropy in training")
    final_alpha: float = Field(0.6, ge=0, le=1, description="Weight of smoothness in the answer")
    final_lambda: float = Field(0.01, ge=0, description="Weight of equal steps in the answer")
    final_epsilon: float = Field(0.04, gt=0, description="Weight of entropy in the answer")

    def discover(self, task: DiscoveryTask) -> Discovery:
        _, videos = self.fit_inputs(task)
        return self._discovery(self._train(videos, task), videos, task)

    def fit(self, task: FitTask) -> NamedArrays:
        transform, videos = self.fit_inputs(task)
        return {**transform.to_arrays(), **export_weights(self._train(videos, task))}

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        segments = self.inputs(fitted, video)
        steps = len(fitted["prototypes"])
        build = partial(_Network, segments.shape[1], self.hidden, self.width, steps)
        return self._decode(restore(build, fitted), segments, video)

    def _train(self, videos: list[Tensor], task: DiscoveryTask) -> "_Network":
        rng = task.rng("asot")
        with seeded(rng):
            network = _Network(videos[0].shape[1], self.hidden, self.width, task.steps)
        network.to(task.device)
        network.initialise_prototypes(videos, rng)
        optimiser = adam(network, self.rate, _WEIGHT_DECAY)
        predict = partial(self._discovery, network, videos, task)
        for epoch in range(1, self.epochs + 1):
            order = rng.permutation(len(videos))
            losses = []
            for first in range(0, len(videos), _BATCH_VIDEOS):
                batch = [videos[index] for index in order[first : first + _BATCH_VIDEOS]]
                samples = [_sample(video, self.samples, rng) for video in batch]
                loss = self._loss(network, samples)
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                network.normalise_prototypes()
                losses.append(loss.item())
            task.report(Epoch("self-training", epoch, self.epochs, float(np.mean(losses)), predict))
        return network

    def _loss(self, network: "_Network", batch: list[Tensor]) -> Tensor:
        transport = Transport(self.radius, self.train_alpha, self.train_lambda, self.train_epsilon)
        cosines = network(torch.cat(batch))
        parts = cosines.split([len(video) for video in batch])
        targets = np.concatenate([transport.solve(self._costs(part)) for part in parts])
        return cross_entropy(cosines / _TEMPERATURE, torch.from_numpy(targets).to(cosines))

    def _discovery(
        self, network: "_Network", videos: list[Tensor], task: DiscoveryTask
    ) -> Discovery:
        pairs = zip(videos, task.videos, strict=True)
        return Discovery([self._decode(network, *pair).labels for pair in pairs])

    @torch.no_grad()
    def _decode(self, network: "_Network", segments: Tensor, video: Video) -> Segmentation:
        """Each segment takes the step that gets most of its mass. That share is the confidence."""
        transport = Transport(self.radius, self.final_alpha, self.final_lambda, self.final_epsilon)
        plan = transport.solve(self._costs(network(segments)))
        return to_segmentation(self.segmented(video), plan.argmax(axis=1), plan.max(axis=1))

    def _costs(self, cosines: Tensor) -> Floats:
        """Segments x steps: the cosine distance, plus the prior that steps come in order."""
        count, steps = cosines.shape
        segment_times = np.arange(count) / count
        step_times = np.arange(steps) / steps
        displacement = np.abs(segment_times[:, None] - step_times)
        costs: Floats = 1 - to_array(cosines) + self.rho * displacement
        return costs


class _Network(nn.Module):
    def __init__(self, columns: int, hidden: int, width: int, steps: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(columns, hidden), nn.ReLU(), nn.Linear(hidden, width))
        self.prototypes = nn.Parameter(torch.randn(steps, width))

    def embed(self, segments: Tensor) -> Tensor:
        return normalize(self.mlp(segments), dim=1)

    def forward(self, segments: Tensor) -> Tensor:
        """The cosine of each segment with each prototype."""
        return self.embed(segments) @ self.prototypes.T

    @torch.no_grad()
    def initialise_prototypes(self, videos: list[Tensor], rng: np.random.Generator) -> None:
        """Start from k-means. With fewer clusters than steps, the other prototypes stay random."""
        points = np.concatenate([to_array(self.embed(video)) for video in videos])
        centres = fit_kmeans(points, len(self.prototypes), rng).cluster_centers_
        self.prototypes[: len(centres)] = torch.from_numpy(centres)
        self.normalise_prototypes()

    @torch.no_grad()
    def normalise_prototypes(self) -> None:
        self.prototypes.copy_(normalize(self.prototypes, dim=1))


def _sample(video: Tensor, samples: int, rng: np.random.Generator) -> Tensor:
    """One segment from each of `samples` equal stretches, or all those of a shorter video."""
    if len(video) <= samples:
        return video
    edges = np.arange(samples + 1) * len(video) // samples
    drawn = rng.integers(edges[:-1], edges[1:])
    return video[torch.from_numpy(drawn)]

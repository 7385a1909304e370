"""Training CnC's embedding, and labelling each video from its fuzzy clusters."""

import math
from collections import Counter
from functools import partial

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from procbench import Epoch, FitTask, Floats, Ints, Segmentation, Video
from procbench_methods.discovery.cnc.cut import cheapest_path, fuzzy_centres, memberships
from procbench_methods.discovery.cnc.losses import coherence_loss, cycle_loss
from procbench_methods.shared.arrays import NamedArrays, to_segmentation
from procbench_methods.shared.inputs import NetworkMethod
from procbench_methods.shared.networks import adam, export_weights, restore, seeded, to_array
from procbench_methods.shared.ordering import order_by_time, relative_times

_BATCH_VIDEOS = 5
_SAMPLES = 32
_MAX_BATCHES_AN_EPOCH = 50
_WEIGHT_DECAY = 1e-5
_MEMBERSHIP_WEIGHT = 0.2


class CnC(NetworkMethod):
    """Learns which segments correspond between videos, clusters them, and smooths over time."""

    width: int = Field(128, ge=1, description="The size of an embedding and of the hidden layer")
    epochs: int = Field(30, ge=0, description="Passes over the segments, of at most 50 batches")
    rate: float = Field(1e-4, gt=0, description="Adam's learning rate")
    coherence_weight: float = Field(0.0, ge=0, description="Weight of the coherence loss")
    window: float = Field(10.0, ge=0, description="Seconds within which that loss pulls together")
    # At the usual 2, most centres fall together on an embedding of stored features.
    fuzziness: float = Field(1.3, gt=1, description="The exponent of fuzzy c-means")
    switch_cost: float = Field(5.0, ge=0, description="A change of cluster costs this over K")

    def fit(self, task: FitTask) -> NamedArrays:
        transform, videos = self.fit_inputs(task)
        network = self._train(videos, task)
        embeddings = [_embed(network, segments) for segments in videos]
        rng = task.rng("c-means")
        centres = fuzzy_centres(np.concatenate(embeddings), task.steps, self.fuzziness, rng)
        paths = [self._decode(points, centres)[0] for points in embeddings]
        return {
            **transform.to_arrays(),
            **export_weights(network),
            "centres": centres,
            "procedure": commonest_order(paths),
        }

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        segments = self.inputs(fitted, video)
        network = restore(partial(self._network, segments.shape[1]), fitted)
        path, confidence = self._decode(_embed(network, segments), fitted["centres"])
        return to_segmentation(self.segmented(video), path, confidence)

    def _decode(self, embeddings: Floats, centres: Floats) -> tuple[Ints, Floats]:
        """Each segment's cluster, and its membership of that cluster."""
        shares = memberships(embeddings, centres, self.fuzziness)
        path = cheapest_path(_MEMBERSHIP_WEIGHT * (1 - shares), self.switch_cost / len(centres))
        return path, shares[np.arange(len(path)), path]

    def _network(self, columns: int) -> nn.Sequential:
        return nn.Sequential(
            nn.Linear(columns, self.width), nn.ReLU(), nn.Linear(self.width, self.width)
        )

    def _train(self, videos: list[Tensor], task: FitTask) -> nn.Sequential:
        rng = task.rng("cnc")
        with seeded(rng):
            network = self._network(videos[0].shape[1])
        network.to(task.device)
        if len(videos) == 1 and self.coherence_weight == 0:
            return network  # Neither loss applies.
        optimiser = adam(network, self.rate, _WEIGHT_DECAY)
        durations = np.array([video.rows / video.fps for video in task.videos])
        batches = math.ceil(sum(map(len, videos)) / (_BATCH_VIDEOS * _SAMPLES))
        for epoch in range(1, self.epochs + 1):
            losses = []
            for _ in range(min(batches, _MAX_BATCHES_AN_EPOCH)):
                chosen = rng.permutation(len(videos))[:_BATCH_VIDEOS]
                segments, times = _sample([videos[index] for index in chosen], rng)
                seconds = times * times.new_tensor(durations[chosen, None])
                loss = self._loss(network(segments), times, seconds)
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                losses.append(loss.item())
            task.report(Epoch("correspondence", epoch, self.epochs, float(np.mean(losses))))
        return network

    def _loss(self, embeddings: Tensor, times: Tensor, seconds: Tensor) -> Tensor:
        loss = cycle_loss(embeddings, times)
        if self.coherence_weight > 0:
            near = (seconds[:, :, None] - seconds[:, None, :]).abs() <= self.window
            loss = loss + self.coherence_weight * coherence_loss(embeddings, times, near)
        return loss


def _sample(videos: list[Tensor], rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """The same number of random segments from each video, and their relative times."""
    samples, times = [], []
    for segments in videos:
        count = len(segments)
        indices = rng.choice(count, _SAMPLES, replace=count < _SAMPLES)
        samples.append(segments[torch.from_numpy(indices)])
        times.append(indices / count)
    return torch.stack(samples), videos[0].new_tensor(np.array(times))


@torch.no_grad()
def _embed(network: nn.Module, segments: Tensor) -> Floats:
    return to_array(network(segments)).astype(float)


def commonest_order(paths: list[Ints]) -> Ints:
    """The order of clusters by mean time that most videos have. In a tie, the longest."""
    orders = Counter(tuple(order_by_time(path, relative_times(len(path)))) for path in paths)
    return np.array(max(orders, key=lambda order: (orders[order], len(order), order)))

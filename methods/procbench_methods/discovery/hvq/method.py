"""Training HVQ's network, and decoding each video in the order of the clusters."""

from functools import partial

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from procbench import Epoch, FitTask, Segmentation, Video
from procbench_methods.discovery.hvq.network import Network
from procbench_methods.shared.arrays import NamedArrays, to_segmentation
from procbench_methods.shared.inputs import SCALING, NetworkMethod, Scaling
from procbench_methods.shared.networks import export_weights, restore, seeded
from procbench_methods.shared.ordering import (
    confidence_in_order,
    decode_in_order,
    order_by_time,
    relative_times,
)

_WEIGHT_DECAY = 1e-4


class HVQ(NetworkMethod):
    """Quantises each segment to a fine code, and that code to one of K coarse ones."""

    scaling: Scaling = Field("unit", description=SCALING)
    width: int = Field(32, ge=1, description="Channels of every layer, and the size of a code")
    layers: int = Field(10, ge=0, le=16, description="Dilated layers in each of the four stages")
    fine_codes: int = Field(2, ge=1, description="Fine codes for each of the K coarse ones")
    epochs: int = Field(20, ge=0, description="Passes over the videos, one to a gradient step")
    rate: float = Field(1e-3, gt=0, description="AdamW's learning rate")
    reconstruction_weight: float = Field(0.002, ge=0, description="Weight of the decoder's error")

    def fit(self, task: FitTask) -> NamedArrays:
        transform, videos = self.fit_inputs(task)
        network = self._train(videos, task)
        codes = np.concatenate([network.assign(segments)[0] for segments in videos])
        times = np.concatenate([relative_times(len(segments)) for segments in videos])
        order = order_by_time(codes, times)
        return {
            **transform.to_arrays(),
            **export_weights(network),
            "order": order,
            "procedure": np.arange(len(order)),
        }

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        segments = self.inputs(fitted, video)
        build = partial(self._network, segments.shape[1], len(fitted["coarse.codes"]))
        _, scores = restore(build, fitted).assign(segments)
        scores = scores[:, fitted["order"]]
        path = decode_in_order(scores)
        return to_segmentation(self.segmented(video), path, confidence_in_order(scores, path))

    def _network(self, columns: int, steps: int) -> Network:
        return Network(columns, self.width, self.layers, self.fine_codes * steps, steps)

    def _train(self, videos: list[Tensor], task: FitTask) -> Network:
        rng = task.rng("hvq")
        with seeded(rng):
            network = self._network(videos[0].shape[1], task.steps)
        network.to(task.device)
        network.initialise_codes(videos[0], rng)
        optimiser = torch.optim.AdamW(
            network.parameters(), self.rate, weight_decay=_WEIGHT_DECAY, fused=True
        )
        for epoch in range(1, self.epochs + 1):
            losses = []
            for index in rng.permutation(len(videos)):
                quantisation, reconstruction = network.learn(videos[index], rng)
                loss = quantisation + self.reconstruction_weight * reconstruction
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                losses.append(loss.item())
            task.report(Epoch("autoencoder", epoch, self.epochs, float(np.mean(losses))))
        return network

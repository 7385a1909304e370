"""Summarization with Partial Summaries (SPS), and the same selection without its fine-tuning.

The numbers of equations and algorithms are those of Naing and Elhamifar, BMVC 2020.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from procbench import (
    Completion,
    CompletionMethod,
    CompletionTask,
    Epoch,
    Floats,
    PartialSummary,
    Video,
)
from procbench_methods.completion import losses
from procbench_methods.completion.autoencoder import Autoencoder, Pretraining, pretrained
from procbench_methods.completion.selection.assignment import assign_nearest
from procbench_methods.completion.selection.costs import FacilityLocation, LinearCoding
from procbench_methods.completion.selection.greedy import Cost, Dissimilarity, select
from procbench_methods.shared.networks import adam, to_array


class _Unsup(CompletionMethod):
    """Pretrains the autoencoder, then runs Algorithm 2 on its embeddings."""

    dimensions: int | None = Field(64, ge=1, description="PCA size; none keeps the input as it is")
    width: int = Field(64, ge=1, description="LSTM units, and so the size of an embedding")
    pretrain_epochs: int = Field(10, ge=0, description="Passes over the training segments")
    pretrain_rate: float = Field(3e-3, gt=0, description="Adam's learning rate in pretraining")
    batch_size: int = Field(256, ge=1, description="Segments in a pretraining batch")
    literal: bool = Field(
        False,
        description="Take the equations as printed: embeddings of any length, and dissimilarity "
        "summed over pairs, not averaged",
    )
    min_gain: float | None = Field(
        None, description="Stop selecting at a gain below this; none spends the whole budget"
    )

    def complete(self, task: CompletionTask) -> list[Completion]:
        settings = Pretraining(
            self.dimensions, self.width, self.pretrain_epochs, self.pretrain_rate, self.batch_size
        )
        network, read = pretrained(task, settings)
        predict = partial(self._predict, network, read, task)
        self._fine_tune(network, read, task, predict)
        return predict()

    @torch.no_grad()
    def _predict(
        self, network: Autoencoder, read: Callable[[Video], Tensor], task: CompletionTask
    ) -> list[Completion]:
        completions = []
        for summary in task.test:
            embeddings, _ = network.encode(read(summary.video))
            points = to_array(self._scale(embeddings))
            chosen = self._select(points, summary)
            completions.append(assign_nearest(points, chosen))
        return completions

    def _scale(self, embeddings: Tensor) -> Tensor:
        return embeddings if self.literal else normalize(embeddings, dim=1)

    def _select(self, points: Floats, summary: PartialSummary) -> list[int]:
        return select(
            self._cost(points),
            summary.seen,
            summary.budget,
            dissimilarity=self._dissimilarity(points),
            min_gain=-np.inf if self.min_gain is None else self.min_gain,
        )

    def _dissimilarity(self, points: Floats) -> Dissimilarity | None:
        return None

    def _fine_tune(
        self,
        network: Autoencoder,
        read: Callable[[Video], Tensor],
        task: CompletionTask,
        predict: Callable[[], list[Completion]],
    ) -> None:
        """Only SPS trains the network further."""

    @abstractmethod
    def _cost(self, points: Floats) -> Cost:
        """The encoding loss, as the greedy search needs it."""

    @abstractmethod
    def _encoding_loss(self, embeddings: Tensor, chosen: list[int]) -> Tensor:
        """The same loss, as backpropagation needs it."""


class UnsupFL(_Unsup):
    """Facility location on the pretrained embeddings."""

    def _cost(self, points: Floats) -> Cost:
        return FacilityLocation(points)

    def _encoding_loss(self, embeddings: Tensor, chosen: list[int]) -> Tensor:
        return losses.facility_location(embeddings, chosen)


class UnsupLC(_Unsup):
    """Linear coding on the pretrained embeddings."""

    rho: float = Field(0.01, ge=0, description="The ridge penalty on the codes")

    def _cost(self, points: Floats) -> Cost:
        return LinearCoding(points, self.rho)

    def _encoding_loss(self, embeddings: Tensor, chosen: list[int]) -> Tensor:
        return losses.linear_coding(embeddings, chosen, self.rho)


class _Sps(_Unsup):
    """Algorithm 1: alternates between recovering the unseen steps and lowering equation 7."""

    epochs: int = Field(5, ge=0, description="Fine-tuning passes over the training videos")
    rate: float = Field(3e-4, gt=0, description="Adam's learning rate in fine-tuning")
    batch_videos: int | None = Field(
        1, ge=1, description="Videos in a fine-tuning step; none takes them all"
    )
    encoding_weight: float = Field(1.0, ge=0, description="Weight of the encoding loss in training")
    dissimilarity_weight: float = Field(0.1, ge=0, description="The paper's alpha 1")
    autoencoder_weight: float = Field(1.0, ge=0, description="The paper's alpha 2")
    selection_share: float = Field(
        0.1, ge=0, description="The share of dissimilarity_weight that counts in the selection"
    )

    def _dissimilarity(self, points: Floats) -> Dissimilarity | None:
        weight = self.dissimilarity_weight * self.selection_share
        if weight == 0:
            return None
        return Dissimilarity(points, weight, mean=not self.literal)

    def _fine_tune(
        self,
        network: Autoencoder,
        read: Callable[[Video], Tensor],
        task: CompletionTask,
        predict: Callable[[], list[Completion]],
    ) -> None:
        inputs = [read(summary.video) for summary in task.train]
        optimiser = adam(network, self.rate)
        rng = task.rng("fine-tuning")
        task.report(Epoch("fine-tuning", 0, self.epochs, predict=predict))
        for epoch in range(1, self.epochs + 1):
            total = 0.0
            for batch in _batches(len(inputs), self.batch_videos, rng):
                for index in batch:
                    loss = self._loss(network, inputs[index], task.train[index])
                    loss.backward()
                    total += loss.item()
                optimiser.step()
                optimiser.zero_grad()
            task.report(Epoch("fine-tuning", epoch, self.epochs, total / len(inputs), predict))

    def _loss(self, network: Autoencoder, segments: Tensor, summary: PartialSummary) -> Tensor:
        """One video's share of equation 7, with the steps that the present weights recover."""
        embeddings, reconstruction = network(segments)
        embeddings = self._scale(embeddings)
        loss: Tensor = self.autoencoder_weight * reconstruction
        chosen = self._select(to_array(embeddings), summary)
        if chosen:
            dissimilarity = losses.dissimilarity(embeddings, chosen, mean=not self.literal)
            encoding = self._encoding_loss(embeddings, chosen)
            loss = loss + self.encoding_weight * encoding
            loss = loss + self.dissimilarity_weight * dissimilarity
        return loss


class SpsFL(_Sps, UnsupFL):
    """SPS with facility location as the encoding loss."""


class SpsLC(_Sps, UnsupLC):
    """SPS with linear coding as the encoding loss."""


def _batches(count: int, size: int | None, rng: np.random.Generator) -> Iterator[list[int]]:
    """The indices 0 to `count` - 1 in a random order, in batches of `size` or all in one."""
    order = rng.permutation(count).tolist()
    if size is None:
        size = count
    for first in range(0, count, size):
        yield order[first : first + size]

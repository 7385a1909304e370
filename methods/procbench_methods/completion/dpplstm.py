"""dppLSTM (Zhang et al., ECCV 2016), trained on the seen segments as if they were all the steps."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from procbench import Completion, CompletionMethod, CompletionTask, Epoch, Floats
from procbench_methods.completion.selection.assignment import assign_nearest
from procbench_methods.completion.selection.greedy import select
from procbench_methods.shared.inputs import InputTransform
from procbench_methods.shared.networks import adam, seeded, to_array

# Added to the kernel's diagonal, so that a set of dependent segments is unlikely, not impossible.
_JITTER = 1e-8


class DppLSTM(CompletionMethod):
    """A bidirectional LSTM gives the kernel of a determinantal point process over segments."""

    dimensions: int | None = Field(64, ge=1, description="PCA size; none keeps the input as it is")
    width: int = Field(64, ge=1, description="Units of each LSTM and MLP, and the size of phi")
    quality_epochs: int = Field(3, ge=0, description="Epochs on the squared error of the quality")
    epochs: int = Field(5, ge=0, description="Further epochs that add the DPP likelihood")
    rate: float = Field(1e-3, gt=0, description="Adam's learning rate")

    def complete(self, task: CompletionTask) -> list[Completion]:
        train_videos = [summary.video for summary in task.train]
        transform, train = InputTransform.fit(train_videos, self.dimensions, task.device)
        test = [transform.apply(summary.video, task.device) for summary in task.test]
        rng = task.rng("dpplstm")
        with seeded(rng):
            network = _Network(train[0].shape[1], self.width).to(task.device)
        optimiser = adam(network, self.rate)
        predict = partial(_predict, network, test, task)
        epochs_by_stage = {"quality": self.quality_epochs, "likelihood": self.epochs}
        for stage, epochs in epochs_by_stage.items():
            for epoch in range(1, epochs + 1):
                total = 0.0
                for index in rng.permutation(len(train)):
                    quality, phi = network(train[index])
                    seen = list(task.train[index].seen)
                    loss = _quality_error(quality, seen)
                    if stage == "likelihood":
                        loss = loss - log_likelihood(quality[:, None] * phi, seen)
                    loss.backward()
                    optimiser.step()
                    optimiser.zero_grad()
                    total += loss.item()
                task.report(Epoch(stage, epoch, epochs, total / len(train), predict))
        return predict()


class _Network(nn.Module):
    def __init__(self, columns: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(columns, width, bidirectional=True)
        self.quality = _mlp(2 * width + columns, width, 1)
        self.phi = _mlp(2 * width + columns, width, width)

    def forward(self, segments: Tensor) -> tuple[Tensor, Tensor]:
        """Each segment's quality, from 0 to 1, and the vector by which it resembles others."""
        hidden_states, _ = self.lstm(segments)
        context = torch.cat([hidden_states, segments], dim=1)
        quality = self.quality(context)[:, 0].sigmoid()
        return quality, self.phi(context)


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.Sigmoid(), nn.Linear(hidden, outputs))


def _quality_error(quality: Tensor, seen: list[int]) -> Tensor:
    target = torch.zeros_like(quality)
    target[seen] = 1
    return mse_loss(quality, target, reduction="sum")


def log_likelihood(factor: Tensor, subset: list[int]) -> Tensor:
    """log det(L[subset]) - log det(L + I), for the kernel L = `factor @ factor.T`."""
    factor = factor.double()
    of_subset = _log_det(factor[subset] @ factor[subset].T, _JITTER)
    # This product has the same nonzero eigenvalues as L, and is small at any length of video.
    normaliser = _log_det(factor.T @ factor, 1.0)
    return of_subset - normaliser


def _log_det(gram: Tensor, diagonal: float) -> Tensor:
    """log det(gram + diagonal * I)."""
    identity = torch.eye(len(gram), dtype=gram.dtype, device=gram.device)
    return torch.logdet(gram + diagonal * identity)


class LogDeterminant:
    """Minus log det(L[representatives]), as a cost for the greedy search.

    A segment's gain is the log of its squared distance from the span of the representatives.
    """

    def __init__(self, factor: Floats) -> None:
        self.segments = len(factor)
        self.residuals = factor.astype(np.float64)

    def add(self, segment: int) -> None:
        direction = self.residuals[segment]
        squared_length = direction @ direction
        if squared_length > 0:
            self.residuals -= np.outer(self.residuals @ direction / squared_length, direction)

    def best(self, bonus: Floats) -> tuple[int, float]:
        squared_distances = np.square(self.residuals).sum(axis=1)
        gains = np.log(squared_distances.clip(min=1e-300)) + bonus
        return int(gains.argmax()), float(gains.max())


@torch.no_grad()
def _predict(network: _Network, inputs: Sequence[Tensor], task: CompletionTask) -> list[Completion]:
    completions = []
    for segments, summary in zip(inputs, task.test, strict=True):
        quality, phi = map(to_array, network(segments))
        cost = LogDeterminant(quality[:, None] * phi)
        chosen = select(cost, summary.seen, summary.budget)
        completions.append(assign_nearest(phi, chosen))
    return completions

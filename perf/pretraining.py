"""Autoencoder pretraining at the paper's size on a GPU, against a plain float32 loop."""

import copy
import sys
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from perf.common import Line, best_of, speedup
from procbench_methods.completion.autoencoder import Autoencoder, Pretraining, train
from procbench_methods.shared.networks import seeded

# The paper's network and batches for Inria, for fewer epochs.
SETTINGS = Pretraining(dimensions=None, width=2048, epochs=10, rate=1e-4, batch_size=256)


def measure() -> Iterator[Line]:
    if torch.cuda.is_available():
        yield compare(generate(rows=10, count=8192, columns=4096).cuda(), SETTINGS)
    else:
        print("Autoencoder pretraining is not measured: it needs a CUDA GPU.", file=sys.stderr)


def generate(rows: int, count: int, columns: int) -> Tensor:
    """Segments of unit variance that drift in a few directions, so there is something to learn."""
    with seeded(np.random.default_rng(0)):
        paths = torch.randn(count, 32) + 0.1 * torch.randn(rows, count, 32).cumsum(dim=0)
        segments = paths @ torch.randn(32, columns) + 2 * torch.randn(rows, count, columns)
    return segments / segments.std()


def compare(segments: Tensor, settings: Pretraining) -> Line:
    """Both sides start from the same weights and see the same batches."""
    with seeded(np.random.default_rng(1)):
        start = Autoencoder(segments.shape[2], settings.width).to(segments.device)

    def ours() -> float:
        return [*train(copy.deepcopy(start), segments, settings, np.random.default_rng(2))][-1]

    def plain() -> float:
        network, rng, count = copy.deepcopy(start), np.random.default_rng(2), segments.shape[1]
        optimiser = torch.optim.Adam(network.parameters(), settings.rate)
        for _ in range(settings.epochs):
            total = 0.0
            for batch in torch.from_numpy(rng.permutation(count)).split(settings.batch_size):
                optimiser.zero_grad()
                _, loss = network(segments[:, batch])
                loss.backward()
                optimiser.step()
                total += loss.item() * len(batch)
        return total / count

    # Reading the last loss waits for the GPU, so the times are whole.
    (seconds, loss), (plain_seconds, plain_loss) = best_of(2, ours), best_of(2, plain)
    work = f"Autoencoder pretraining, {settings.width:,} units, on {segments.device.type}"
    return speedup(work, seconds, plain_seconds, 1.5, agree=abs(loss / plain_loss - 1) <= 0.02)

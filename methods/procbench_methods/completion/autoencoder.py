"""The LSTM autoencoder that embeds a segment (Srivastava et al. 2015), and its pretraining."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from procbench import CompletionTask, Floats, Video, cached
from procbench_methods.shared.networks import (
    adam,
    export_weights,
    load_weights,
    mixed_precision,
    root_mean_square,
    seeded,
    shuffled_batches,
)
from procbench_methods.shared.progress import LossReporter
from procbench_methods.shared.projection import fit_projection


class Autoencoder(nn.Module):
    """Reads a segment's rows, then writes them backwards from its last state alone.

    Segments come as rows x segments x columns. On sequences this short, cells in a loop are faster
    than `nn.LSTM`.
    """

    def __init__(self, columns: int, width: int) -> None:
        super().__init__()
        self.encoder = nn.LSTMCell(columns, width)
        self.decoder = nn.LSTMCell(1, width)  # Its input is always 0.
        self.output = nn.Linear(width, columns)

    def encode(self, segments: Tensor) -> tuple[Tensor, Tensor]:
        """The last hidden state, which is the embedding, and the last cell state."""
        state: tuple[Tensor, Tensor] = self.encoder(segments[0])
        for rows in segments[1:]:
            state = self.encoder(rows, state)
        return state

    def forward(self, segments: Tensor) -> tuple[Tensor, Tensor]:
        """The embeddings, and the mean squared error of the reconstruction."""
        state = self.encode(segments)
        embeddings = state[0]
        zero_input = segments.new_zeros(segments.shape[1], 1)
        decoded = []
        for _ in range(len(segments)):
            state = self.decoder(zero_input, state)
            decoded.append(state[0])
        reconstruction = self.output(torch.stack(decoded[::-1]))
        return embeddings, mse_loss(reconstruction, segments)


@dataclass(frozen=True)
class Pretraining:
    """Everything but the videos that the pretrained weights depend on."""

    dimensions: int | None
    width: int
    epochs: int
    rate: float
    batch_size: int


class SegmentReader:
    """Turns any video into the autoencoder's input. It is fitted to the training videos."""

    def __init__(self, videos: Sequence[Video], dimensions: int | None) -> None:
        self.projection = None if dimensions is None else fit_projection(videos, dimensions)
        self.length = max(int(np.median(np.diff(video.bounds))) for video in videos)

    def read(self, video: Video) -> Floats:
        """Rows x segments x columns. A segment of another length repeats or skips rows evenly."""
        rows = video.features()
        bounds = video.bounds
        if self.projection is not None:
            rows = self.projection.apply(rows)
        offsets = np.arange(self.length)[:, None] * np.diff(bounds) // self.length
        return rows.take(bounds[:-1] + offsets, axis=0)


def pretrained(
    task: CompletionTask, settings: Pretraining
) -> tuple[Autoencoder, Callable[[Video], Tensor]]:
    """The autoencoder, and a function that gives its input for a video.

    Seen segments play no part, so one pretraining serves every method and number of seen steps.
    """
    videos = tuple(summary.video for summary in task.train)
    reader = SegmentReader(videos, settings.dimensions)
    report = LossReporter(task.report, "pretraining", settings.epochs)
    arrays = cached(_pretrain, videos, settings, task.rng("pretraining"), task.device, report)
    report.report_remaining(arrays["losses"])
    columns = len(arrays["output.bias"])
    with seeded(task.rng("pretraining")):  # So that torch's own generator is left as it was.
        network = Autoencoder(columns, settings.width)
    load_weights(network, arrays)
    scale = float(arrays["scale"])

    def read(video: Video) -> Tensor:
        return torch.from_numpy(reader.read(video) / scale).to(task.device)

    return network.to(task.device), read


def _pretrain(
    videos: Sequence[Video],
    settings: Pretraining,
    rng: np.random.Generator,
    device: str,
    report: Callable[[float], None],
) -> dict[str, Floats]:
    reader = SegmentReader(videos, settings.dimensions)
    inputs = [reader.read(video) for video in videos]
    scale = root_mean_square(inputs)
    segments = torch.from_numpy(np.concatenate(inputs, axis=1)).to(device).div_(scale)
    del inputs  # Training needs only the joined copy.
    with seeded(rng):
        network = Autoencoder(segments.shape[2], settings.width).to(device)
    losses = []
    for loss in train(network, segments, settings, rng):
        losses.append(loss)
        report(loss)
    return {**export_weights(network), "scale": np.array(scale), "losses": np.array(losses)}


def train(
    network: Autoencoder, segments: Tensor, settings: Pretraining, rng: np.random.Generator
) -> Iterator[float]:
    """Minimise the reconstruction error, and yield its mean over each epoch."""
    optimiser = adam(network, settings.rate)
    count = segments.shape[1]
    precision = mixed_precision(segments.device)
    for _ in range(settings.epochs):
        total = segments.new_zeros(())  # Kept on the device, so that no batch waits for the last.
        for batch in shuffled_batches(count, settings.batch_size, rng, segments.device):
            with precision:
                _, loss = network(segments.index_select(1, batch))
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            total += loss.detach() * len(batch)
        yield float(total) / count

"""An autoencoder of dilated convolutions over time, with two codebooks in the middle."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, one_hot, pad

from procbench import Floats, Ints
from procbench_methods.discovery.hvq.codebook import Codebook
from procbench_methods.shared.networks import to_array

_STAGES = 2


class Network(nn.Module):
    """Every tensor here is one video, as segments x channels."""

    def __init__(self, columns: int, width: int, layers: int, fine: int, coarse: int) -> None:
        super().__init__()
        self.encoder = _stages(columns, width, layers)
        self.fine = Codebook(fine, width, least_usage=3)
        self.coarse = Codebook(coarse, width, least_usage=1)
        self.decoder = _stages(width, width, layers).append(nn.Linear(width, columns))

    @torch.no_grad()
    def initialise_codes(self, segments: Tensor, rng: np.random.Generator) -> None:
        embeddings = self.encoder(segments)
        self.fine.initialise(embeddings, rng)
        self.coarse.initialise(self.fine.codes[self.fine.nearest(embeddings)], rng)

    def learn(self, segments: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Update the codes. Returns the loss of quantisation, and that of reconstruction."""
        fine_codes, fine_loss = self.fine.learn(self.encoder(segments), rng)
        coarse_codes, coarse_loss = self.coarse.learn(fine_codes, rng)
        return fine_loss + coarse_loss, mse_loss(self.decoder(coarse_codes), segments)

    @torch.no_grad()
    def assign(self, segments: Tensor) -> tuple[Ints, Floats]:
        """Each segment's coarse code, and its score for every coarse code.

        A score is the cosine of the segment's fine code to the coarse code, plus the segment's
        mean cosine to those fine codes under that coarse code which this video uses.
        """
        to_fine = self.fine.cosines(self.encoder(segments))
        nearest_fine = to_fine.argmax(dim=1)
        fine_to_coarse = self.coarse.cosines(self.fine.codes)
        parents = fine_to_coarse.argmax(dim=1)

        used = nearest_fine.unique()
        children = one_hot(parents[used], len(self.coarse.codes)).to(to_fine)
        to_children = to_fine[:, used] @ children / children.sum(dim=0).clamp(min=1)
        scores = fine_to_coarse[nearest_fine] + to_children
        return parents[nearest_fine].cpu().numpy(), to_array(scores).astype(float)


def _stages(columns: int, width: int, layers: int) -> nn.Sequential:
    stages = nn.Sequential()
    for stage in range(_STAGES):
        stages.append(nn.Linear(columns if stage == 0 else width, width))
        stages.extend(DilatedLayer(width, 2**layer) for layer in range(layers))
    return stages


class DilatedLayer(nn.Module):
    """A residual layer: a dilated convolution of width 3, a ReLU, and a convolution of width 1."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.dilated = nn.Linear(3 * width, width)
        self.mix = nn.Linear(width, width)

    def forward(self, segments: Tensor) -> Tensor:
        # On a CPU, this product trains a third faster than nn.Conv1d with so few channels.
        padded = pad(segments, (0, 0, self.dilation, self.dilation))
        earlier, later = padded[: len(segments)], padded[-len(segments) :]
        convolved = self.dilated(torch.cat([earlier, segments, later], dim=1))
        change: Tensor = self.mix(convolved.relu())
        return segments + change

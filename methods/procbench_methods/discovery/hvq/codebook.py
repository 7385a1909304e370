"""Vector quantisation by cosine, with codes that follow their inputs and take no gradient."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, normalize

from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.networks import to_array

_DECAY = 0.8


class Codebook(nn.Module):
    codes: Tensor
    usage: Tensor
    """For each code, the running mean of how many of a video's inputs take it."""

    def __init__(self, size: int, width: int, least_usage: float) -> None:
        super().__init__()
        self.least_usage = least_usage
        self.register_buffer("codes", torch.zeros(size, width))
        self.register_buffer("usage", torch.zeros(size), persistent=False)

    def cosines(self, inputs: Tensor) -> Tensor:
        """Inputs x codes."""
        return normalize(inputs) @ normalize(self.codes).T

    def nearest(self, inputs: Tensor) -> Tensor:
        return self.cosines(inputs).argmax(dim=1)

    def initialise(self, inputs: Tensor, rng: np.random.Generator) -> None:
        """Start from k-means. With too few inputs, centres repeat."""
        centres = fit_kmeans(to_array(inputs), len(self.codes), rng, restarts=10).cluster_centers_
        self.codes.copy_(torch.from_numpy(np.resize(centres, self.codes.shape)))

    def learn(self, inputs: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Update the codes. Returns each input's code, and their mean squared difference.

        The gradient of a returned code passes straight through to its input.
        """
        fixed = inputs.detach()
        nearest = self.nearest(fixed)
        self._update(fixed, nearest, rng)
        codes = self.codes[nearest]
        return inputs + (codes - fixed), mse_loss(inputs, codes)

    def _update(self, inputs: Tensor, nearest: Tensor, rng: np.random.Generator) -> None:
        """Move each code towards the direction of its inputs, and replace the little used."""
        counts = torch.bincount(nearest, minlength=len(self.codes)).to(self.usage)
        sums = torch.zeros_like(self.codes).index_add_(0, nearest, normalize(inputs))
        targets = normalize(torch.where(counts[:, None] > 0, sums, self.codes))
        self.codes.lerp_(targets, 1 - _DECAY)
        self.usage.lerp_(counts, 1 - _DECAY)

        unused = self.usage < self.least_usage
        count = int(unused.sum())
        drawn = rng.choice(len(inputs), count, replace=count > len(inputs))
        self.codes[unused] = inputs[torch.from_numpy(drawn)]

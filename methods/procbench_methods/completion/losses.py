"""The terms of Naing and Elhamifar's equation 7 that depend on the representatives, for one video.

Each takes the segments x width embeddings and the representatives' indices. The third term is
`Autoencoder.forward`'s reconstruction error.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

# Keeps the solution defined when rho is 0 and two representatives coincide.
_MIN_RIDGE = 1e-10


def facility_location(embeddings: Tensor, chosen: list[int]) -> Tensor:
    """Equation 8."""
    centres = embeddings[chosen]
    # |x - c|^2 = |x|^2 + (|c|^2 - 2 x.c), and only the bracket decides which centre is nearest.
    brackets = centres.square().sum(dim=1) - 2 * embeddings @ centres.T
    distances = embeddings.square().sum(dim=1) + brackets.min(dim=1).values
    return distances.mean()


def linear_coding(embeddings: Tensor, chosen: list[int], rho: float) -> Tensor:
    """Equation 4, differentiable through the ridge regression."""
    units = normalize(embeddings.double(), dim=1)
    products = units[chosen] @ units.T
    identity = torch.eye(len(chosen), dtype=units.dtype, device=units.device)
    ridge = max(rho, _MIN_RIDGE) * identity
    codes = torch.linalg.solve(products[:, chosen] + ridge, products)
    # At the optimal codes, error plus penalty is what they leave of the squared length.
    loss: Tensor = (units.square().sum() - (codes * products).sum()) / len(units)
    return loss.to(embeddings.dtype)


def dissimilarity(embeddings: Tensor, chosen: list[int], *, mean: bool) -> Tensor:
    """Equation 6: minus the sum, or the mean, of squared distances over ordered pairs."""
    centres = embeddings[chosen]
    count = len(chosen)
    total = 2 * count * (centres - centres.mean(dim=0)).square().sum()
    if not mean:
        return -total
    ordered_pairs = count * (count - 1)
    return -total / max(ordered_pairs, 1)

"""CnC's two losses. Embeddings are videos x samples x width, and times are videos x samples."""

import torch
from torch import Tensor

_TEMPERATURE = 0.1
_VARIANCE_WEIGHT = 0.001
# A cycle that returns to exactly one sample has no variance.
_LEAST_VARIANCE = 1e-6
_MARGIN = 2.0


def cycle_loss(embeddings: Tensor, times: Tensor) -> Tensor:
    """How far in relative time a sample lands from itself, going to another video and back."""
    videos = len(embeddings)
    if videos == 1:
        return embeddings.new_zeros(())
    first, second = torch.nonzero(~torch.eye(videos, dtype=torch.bool), as_tuple=True)
    own, other = embeddings[first], embeddings[second]
    neighbours = _soft_nearest(own, other) @ other
    returns = _soft_nearest(neighbours, own)

    own_times = times[first]
    means = (returns * own_times[:, None, :]).sum(dim=2)
    deviations = own_times[:, None, :] - means[:, :, None]
    variances = (returns * deviations**2).sum(dim=2).clamp(min=_LEAST_VARIANCE)
    return ((own_times - means) ** 2 / variances + _VARIANCE_WEIGHT * variances.log()).mean()


def coherence_loss(embeddings: Tensor, times: Tensor, near: Tensor) -> Tensor:
    """Within a video, pulls the pairs of samples that are `near` together, and parts the others."""
    distances = torch.cdist(embeddings, embeddings)
    weights = (times[:, :, None] - times[:, None, :]) ** 2 + 1
    losses = torch.where(near, distances / weights, weights * (_MARGIN - distances).relu())
    return losses.sum(dim=(1, 2)).mean()


def _soft_nearest(queries: Tensor, points: Tensor) -> Tensor:
    """For each query, a softmax over the points by their squared distance."""
    # A query's own squared length is the same for every point, so the softmax ignores it.
    closeness = 2 * queries @ points.mT - points.square().sum(dim=2)[:, None, :]
    return (closeness / (points.shape[2] * _TEMPERATURE)).softmax(dim=2)

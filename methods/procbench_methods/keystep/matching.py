"""Finds the directions in feature space along which different videos agree."""

from collections.abc import Sequence

import numpy as np

from procbench import Floats
from procbench_methods.keystep.vectors import whitening_matrix
from procbench_methods.shared.arrays import subsample

_PARTNERS = 5  # Each video is matched with about this many, so the time is linear in their number.
_MAX_PIECES = 256
_TEMPERATURE = 0.1
_SINKHORN_ROUNDS = 3
_RIDGE = 0.05
_DIRECTIONS = 32


def shared_directions(videos: Sequence[Floats]) -> Floats:
    """A projection of unit vectors that weighs each direction by how well videos agree along it.

    This is canonical correlation analysis between pieces and their matches in other videos.
    """
    videos = [subsample(video, _MAX_PIECES) for video in videos]
    width = videos[0].shape[1]
    cross_scatter = np.zeros((width, width), np.float32)
    for index, video in enumerate(videos):
        for offset in _partner_offsets(len(videos)):
            partner = videos[(index + offset) % len(videos)]
            matched = _soft_matching(video, partner) @ partner
            cross_scatter += video.T @ matched
    scatter = np.sum([video.T @ video for video in videos], axis=0)
    whitening = whitening_matrix(scatter, _RIDGE)
    symmetric = cross_scatter + cross_scatter.T
    correlations, directions = np.linalg.eigh(whitening @ symmetric @ whitening)
    if correlations[-1] <= 0:  # One video, or nothing in common.
        return np.eye(width, dtype=np.float32)
    weights = np.sqrt(correlations.clip(min=0) / correlations[-1])
    strongest = (directions * weights)[:, -_DIRECTIONS:]
    projection: Floats = whitening @ strongest
    return projection


def _partner_offsets(count: int) -> range:
    """Spread over half the list, since neighbours in it tend to share a person or a room."""
    spacing = max(1, round(count / 2 / _PARTNERS))
    return range(count // 2, 0, -spacing)


def _soft_matching(first: Floats, second: Floats) -> Floats:
    """Sinkhorn's soft one-to-one matching of two videos' unit vectors. Each row sums to 1."""
    plan: Floats = np.exp(first @ second.T / _TEMPERATURE)
    row_scales = np.ones(len(first), plan.dtype)
    for _ in range(_SINKHORN_ROUNDS):
        column_scales = 1 / (row_scales @ plan)
        row_scales = 1 / (plan @ column_scales)
    plan *= row_scales[:, None]
    plan *= column_scales
    return plan

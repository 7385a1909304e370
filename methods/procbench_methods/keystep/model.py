"""Expectation-maximisation in which each video is read by a model of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from procbench import Floats, Ints
from procbench_methods.keystep.forward_backward import decode
from procbench_methods.keystep.vectors import unit, whitener

_EVIDENCE = 50.0  # The log-likelihood of a cosine of 1, held for a step of mean length.
_BACKGROUND_LEVEL = 0.55  # Of the mean cosine between pieces and their steps.
_PAUSE_CHANCE = 0.3
_PAUSE_LENGTH = 0.5  # In steps.
_PRIOR_VIDEOS = 3.0  # Random transitions that the learnt order starts from, in videos.
_PRICE_ROUNDS = 2
_PRICE_LIMIT = 5.0  # In log-likelihood: what a repeat or an omission costs at most.
_RIDGE = 0.3


@dataclass(frozen=True, eq=False)
class Reading:
    """What is believed about every video. With K steps, index K is background, start or end."""

    posteriors: Floats
    """Videos x pieces x (K + 1), and zero past a video's end."""
    counts: Floats
    """Videos x (K + 1) x (K + 1): how often one step follows another."""
    prices: Floats
    """Videos x (K + 1): the log-likelihood that it costs to begin a step."""
    likelihood: float = -np.inf

    @classmethod
    def from_labels(cls, labels: Sequence[Ints], steps: int) -> Self:
        """Certain of a step for each piece of each video."""
        states = np.eye(steps + 1, dtype=np.float32)
        paths = states[np.pad(stack(labels, steps), ((0, 0), (1, 1)), constant_values=steps)]
        counts = (paths[:, :-1].mT @ paths[:, 1:] * (1 - states)).astype(np.float64)
        paths[:, :, steps] = 0
        return cls(paths[:, 1:-1], counts, np.zeros(counts.shape[:2]))


@dataclass(frozen=True, eq=False)
class StepModel:
    """The videos, and which parts of the model are in use."""

    videos: Floats
    """Videos x pieces x width: unit vectors, and zero past a video's end."""
    pieces: Ints
    discriminate: bool
    held_out: bool
    order: bool
    once: bool
    background: bool

    def improve(self, reading: Reading) -> Reading:
        """One round: fit the steps' looks and order to `reading`, and read every video again."""
        states, prices = reading.counts.shape[1], reading.prices
        step_pieces = np.maximum(self.pieces / (states - 1), 2)
        evidence = (_EVIDENCE / step_pieces).astype(np.float32)[:, None, None]
        emissions = np.exp(evidence * self._scores(reading.posteriors))
        transitions = self._pool(reading.counts) * self.order + _PRIOR_VIDEOS / states
        transitions /= transitions.sum(axis=2, keepdims=True)
        for _ in range(_PRICE_ROUNDS if self.once else 1):
            posteriors, counts, likelihood = decode(
                emissions,
                self.pieces,
                transitions * np.exp(-prices[:, None]),
                1 - 1 / step_pieces,
                _PAUSE_CHANCE * self.background,
                1 - 1 / (_PAUSE_LENGTH * step_pieces),
            )
            beginnings = counts.sum(axis=1)
            # Prices steer the reading but are no evidence for it.
            likelihood += float(np.sum(prices * beginnings))
            if self.once:  # A step that begins twice gets dearer, and a missing one cheaper.
                prices = (prices + np.log(beginnings + 1e-3)).clip(-_PRICE_LIMIT, _PRICE_LIMIT)
        return Reading(posteriors, counts, prices, likelihood)

    def _pool(self, per_video: Floats) -> Floats:
        """For each video, the sum over the videos that its model is fitted to.

        Leaving its own out starves a cluster that only one or two videos support.
        """
        pooled: Floats = per_video.sum(axis=0) - (self.held_out and len(per_video) > 1) * per_video
        return pooled

    def _scores(self, posteriors: Floats) -> Floats:
        """Each piece's cosine to each step, and the level that stands for background."""
        shares = posteriors[:, :, :-1]
        videos = _discriminate(self.videos, shares) if self.discriminate else self.videos
        sums = posteriors.mT @ videos
        looks = unit(self._pool(sums))
        scores: Floats = videos @ looks.mT
        typical = np.sum(looks[:, :-1] * sums[:, :-1]) / max(shares.sum(), 1)
        scores[:, :, -1] = _BACKGROUND_LEVEL * typical
        return scores


def stack(videos: Sequence[NDArray[Any]], padding: int) -> NDArray[Any]:
    """One array for all videos, as long as the longest."""
    shape = (len(videos), max(map(len, videos)), *videos[0].shape[1:])
    stacked = np.full(shape, padding, videos[0].dtype)
    for row, video in zip(stacked, videos, strict=True):
        row[: len(video)] = video
    return stacked


def _discriminate(videos: Floats, shares: Floats) -> Floats:
    """Damp the directions that vary within steps, as linear discriminant analysis does."""
    points, shares = videos.reshape(-1, videos.shape[2]), shares.reshape(-1, shares.shape[2])
    sums = shares.T @ points
    between = sums.T / (shares.sum(axis=0) + 1e-6) @ sums
    within = points.T * shares.sum(axis=1) @ points - between
    return unit(points @ whitener(within, _RIDGE)).reshape(videos.shape)

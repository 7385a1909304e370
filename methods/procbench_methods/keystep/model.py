"""Expectation-maximisation in which each video is decoded with a model of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from procbench import Floats, Ints
from procbench_methods.keystep.forward_backward import decode
from procbench_methods.keystep.vectors import normalise, whitening_matrix

_EMISSION_WEIGHT = 50.0  # The log likelihood of a cosine of 1, held for a step of mean length.
_BACKGROUND_LEVEL = 0.55  # Of the mean cosine between pieces and their steps.
_PAUSE_PROBABILITY = 0.3
_PAUSE_LENGTH = 0.5  # In steps.
_PRIOR_VIDEOS = 3.0  # The weight of a uniform prior on the transitions, in videos.
_PENALTY_ROUNDS = 2
_MAX_PENALTY = 5.0  # In log likelihood: what a repeat or an omission costs at most.
_RIDGE = 0.3


@dataclass(frozen=True, eq=False)
class Posterior:
    """What an E-step infers of every video. With K steps, index K is background, start or end."""

    probabilities: Floats
    """Videos x pieces x (K + 1), and zero past a video's end."""
    transition_counts: Floats
    """Videos x (K + 1) x (K + 1): how often one step follows another."""
    entry_penalties: Floats
    """Videos x (K + 1): the log likelihood that it costs to begin a step."""
    log_likelihood: float = -np.inf

    @classmethod
    def from_labels(cls, labels: Sequence[Ints], steps: int) -> Self:
        """The posterior that is certain of one step for each piece of each video."""
        identity = np.eye(steps + 1, dtype=np.float32)
        padded = stack(labels, padding=steps)
        with_start_and_end = np.pad(padded, ((0, 0), (1, 1)), constant_values=steps)
        one_hot = identity[with_start_and_end]
        counts = one_hot[:, :-1].mT @ one_hot[:, 1:]
        counts[:, identity == 1] = 0  # Staying in a step is no transition.
        one_hot[:, :, steps] = 0
        return cls(
            probabilities=one_hot[:, 1:-1],
            transition_counts=counts.astype(np.float64),
            entry_penalties=np.zeros(counts.shape[:2]),
        )


@dataclass(frozen=True, eq=False)
class StepModel:
    """The videos, and which parts of the model are in use. `Keystep` describes the switches."""

    videos: Floats
    """Videos x pieces x width: unit vectors, and zero past a video's end."""
    pieces: Ints
    """The number of pieces in each video."""
    discriminate: bool
    held_out: bool
    order: bool
    once: bool
    background: bool

    def iterate(self, posterior: Posterior) -> Posterior:
        """One round of EM: fit centroids and transitions to `posterior`, then decode the videos."""
        scores = self._scores(posterior.probabilities)
        return self.infer(scores, self._transitions(posterior.transition_counts), posterior)

    def infer(self, scores: Floats, transitions: Floats, posterior: Posterior) -> Posterior:
        """The E-step."""
        steps = posterior.probabilities.shape[2] - 1
        pieces_per_step = np.maximum(self.pieces / steps, 2)
        weights = (_EMISSION_WEIGHT / pieces_per_step).astype(np.float32)
        emissions = np.exp(weights[:, None, None] * scores)
        stay_in_step = 1 - 1 / pieces_per_step
        stay_in_pause = 1 - 1 / (_PAUSE_LENGTH * pieces_per_step)
        pause = _PAUSE_PROBABILITY if self.background else 0.0

        penalties = posterior.entry_penalties
        rounds = _PENALTY_ROUNDS if self.once else 1
        for _ in range(rounds):
            penalised = transitions * np.exp(-penalties[:, None])
            probabilities, counts, log_likelihood = decode(
                emissions, self.pieces, penalised, stay_in_step, pause, stay_in_pause
            )
            entries = counts.sum(axis=1)
            # The penalties constrain the decoding, but are no part of the model's likelihood.
            log_likelihood += float(np.sum(penalties * entries))
            if self.once:
                # The penalty rises for a step that begins twice, and falls for a missing one.
                penalties = penalties + np.log(entries + 1e-3)
                penalties = penalties.clip(-_MAX_PENALTY, _MAX_PENALTY)
        return Posterior(probabilities, counts, penalties, log_likelihood)

    def _training_sums(self, per_video: Floats) -> Floats:
        """For each video, the sum over the videos that its model is fitted to.

        With its own left out, a cluster that only one or two videos support loses its pieces.
        """
        total: Floats = per_video.sum(axis=0)
        if self.held_out and len(per_video) > 1:
            return total - per_video
        return np.repeat(total[None], len(per_video), axis=0)

    def _transitions(self, counts: Floats) -> Floats:
        """For each video, the probability that one step follows another."""
        states = counts.shape[1]
        transitions: Floats = np.full(counts.shape, _PRIOR_VIDEOS / states)
        if self.order:
            transitions += self._training_sums(counts)
        transitions /= transitions.sum(axis=2, keepdims=True)
        return transitions

    def _scores(self, probabilities: Floats) -> Floats:
        """Each piece's cosine to each step's centroid, and a constant score for background."""
        of_steps = probabilities[:, :, :-1]
        videos = _discriminate(self.videos, of_steps) if self.discriminate else self.videos
        sums = probabilities.mT @ videos
        centroids = normalise(self._training_sums(sums))
        scores: Floats = videos @ centroids.mT
        mean_cosine = np.sum(centroids[:, :-1] * sums[:, :-1]) / max(of_steps.sum(), 1)
        scores[:, :, -1] = _BACKGROUND_LEVEL * mean_cosine
        return scores


def stack(videos: Sequence[NDArray[Any]], padding: int) -> NDArray[Any]:
    """One array for all videos, as long as the longest."""
    longest = max(len(video) for video in videos)
    shape = (len(videos), longest, *videos[0].shape[1:])
    stacked = np.full(shape, padding, videos[0].dtype)
    for row, video in zip(stacked, videos, strict=True):
        row[: len(video)] = video
    return stacked


def _discriminate(videos: Floats, probabilities: Floats) -> Floats:
    """Damp the directions that vary within steps, as linear discriminant analysis does."""
    points = videos.reshape(-1, videos.shape[2])
    memberships = probabilities.reshape(-1, probabilities.shape[2])
    sums = memberships.T @ points
    means = sums.T / (memberships.sum(axis=0) + 1e-6)
    between_scatter = means @ sums
    total_scatter = (points.T * memberships.sum(axis=1)) @ points
    whitening = whitening_matrix(total_scatter - between_scatter, _RIDGE)
    return normalise(points @ whitening).reshape(videos.shape)

"""Expectation-maximisation on cycles, from several starts or from the labels that some have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from procbench import Floats, Ints
from procbench_methods.keystep.forward_backward import Posterior, decode
from procbench_methods.keystep.initialisation import initial_labels
from procbench_methods.keystep.model import (
    StepModel,
    decode_about_once,
    flat_chain,
)
from procbench_methods.keystep.pooling import PIECES_PER_STEP
from procbench_methods.keystep.settings import Settings

ROUNDS = 3  # Of EM, after the starts are averaged.

_START_ROUNDS = 5  # Of EM, from each start.
_MAX_TIME_WEIGHT = 3.0  # A whole cycle's time, against a unit vector of appearance.
_PENALTY_ROUNDS = 2  # Few, as the penalties carry over from round to round.
_MATCHING_ROUNDS = 3
_LABEL_WEIGHT = 3.0  # A labelled piece counts as this many others.
_GUESS_WEIGHT = 1e-3  # An unlabelled piece before the first round, if there are labels.
_AGAINST_LABEL = 1e-6  # The likelihood of a step in a piece that is labelled as another.


@dataclass(frozen=True, eq=False)
class Fit:
    """The state of EM."""

    posterior: Posterior
    weights: Floats
    """Cycles x pieces: how much each counts in the next M-step."""
    penalties: Floats
    """Cycles x K: the log likelihood that it costs to begin a step."""


@dataclass(frozen=True, eq=False)
class Trainer:
    """The cycles to learn from, and what is known of them."""

    cycles: Floats
    """Cycles x pieces x width: unit vectors."""
    labels: Floats
    """Cycles x pieces x (K + 1): the share of each piece with each label. Background is last."""
    settings: Settings

    @property
    def steps(self) -> int:
        return int(self.cycles.shape[1]) // PIECES_PER_STEP

    @property
    def _known(self) -> Floats:
        """Cycles x pieces: the share of each piece that has a label."""
        known: Floats = self.labels.sum(axis=2).clip(max=1)
        return known

    def train(self, rng: np.random.Generator) -> Iterator[Fit]:
        """The state after each of the last `ROUNDS` rounds."""
        fit = self._start(rng)
        for number in range(ROUNDS):
            # At first only the labelled cycles know the steps, so none can be left out.
            from_labels = number == 0 and self.labels.any()
            fit = self._iterate(fit, held_out=self.settings.held_out and not from_labels)
            yield fit

    def model(self, fit: Fit, *, held_out: bool) -> StepModel:
        return StepModel.estimate(
            self.cycles, fit.posterior, fit.weights, self.settings, held_out=held_out
        )

    def fits_from_starts(self, count: int, rng: np.random.Generator) -> Iterator[Fit]:
        """Short runs of EM that ignore the labels."""
        unlabelled = replace(self, labels=np.zeros_like(self.labels))
        time_weights = np.linspace(0, _MAX_TIME_WEIGHT if self.settings.order else 0, count)
        one_hot = np.eye(self.steps + 1, dtype=np.float32)
        for labels in initial_labels(self.cycles, self.steps, time_weights, rng):
            fit = unlabelled._from_guess(one_hot[labels] + 0.05)
            for _ in range(_START_ROUNDS):
                fit = unlabelled._iterate(fit, held_out=self.settings.held_out)
            yield fit

    def _start(self, rng: np.random.Generator) -> Fit:
        """From the labels, and from clusters for any step that has none."""
        has_label = self.labels[:, :, :-1].sum(axis=(0, 1)) > 0
        if has_label.all() or np.all(self._known > 0.99):
            return self._from_guess(np.ones_like(self.labels))
        fits = list(self.fits_from_starts(self.settings.restarts, rng))
        fits.sort(key=lambda fit: fit.posterior.log_likelihood.sum(), reverse=True)
        if not self.settings.consensus:
            fits = fits[:1]
        clusters = average_matched([fit.posterior.probabilities for fit in fits])
        return self._from_guess(self._numbered(clusters, has_label) + 1e-3)

    def _numbered(self, clusters: Floats, has_label: NDArray[np.bool_]) -> Floats:
        """Give each labelled step the cluster that is most like it, and number the rest by time."""
        columns = np.full(self.steps + 1, self.steps)
        labelled = np.flatnonzero(has_label)
        columns[labelled] = _match(self.labels[:, :, labelled], clusters[:, :, :-1])
        occupancy = clusters[:, :, :-1].sum(axis=0) + 1e-9
        by_time = np.argsort(np.arange(len(occupancy)) @ occupancy / occupancy.sum(axis=0))
        columns[np.flatnonzero(~has_label)] = by_time[~np.isin(by_time, columns[labelled])]
        return clusters[:, :, columns]

    def _from_guess(self, guess: Floats) -> Fit:
        """Divide into parts a rough likelihood of each step in each piece, and the labels."""
        known = self._known
        likelihoods = np.where(known[:, :, None] > 0.5, 1, guess) * self._allowed()
        of_parts = np.repeat(likelihoods[:, :, None, :-1], self.settings.parts, axis=2)
        posterior = decode(of_parts, likelihoods[:, :, -1], flat_chain(self.steps, self.settings))
        weights = np.ones_like(known)
        if known.any():
            weights = _LABEL_WEIGHT * known + _GUESS_WEIGHT * (1 - known)
        penalties = np.zeros((len(self.cycles), self.steps))
        return Fit(self._as_labelled(posterior), weights, penalties)

    def _iterate(self, fit: Fit, *, held_out: bool) -> Fit:
        """One round: fit a model to the posterior, then decode the cycles with it."""
        model = self.model(fit, held_out=held_out)
        allowed = self._allowed()
        of_parts = model.likelihoods(model.cosines(self.cycles)) * allowed[:, :, None, :-1]
        penalties = fit.penalties
        if self.settings.once:
            posterior, penalties = decode_about_once(
                of_parts, allowed[:, :, -1], model.chain, penalties, _PENALTY_ROUNDS
            )
        else:
            posterior = decode(of_parts, allowed[:, :, -1], model.chain)
        # The likelihoods are against background, whose level differs from fit to fit.
        level = model.weight * model.background_level * self.cycles.shape[1]
        posterior = replace(posterior, log_likelihood=posterior.log_likelihood + level)
        weights = 1 + (_LABEL_WEIGHT - 1) * self._known
        return Fit(self._as_labelled(posterior), weights, penalties)

    def _allowed(self) -> Floats:
        """Cycles x pieces x (K + 1): a factor that holds the decoding to the labels."""
        shares = self.labels + (1 - self._known)[:, :, None]
        allowed: Floats = shares**2 + _AGAINST_LABEL
        return allowed

    def _as_labelled(self, posterior: Posterior) -> Posterior:
        """Labels stand as given, even of a step that is too short to hold all its parts."""
        if not self.labels.any():
            return posterior
        unknown = 1 - self._known
        which_part = posterior.parts / posterior.parts.sum(axis=2, keepdims=True)
        labelled = self.labels[:, :, None, :-1] * which_part
        return replace(
            posterior,
            parts=labelled + unknown[:, :, None, None] * posterior.parts,
            background=self.labels[:, :, -1] + unknown * posterior.background,
        )


def average_matched(fits: Sequence[Floats]) -> Floats:
    """The mean of several fits' probabilities, with their steps matched. Background is last."""
    mean = fits[0]
    for _ in range(_MATCHING_ROUNDS):
        matched = [fit[:, :, [*_match(mean[:, :, :-1], fit[:, :, :-1]), -1]] for fit in fits]
        mean = np.mean(matched, axis=0)
    return mean


def _match(steps: Floats, clusters: Floats) -> Ints:
    """For each step a cluster of its own, such that their soft intersection over union is most."""
    intersection = np.tensordot(steps, clusters, axes=((0, 1), (0, 1)))
    union = steps.sum(axis=(0, 1))[:, None] + clusters.sum(axis=(0, 1)) - intersection
    columns: Ints = linear_sum_assignment(intersection / (union + 1e-6), maximize=True)[1]
    return columns

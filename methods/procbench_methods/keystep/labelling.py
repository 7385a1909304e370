"""Labels one cycle with a fitted model: which steps happened, where, and how surely."""

from dataclasses import dataclass

import numpy as np

from procbench import Floats, Ints
from procbench_methods.keystep.forward_backward import Posterior, decode
from procbench_methods.keystep.model import StepModel, decode_about_once, penalise
from procbench_methods.keystep.settings import Settings
from procbench_methods.keystep.vectors import normalise

_PENALTY_ROUNDS = 4
_PRIOR_LOG_ODDS = 2.6  # That a step happened.
_IMPOSSIBLE = 50.0  # A penalty that no evidence outweighs.


@dataclass(frozen=True, eq=False)
class LabelledCycle:
    probabilities: Floats
    """Pieces x (K + 1): the probability of each step, and last of background."""
    path: Ints
    """The label of each piece, with K for background."""
    presence: Floats
    """The probability that each step happened."""


def label_cycle(points: Floats, model: StepModel, settings: Settings) -> LabelledCycle:
    """Decode a cycle's unit vectors, and leave out the steps that it is likelier to lack."""
    of_parts = model.likelihoods(model.cosines(points[None]))
    of_background = np.ones(of_parts.shape[:2])
    penalties: Floats = np.zeros((1, model.steps))
    if settings.once:
        _, penalties = decode_about_once(
            of_parts, of_background, model.chain, penalties, _PENALTY_ROUNDS
        )
    presence = _presence(of_parts, model, penalties, settings)
    absent = presence < 0.5
    if not absent.all():
        penalties[:, absent] = _IMPOSSIBLE
    probabilities = _decode(of_parts, model, penalties).probabilities[0]
    path = probabilities.argmax(axis=1)
    # A step that happened, but has no likeliest piece, gets the piece that it most likely holds.
    for step in np.flatnonzero(~absent):
        if step not in path:
            path[probabilities[:, step].argmax()] = step
    return LabelledCycle(probabilities, path, presence)


def _presence(of_parts: Floats, model: StepModel, penalties: Floats, settings: Settings) -> Floats:
    """For each step, compare the decodings that have it with those that don't."""
    is_own = np.eye(model.steps, dtype=bool)
    prior = _PRIOR_LOG_ODDS if settings.once else 0
    allowed = _decode(of_parts, model, np.where(is_own, 0, penalties))
    barred = _decode(of_parts, model, np.where(is_own, _IMPOSSIBLE, penalties))
    share_without = np.exp((barred.log_likelihood - allowed.log_likelihood).clip(max=0))
    weight_with = (1 - share_without) * np.exp(prior)
    presence: Floats = weight_with / (weight_with + share_without)
    return presence


def _decode(of_parts: Floats, model: StepModel, penalties: Floats) -> Posterior:
    """One cycle, once for each row of `penalties`."""
    repeated = np.repeat(of_parts, len(penalties), axis=0)
    return decode(repeated, np.ones(repeated.shape[:2]), penalise(model.chain, penalties))


def margin(cycles: Floats, model: StepModel) -> Floats:
    """For each cycle, by how much the model fits it better than it fits its negative.

    The negative moves as smoothly and as far as the cycle, but shows none of the steps.
    """
    cosines = model.cosines(cycles)
    of_background = np.ones(cycles.shape[:2])
    real, negative = (
        decode(model.likelihoods(sign * cosines), of_background, model.chain).log_likelihood
        for sign in (1, -1)
    )
    margins: Floats = (real - negative) / model.steps
    return margins


def refine_boundaries(labels: Ints, points: Floats, reach: int) -> Ints:
    """Move each boundary by at most `reach` segments, to where its two runs' own looks change."""
    starts = np.flatnonzero(np.diff(labels, prepend=labels[0] - 1))
    ends = np.r_[starts[1:], len(labels)]
    centroids = normalise(np.add.reduceat(points, starts))
    refined = labels.copy()
    for run in range(1, len(starts)):
        boundary = starts[run]
        # Each run keeps its middle segment.
        low = max(boundary - reach, (starts[run - 1] + boundary) // 2 + 1)
        high = min(boundary + reach, (boundary + ends[run]) // 2)
        gains = points[low:high] @ (centroids[run - 1] - centroids[run])
        totals = np.r_[0, np.cumsum(gains)]
        if totals.max() > totals[boundary - low]:
            best = low + totals.argmax()
            refined[low:best] = labels[boundary - 1]
            refined[best:high] = labels[boundary]
    return refined

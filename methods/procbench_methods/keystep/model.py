"""The model of a cycle: how each step looks, how long it lasts, and after which it comes.

Every cycle is resampled to `PIECES_PER_STEP` pieces for each step, so time is measured in steps and
no constant depends on the frame rate.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from procbench import Floats
from procbench_methods.keystep.forward_backward import Chain, Posterior, decode
from procbench_methods.keystep.pooling import PIECES_PER_STEP
from procbench_methods.keystep.settings import Settings
from procbench_methods.keystep.vectors import normalise, whitening_matrix

_EMISSION_WEIGHT = 30.0  # The log likelihood of a cosine of 1, held for a step of mean length.
_OWN_PART = 0.7  # A part's centroid is this much its own mean, and for the rest its step's.
_RIDGE = 0.6  # Of the discriminant, in mean variances within steps.
_BACKGROUND_LEVEL = 0.5  # Of the mean cosine between neighbouring pieces,
_MAX_BACKGROUND_LEVEL = 0.56  # but at most this much of that between pieces and their parts.
_MAX_PENALTY = 5.0  # In log likelihood: what a repeat or an omission costs at most.

# The priors, and their weights in cycles or, for one step, in visits.
_PAUSE_PROBABILITY = 0.3
_PAUSE_PIECES = PIECES_PER_STEP / 2
_RESUMING = 0.1  # How likely a step is to follow itself, against any other.
_TRANSITION_CYCLES = 5.0
_PAUSE_CYCLES = 3.0
_PAUSE_VISITS = 10.0
_LENGTH_VISITS = 3.0


@dataclass(frozen=True, eq=False)
class StepModel:
    """The chain and `centroids` have a first axis of cycles, or of 1 for all alike."""

    chain: Chain
    discriminant: Floats
    """Width x width: applied to a piece before it meets the centroids."""
    centroids: Floats
    """Parts x K x width: unit vectors."""
    background_level: float
    """The cosine below which a pause explains a piece better than a step does."""

    @classmethod
    def estimate(
        cls,
        cycles: Floats,
        posterior: Posterior,
        weights: Floats,
        settings: Settings,
        *,
        held_out: bool,
    ) -> Self:
        """The M-step, on cycles x pieces x width unit vectors with a weight for each piece.

        With `held_out`, each cycle gets a model of the others. A cluster that only one or two
        cycles support then loses its pieces.
        """
        parts = posterior.parts * weights[:, :, None, None]
        discriminant = np.eye(cycles.shape[2], dtype=np.float32)
        if settings.discriminate:
            discriminant = _discriminant(cycles, parts.sum(axis=2))
        points = normalise(cycles @ discriminant)

        sums = parts.reshape(*weights.shape, -1).mT @ points
        sums = sums.reshape(len(cycles), *parts.shape[2:], -1)
        centroids = _centroids(_training_sums(sums, held_out))
        usual_cosine = np.sum(centroids * sums) / max(parts.sum(), 1e-6)
        neighbour_cosine = np.vecdot(points[:, 1:], points[:, :-1]).mean()
        level = min(_BACKGROUND_LEVEL * neighbour_cosine, _MAX_BACKGROUND_LEVEL * usual_cosine)

        chain = _estimate_chain(posterior, weights.mean(axis=1), settings, held_out)
        return cls(chain, discriminant, centroids, float(level))

    @property
    def steps(self) -> int:
        return int(self.centroids.shape[2])

    def cosines(self, cycles: Floats) -> Floats:
        """Cycles x pieces x parts x K: each piece's cosine to each centroid."""
        points = normalise(cycles @ self.discriminant)
        centroids = self.centroids.reshape(len(self.centroids), -1, points.shape[2])
        cosines: Floats = points @ centroids.mT
        return cosines.reshape(*points.shape[:2], -1, self.steps)

    def likelihoods(self, cosines: Floats) -> Floats:
        """Those of the parts, against 1 for background."""
        likelihoods: Floats = np.exp(self.weight * (cosines - self.background_level))
        return likelihoods

    @property
    def weight(self) -> float:
        return _EMISSION_WEIGHT / PIECES_PER_STEP


def flat_chain(steps: int, settings: Settings) -> Chain:
    """The priors alone."""
    transitions = np.ones((1, steps + 1, steps + 1))
    transitions[:, range(steps), range(steps)] = _RESUMING
    return Chain(
        transitions=transitions / transitions.sum(axis=2, keepdims=True),
        stay_in_part=np.full((1, steps), 1 - settings.parts / PIECES_PER_STEP),
        pause=np.full((1, steps + 1), _PAUSE_PROBABILITY if settings.background else 0.0),
        stay_in_pause=np.full((1, steps + 1), 1 - 1 / _PAUSE_PIECES),
    )


def penalise(chain: Chain, penalties: Floats) -> Chain:
    """The chain in which it costs cycles x K `penalties` to begin a step. To resume one is free."""
    steps = penalties.shape[1]
    factors = np.ones((len(penalties), steps + 1, steps + 1))
    factors[:, :, :steps] = np.exp(-penalties[:, None])
    factors[:, range(steps), range(steps)] = 1
    return chain._replace(transitions=chain.transitions * factors)


def decode_about_once(
    of_parts: Floats, of_background: Floats, chain: Chain, penalties: Floats, rounds: int
) -> tuple[Posterior, Floats]:
    """Decode with penalties that move until each step begins about once, and return them too."""
    for _ in range(rounds):
        posterior = decode(of_parts, of_background, penalise(chain, penalties))
        resumed = np.diagonal(posterior.transitions, axis1=1, axis2=2)
        visits = (posterior.transitions.sum(axis=1) - resumed)[:, :-1]
        # The penalties constrain the decoding, but are no part of the model's likelihood.
        log_likelihood = posterior.log_likelihood + np.sum(penalties * visits, axis=1)
        # The penalty rises for a step that begins twice, and falls for a missing one.
        penalties = (penalties + np.log(visits + 1e-3)).clip(-_MAX_PENALTY, _MAX_PENALTY)
    return replace(posterior, log_likelihood=log_likelihood), penalties


def _training_sums(per_cycle: Floats, held_out: bool) -> Floats:
    """The sum over all cycles or, for each, over the others."""
    total: Floats = per_cycle.sum(axis=0, keepdims=True)
    if held_out and len(per_cycle) > 1:
        return total - per_cycle
    return total


def _centroids(sums: Floats) -> Floats:
    return normalise(_OWN_PART * sums + (1 - _OWN_PART) * sums.mean(axis=1, keepdims=True))


def _discriminant(cycles: Floats, occupancy: Floats) -> Floats:
    """Damps the directions that vary within steps, as linear discriminant analysis does."""
    points = cycles.reshape(-1, cycles.shape[2])
    memberships = occupancy.reshape(-1, occupancy.shape[2])
    sums = memberships.T @ points
    means = sums.T / (memberships.sum(axis=0) + 1e-6)
    total_scatter = (points.T * memberships.sum(axis=1)) @ points
    return whitening_matrix(total_scatter - means @ sums, _RIDGE)


def _estimate_chain(
    posterior: Posterior, weights: Floats, settings: Settings, held_out: bool
) -> Chain:
    """Each probability is a ratio of expected counts, drawn towards its prior."""
    steps = posterior.parts.shape[3]
    chain = flat_chain(steps, settings)
    counts = _training_sums(posterior.transitions * weights[:, None, None], held_out)
    visits = counts.sum(axis=2)  # The last counts the starts.
    if settings.order:
        counts[:, range(steps), range(steps)] *= _RESUMING
        counts += _TRANSITION_CYCLES * chain.transitions
        chain = chain._replace(transitions=counts / counts.sum(axis=2, keepdims=True))
    if not settings.timing:
        return chain

    pieces = _training_sums(posterior.parts.sum(axis=(1, 2)) * weights[:, None], held_out)
    lengths = (pieces + _LENGTH_VISITS * PIECES_PER_STEP) / (visits[:, :-1] + _LENGTH_VISITS)
    chain = chain._replace(stay_in_part=(1 - settings.parts / lengths).clip(min=0.05))
    if not settings.background:
        return chain

    pauses = _training_sums(posterior.pauses * weights[:, None], held_out)
    paused = _training_sums(posterior.paused_pieces * weights[:, None], held_out)
    return chain._replace(
        pause=_shrunk_ratios(pauses, visits, _PAUSE_PROBABILITY),
        stay_in_pause=1 - 1 / _shrunk_ratios(paused, pauses, _PAUSE_PIECES).clip(min=1.05),
    )


def _shrunk_ratios(amounts: Floats, occasions: Floats, prior: float) -> Floats:
    """Each step's amount an occasion, drawn towards that of all steps, and that towards `prior`."""
    prior_occasions = _PAUSE_CYCLES * amounts.shape[1]
    all_amounts = amounts.sum(axis=1, keepdims=True) + prior_occasions * prior
    overall = all_amounts / (occasions.sum(axis=1, keepdims=True) + prior_occasions)
    ratios: Floats = (amounts + _PAUSE_VISITS * overall) / (occasions + _PAUSE_VISITS)
    return ratios

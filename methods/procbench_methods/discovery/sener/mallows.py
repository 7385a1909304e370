"""The generalised Mallows model: a distribution over orders that favours 0, 1, ..., K - 1.

An order is written as inversion counts: for each step, how many later steps come before it. The
counts are independent, and each falls off exponentially at its step's own rate, the dispersion.
"""

import numpy as np
from scipy.special import log_softmax

from procbench import Floats, Ints

_PRIOR_DISPERSION = 1.0
_PRIOR_STRENGTH = 0.1
_MAX_DISPERSION = 50.0


def log_probabilities(dispersion: float, choices: int) -> Floats:
    """The log probabilities of the inversion counts 0 to choices - 1."""
    logs: Floats = log_softmax(-dispersion * np.arange(choices))
    return logs


def prior_dispersions(steps: int) -> Floats:
    return np.full(steps, _PRIOR_DISPERSION)


def sample_dispersions(inversions: Ints, current: Floats, rng: np.random.Generator) -> Floats:
    """Draw each step's dispersion given the videos x steps inversion counts."""
    steps = inversions.shape[1]
    drawn = current.copy()
    for step in range(steps - 1):  # The last step has no later one to be inverted with.
        choices = steps - step
        # The conjugate prior is a fraction of a video that has the prior's expected counts.
        prior = _PRIOR_STRENGTH * np.exp(log_probabilities(_PRIOR_DISPERSION, choices))
        observed = np.bincount(inversions[:, step], minlength=choices)
        drawn[step] = _slice_sample(observed + prior, current[step], rng)
    return drawn


def _slice_sample(counts: Floats, current: float, rng: np.random.Generator) -> float:
    """One step of Neal's slice sampler, shrinking from the whole range."""
    level = counts @ log_probabilities(current, len(counts)) - rng.exponential()
    low, high = 0.0, _MAX_DISPERSION
    while True:
        proposal = rng.uniform(low, high)
        if counts @ log_probabilities(proposal, len(counts)) >= level:
            return proposal
        if proposal < current:
            low = proposal
        else:
            high = proposal

"""What each step looks like: a discriminative embedding, and Gaussian mixtures within it."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from procbench import Floats, Ints

_UPDATES = 200
_BATCH = 200
_RATE = 0.1
_DECAY = 1e-3
_MIXTURE_SAMPLE = 5000


def ranking_gradient(weights: Floats, features: Floats, labels: Ints) -> Floats:
    """Of the mean hinge loss that wants a segment's own step to outscore every other by 1."""
    scores, every = features @ weights, np.arange(len(labels))
    violations = (scores - scores[every, labels, None] + 1 > 0).astype(features.dtype)
    violations[every, labels] -= violations.sum(axis=1)
    return features.T @ violations / len(labels)


def embed(features: Floats, labels: Ints, steps: int, rng: np.random.Generator) -> Floats:
    """Each segment's score for each step, from a linear map trained on those that have a step."""
    weights = np.zeros((features.shape[1], steps), features.dtype)
    labelled = np.flatnonzero(labels >= 0)
    if len(labelled):
        for update, batch in enumerate(rng.choice(labelled, (_UPDATES, _BATCH))):
            gradient = ranking_gradient(weights, features[batch], labels[batch]) + _DECAY * weights
            weights -= _RATE * (1 - update / _UPDATES) * gradient
    return features @ weights


def mixture_log_likelihood(
    embedded: Floats, members: Ints, components: int, rng: np.random.Generator
) -> Floats:
    """Of every segment, under a mixture of the members, or of all if there are too few."""
    members = members if len(members) >= 2 * components else np.arange(len(embedded))
    if len(members) < 2:
        return np.zeros(len(embedded))
    sample = embedded[rng.permutation(members)[:_MIXTURE_SAMPLE]].astype(float)
    mixture = GaussianMixture(
        min(components, len(sample)),
        covariance_type="diag",
        reg_covar=1e-2,
        tol=1e-2,
        init_params="k-means++",
        random_state=int(rng.integers(2**31)),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(sample)
    likelihoods: Floats = mixture.score_samples(embedded.astype(float))
    return likelihoods

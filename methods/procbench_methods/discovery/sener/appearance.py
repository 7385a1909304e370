"""The appearance of each step: a discriminative embedding, and Gaussian mixtures within it."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from procbench import Floats, Ints

_UPDATES = 200
_BATCH = 200
_RATE = 0.1
_DECAY = 1e-3
_MAX_MIXTURE_SAMPLE = 5000


def ranking_gradient(weights: Floats, features: Floats, labels: Ints) -> Floats:
    """The gradient of the mean hinge loss, by which a segment's own step should lead by 1."""
    rows = np.arange(len(labels))
    scores = features @ weights
    own_scores = scores[rows, labels]
    within_margin = scores - own_scores[:, None] + 1 > 0
    # Each other step within the margin counts +1 for itself and -1 for the segment's own.
    violations = within_margin.astype(features.dtype)
    violations[rows, labels] -= violations.sum(axis=1)
    return features.T @ violations / len(labels)


def embed(features: Floats, labels: Ints, steps: int, rng: np.random.Generator) -> Floats:
    """Each segment's score for each step, from a linear map trained on those that have a step."""
    weights = np.zeros((features.shape[1], steps), features.dtype)
    labelled = np.flatnonzero(labels >= 0)
    if len(labelled) > 0:
        for update, batch in enumerate(rng.choice(labelled, (_UPDATES, _BATCH))):
            gradient = ranking_gradient(weights, features[batch], labels[batch]) + _DECAY * weights
            rate = _RATE * (1 - update / _UPDATES)
            weights -= rate * gradient
    return features @ weights


def mixture_log_likelihood(
    embedded: Floats, members: Ints, components: int, rng: np.random.Generator
) -> Floats:
    """Every segment's log likelihood under a Gaussian mixture fitted to `members`.

    With too few members, the mixture is fitted to all segments.
    """
    if len(members) < 2 * components:
        members = np.arange(len(embedded))
    if len(members) < 2:
        return np.zeros(len(embedded))
    sample = embedded[rng.permutation(members)[:_MAX_MIXTURE_SAMPLE]].astype(float)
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

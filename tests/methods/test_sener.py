from itertools import permutations, product

import numpy as np
import pytest
from scipy.special import gammaln, softmax

from procbench import BACKGROUND, metrics
from procbench_methods.discovery.baselines import Uniform
from procbench_methods.discovery.sener.appearance import ranking_gradient
from procbench_methods.discovery.sener.blocks import sample_inversions, sample_lengths, to_order
from procbench_methods.discovery.sener.mallows import log_probabilities, sample_dispersions
from procbench_methods.discovery.sener.method import Sener, Timing
from tests.methods.planted import act_out, discover

CODES = list(product(range(4), range(3), range(2), range(1)))


def mallows(code, dispersions):
    return sum(log_probabilities(dispersions[k], 4 - k)[count] for k, count in enumerate(code))


def accumulate(likelihoods):
    return np.vstack([np.zeros(likelihoods.shape[1]), likelihoods.cumsum(axis=0)])


def literal_likelihood(likelihoods, order, lengths):
    return likelihoods[range(len(likelihoods)), np.repeat(order, np.array(lengths)[order])].sum()


def test_inversion_counts_name_every_order_once():
    orders = [to_order(np.array(code)).tolist() for code in CODES]
    assert sorted(map(tuple, orders)) == list(permutations(range(4)))
    for code, order in zip(CODES, orders, strict=True):
        assert code == tuple(sum(s > k for s in order[: order.index(k)]) for k in range(4))


@pytest.mark.parametrize("dispersions", [[0] * 4, [0.3, 2, 1, 1], [50] * 4])
def test_mallows_probabilities_sum_to_one(dispersions):
    assert sum(np.exp(mallows(code, dispersions)) for code in CODES) == pytest.approx(1)


def test_dispersions_are_recovered():
    rng, planted = np.random.default_rng(0), [0.4, 2.0, 1.0, 1.0]
    inversions = rng.choice(CODES, 3000, p=np.exp([mallows(code, planted) for code in CODES]))
    drawn = np.ones(4)
    for _ in range(30):
        drawn = sample_dispersions(inversions, drawn, rng)
    np.testing.assert_allclose(drawn, planted, atol=0.2)


def test_orders_are_drawn_from_their_exact_posterior():
    rng = np.random.default_rng(0)
    likelihoods, lengths, dispersions = rng.normal(size=(6, 4)), np.array([2, 1, 0, 3]), np.ones(4)
    exact = [
        mallows(code, dispersions)
        + literal_likelihood(likelihoods, to_order(np.array(code)), lengths)
        for code in CODES
    ]
    inversions, counts, sums = np.zeros(4, int), np.zeros(24), accumulate(likelihoods)
    for draws in rng.random((20_000, 4)):
        sample_inversions(sums, inversions, lengths, dispersions, draws)
        counts[CODES.index(tuple(inversions))] += 1
    np.testing.assert_allclose(counts / counts.sum(), softmax(exact), atol=0.02)


def test_lengths_are_drawn_from_their_exact_posterior():
    rng = np.random.default_rng(0)
    likelihoods, order, others = rng.normal(size=(4, 3)), np.array([2, 0, 1]), np.array([3, 1, 2])
    choices = [choice for choice in product(range(5), repeat=3) if sum(choice) == 4]
    exact = [
        literal_likelihood(likelihoods, order, choice)
        + (gammaln(others + choice + 0.1) - gammaln(np.add(choice, 1))).sum()
        for choice in choices
    ]
    lengths, counts, sums = np.array([4, 0, 0]), np.zeros(len(choices)), accumulate(likelihoods)
    totals = others + lengths
    for draws in rng.random((20_000, 4, 2)):
        sample_lengths(sums, order, lengths, totals, draws)
        counts[choices.index(tuple(lengths))] += 1
    np.testing.assert_allclose(counts / counts.sum(), softmax(exact), atol=0.02)


def test_sampling_recovers_planted_orders_and_a_missing_step():
    _, truth = act_out([[0, 1, 2, 3], [0, 2, 1, 3], [1, 0, 3], [0, 1, 3, 2]])
    steps = np.concatenate(truth)
    timing = Timing([len(video) for video in truth], 4)
    timing.sample(10 * np.eye(4)[steps], np.random.default_rng(0))
    assert (timing.labels() == steps).all()


def test_ranking_gradient_equals_finite_differences():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(size=(9, 3)), rng.integers(4, size=9)
    weights, nudge = rng.normal(size=(2, 3, 4))

    def loss(weights):
        pairs = zip(features @ weights, labels, strict=True)
        return np.mean([np.maximum(np.delete(s, own) - s[own] + 1, 0).sum() for s, own in pairs])

    slope = (loss(weights + 1e-7 * nudge) - loss(weights)) / 1e-7
    assert np.vdot(ranking_gradient(weights, features, labels), nudge) == pytest.approx(slope, 1e-4)


@pytest.mark.parametrize("background", [True, False])
def test_beats_uniform_when_some_videos_swap_or_skip_steps(background):
    videos, truth = act_out([[0, 1, 2, 3, 4]] * 8 + [[0, 2, 1, 3, 4], [1, 2, 4, 3], [0, 1, 3]] * 2)
    methods = Sener(background=background), Uniform()
    ours, uniform = (discover(method, videos, 5).labels for method in methods)
    assert metrics.jaccard(truth, ours) > metrics.jaccard(truth, uniform) + 0.1
    assert (BACKGROUND in np.concatenate(ours)) == background
    for labels in ours:
        steps = labels[labels != BACKGROUND]
        assert np.count_nonzero(np.diff(steps)) == len(set(steps)) - 1

"""CTE and ASOT: their solvers against literal twins, and both on planted steps."""

from itertools import product

import numpy as np
import pytest

from procbench import BACKGROUND, DiscoveryTask, metrics
from procbench_methods.discovery.asot.method import ASOT
from procbench_methods.discovery.asot.transport import Transport
from procbench_methods.discovery.baselines import Uniform
from procbench_methods.discovery.cte import CTE
from procbench_methods.shared.ordering import confidence_in_order, decode_in_order
from tests.methods.planted import act_out, discover, in_true_steps


def literal_transport(costs, radius, alpha, lam, epsilon):
    n, k = costs.shape
    apart = np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    neighbours = ((apart > 0) & (apart <= int(n * radius))) / radius
    plan, rate = np.full((n, k), 1 / (n * k)), None
    for _ in range(25):
        gradient = (
            alpha * neighbours @ (plan.sum(axis=1, keepdims=True) - plan)
            + (1 - alpha) * costs
            + epsilon * np.log(plan)
            + lam * (np.log(k * plan.sum(axis=0)) + 1)
        )
        if rate is None:
            rate = 4 / gradient.max()
        plan *= np.exp(-rate * gradient)
        plan /= n * plan.sum(axis=1, keepdims=True)
    return n * plan


@pytest.mark.parametrize(
    "weights", [(0.04, 0.3, 0.15, 0.07), (0.04, 0.6, 0.01, 0.04), (1, 1, 0, 0.1)]
)
@pytest.mark.parametrize("count", [10, 130])
def test_transport_equals_the_dense_iteration(weights, count):
    costs = np.random.default_rng(count).uniform(0, 2, (count, 5))
    assert Transport(*weights).solve(costs) == pytest.approx(literal_transport(costs, *weights))


def test_transport_descends_when_every_gradient_is_negative():
    plan = Transport(0.04, 0.6, 0.01, 0.04).solve(np.array([[0, 0.1], [0.1, 0]]))
    assert plan.argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(("count", "clusters"), [(1, 1), (1, 3), (3, 5), (4, 4), (9, 1), (9, 4)])
def test_ordered_decoding_equals_brute_force(count, clusters):
    paths = [np.cumsum([0, *moves]) for moves in product((0, 1), repeat=count - 1)]
    paths = [path for path in paths if count < clusters or path[-1] == clusters - 1]
    for seed in range(10):
        scores = np.random.default_rng(seed).normal(size=(count, clusters))
        best = max(paths, key=lambda path: scores[np.arange(count), path].sum())
        assert decode_in_order(scores).tolist() == best.tolist()


@pytest.mark.parametrize(("count", "clusters"), [(1, 3), (3, 5), (4, 4), (9, 1), (7, 3), (11, 2)])
def test_the_confidence_in_order_equals_brute_force(count, clusters):
    scores = np.random.default_rng(count).normal(size=(count, clusters))
    best = decode_in_order(scores)
    paths = np.array([np.cumsum([0, *moves]) for moves in product((0, 1), repeat=count - 1)])
    paths = paths[paths[:, -1] == best[-1]]
    weight = min(1, 4 * (best[-1] + 1) / count)
    chances = np.exp(weight * scores[np.arange(count), paths].sum(axis=1))
    expected = chances @ (paths == best) / chances.sum()
    assert confidence_in_order(scores, best) == pytest.approx(expected)


def uneven(order):
    """Steps that last one, two or three times as long, differently in each video."""
    rng = np.random.default_rng(0)
    return act_out([np.repeat(order(rng), rng.integers(1, 4, 5)) for _ in range(8)])


def beats_uniform(found, videos, truth):
    baseline = metrics.jaccard(truth, discover(Uniform(), videos, 5).labels)
    return metrics.jaccard(truth, found.labels) > baseline + 0.2


def test_cte_finds_steps_in_a_shared_order():
    videos, truth = uneven(lambda rng: range(5))
    found = discover(CTE(), videos, 5)
    assert beats_uniform(found, videos, truth)
    assert all((np.diff(labels) >= 0).all() for labels in found.labels)
    assert in_true_steps(found, truth) == [0, 1, 2, 3, 4]


def test_cte_takes_the_least_typical_rows_for_background():
    videos, truth = act_out([[0, 1, 2, 3]] * 6 + [[0, 1, BACKGROUND, 2, 3]] * 3)
    assert np.concatenate(discover(CTE(), videos, 4).labels).min() == 0
    left_out = np.concatenate(discover(CTE(background=0.2), videos, 4).labels) == BACKGROUND
    assert 0.1 < left_out.mean() < 0.21
    assert left_out[np.concatenate(truth) == BACKGROUND].mean() > 2 * left_out.mean()


def test_ctes_quantile_over_all_segments_marks_far_less_background():
    videos, _ = act_out([[0, 1, 2, 3]] * 6)
    shares = {}
    for over in ("members", "all"):
        method = CTE(epochs=1, background=0.75, background_over=over)
        shares[over] = np.mean(np.concatenate(discover(method, videos, 4).labels) == BACKGROUND)
    assert shares["members"] > 0.7
    assert shares["all"] < 0.2


def test_ctes_rate_falls_tenfold():
    videos, _ = act_out([range(5)] * 4)
    epochs = []
    method = CTE(epochs=6, rate=1e-3, rate_epochs=3, initial_deviation=0.01)
    method.discover(DiscoveryTask(videos=tuple(videos), steps=5, report=epochs.append))
    gains = -np.diff([epoch.loss for epoch in epochs])
    assert gains[3] == pytest.approx(gains[1] / 10, rel=0.2)


@pytest.mark.parametrize(
    "method", [CTE(rate=3e-3), ASOT(epochs=15, rate=3e-3)], ids=["cte", "asot"]
)
def test_training_lowers_the_loss(method):
    videos, _ = act_out([range(5)] * 8, noise=1.5)
    epochs = []
    method.discover(DiscoveryTask(videos=tuple(videos), steps=5, report=epochs.append))
    assert epochs[-1].loss < 0.7 * epochs[0].loss


def test_asot_finds_steps_in_any_order():
    videos, truth = uneven(lambda rng: rng.permutation(5))
    assert beats_uniform(discover(ASOT(epochs=10, samples=64), videos, 5), videos, truth)

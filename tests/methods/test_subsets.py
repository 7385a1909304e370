"""The greedy search and the losses, each against the equation as printed."""

from itertools import combinations, permutations

import numpy as np
import pytest
import torch

from procbench import BACKGROUND
from procbench_methods.completion import losses
from procbench_methods.completion.dpplstm import LogDeterminant, log_likelihood
from procbench_methods.completion.selection import costs
from procbench_methods.completion.selection.assignment import assign_nearest
from procbench_methods.completion.selection.costs import FacilityLocation, LinearCoding
from procbench_methods.completion.selection.greedy import Dissimilarity, select


def equation_8(points, subset):
    return np.mean([min(np.sum((point - points[i]) ** 2) for i in subset) for point in points])


def equation_4(points, subset, rho):
    units = points / np.linalg.norm(points, axis=1, keepdims=True)
    design = np.vstack([units[subset].T, np.sqrt(rho) * np.eye(len(subset))])
    targets = np.vstack([units.T, np.zeros((len(subset), len(units)))])
    codes = np.linalg.lstsq(design, targets, rcond=1e-9)[0]
    return np.sum((targets - design @ codes) ** 2) / len(units)


def equation_6(points, subset, mean):
    pairs = [np.sum((points[i] - points[j]) ** 2) for i, j in permutations(subset, 2)]
    return -sum(pairs) / (max(len(pairs), 1) if mean else 1)


def algorithm_2(objective, count, seen, budget):
    chosen = list(seen)
    for _ in range(budget):
        free = [i for i in range(count) if i not in chosen]
        chosen.append(min(free, key=lambda i: objective([*chosen, i])))
    return chosen


def gain_of(cost, segment):
    bonus = np.where(np.arange(cost.segments) == segment, 0, -np.inf)
    return cost.best(bonus)[1]


def cloud(seed, count=23, width=7):
    return np.random.default_rng(seed).normal(size=(count, width))


@pytest.mark.parametrize("rho", [0, 1e-4, 0.5])
@pytest.mark.parametrize("width", [3, 7, 40])
def test_linear_coding_gains_equal_least_squares(rho, width):
    points = cloud(0, 16, width)
    points[5], points[9] = points[0], -3 * points[2]
    cost, chosen = LinearCoding(points, rho), []
    for added in (0, 5, 2, 7, 9, 11):  # Two of them are duplicates, and width 3 runs out of rank.
        before = equation_4(points, chosen, rho) if chosen else 1
        for i in set(range(16)) - set(chosen):
            expected = before - equation_4(points, [*chosen, i], rho)
            assert gain_of(cost, i) == pytest.approx(expected, abs=1e-9)
        cost.add(added)
        chosen.append(added)


@pytest.mark.parametrize("seen", [(), (3, 17)])
@pytest.mark.parametrize(("weight", "mean"), [(0, True), (0.2, True), (0.003, False)])
@pytest.mark.parametrize("kind", ["whole", "blocks", "single", "linear"])
def test_the_search_is_algorithm_2(kind, weight, mean, seen, monkeypatch):
    monkeypatch.setattr(costs, "_BLOCK_ENTRIES", 120 if kind == "blocks" else 10_000)
    monkeypatch.setattr(costs, "_MAX_SEGMENTS_IN_DOUBLE", 0 if kind == "single" else 1024)
    points = cloud(1)

    def objective(subset):
        linear = kind == "linear"
        encoding = equation_4(points, subset, 0.01) if linear else equation_8(points, subset)
        return encoding + weight * equation_6(points, subset, mean)

    cost = LinearCoding(points, 0.01) if kind == "linear" else FacilityLocation(points)
    chosen = select(cost, seen, 5, dissimilarity=Dissimilarity(points, weight, mean=mean))
    assert chosen == algorithm_2(objective, len(points), seen, 5)


@pytest.mark.parametrize("segments", [1, 127, 128, 300])
def test_the_mean_saving_equals_its_definition(segments):
    distances, nearest = np.random.default_rng(0).random((2, segments))
    expected = np.maximum(nearest - distances, 0).mean()
    assert costs._mean_saving(distances, nearest) == pytest.approx(expected)


def test_the_search_stops_at_a_small_gain_but_keeps_one_representative():
    points = np.repeat([[0.0], [10], [12]], 4, axis=0)
    assert select(FacilityLocation(points), (5,), 6, min_gain=1e-6) == [5, 0, 8]
    assert len(select(FacilityLocation(points), (), 6, min_gain=1e9)) == 1


@pytest.mark.parametrize("make", [FacilityLocation, lambda x: LinearCoding(x, 0), LogDeterminant])
@pytest.mark.parametrize("value", [0.0, 1.0])
def test_identical_segments_are_each_chosen_once(make, value):
    assert sorted(select(make(np.full((4, 2), value)), (2,), 9)) == [0, 1, 2, 3]


def test_a_representative_is_assigned_to_itself_even_beside_its_twin():
    completion = assign_nearest(1e9 + np.array([[0.0], [0], [1], [4], [5]]), [4, 1, 0])
    assert completion.assignment.tolist() == [0, 1, 0, 4, 4]
    assert assign_nearest(np.zeros((2, 1)), []).assignment.tolist() == [BACKGROUND] * 2


@pytest.mark.parametrize(
    ("loss", "literal"),
    [
        (losses.facility_location, equation_8),
        (lambda x, s: losses.linear_coding(x, s, 0), lambda x, s: equation_4(x, s, 0)),
        (lambda x, s: losses.linear_coding(x, s, 0.3), lambda x, s: equation_4(x, s, 0.3)),
        (lambda x, s: losses.dissimilarity(x, s, mean=True), lambda x, s: equation_6(x, s, True)),
        (lambda x, s: losses.dissimilarity(x, s, mean=False), lambda x, s: equation_6(x, s, False)),
    ],
)
@pytest.mark.parametrize("subset", [[2], [0, 3, 4]])
def test_losses_equal_their_equations_and_pass_gradcheck(loss, literal, subset):
    points = cloud(2, 7, 4)
    tensor = torch.tensor(points, requires_grad=True)
    assert loss(tensor, subset).item() == pytest.approx(literal(points, subset))
    assert torch.autograd.gradcheck(lambda x: loss(x, subset), tensor)


def test_linear_coding_loss_survives_duplicate_representatives_without_a_ridge():
    points = cloud(3, 7, 4)
    points[1] = points[0]
    tensor = torch.tensor(points, dtype=torch.float32, requires_grad=True)
    loss = losses.linear_coding(tensor, [0, 1, 2], 0)
    loss.backward()
    assert loss.item() == pytest.approx(equation_4(points, [0, 2], 0), rel=1e-5)
    assert tensor.grad.abs().max() < 1


@pytest.mark.parametrize("width", [3, 8])
def test_dpp_likelihood_equals_enumeration(width):
    factor = cloud(4, 5, width)
    subsets = [list(s) for size in range(6) for s in combinations(range(5), size)]
    weights = np.array([np.linalg.det(factor[s] @ factor[s].T) for s in subsets])
    ours = [log_likelihood(torch.tensor(factor), s).exp().item() for s in subsets]
    assert ours == pytest.approx(weights / weights.sum(), abs=1e-6)
    tensor = torch.tensor(factor, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: log_likelihood(x, [1, 3]), tensor)


def test_dpp_decoding_is_greedy_in_the_determinant():
    factor = cloud(5)
    expected = algorithm_2(lambda s: -np.linalg.det(factor[s] @ factor[s].T), 23, (4,), 5)
    assert select(LogDeterminant(factor), (4,), 5) == expected

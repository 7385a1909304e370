from itertools import combinations, pairwise

import numpy as np
import pytest

from procbench_methods.shared import alignment
from procbench_methods.shared.alignment import align, place_in_order, strongest_slots


@pytest.mark.parametrize("seed", range(20))
def test_ordered_oracle_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    places = int(rng.integers(1, 13))
    costs = rng.integers(-3, 4, (3, places)).astype(float)
    rows = rng.integers(3, size=rng.integers(places + 1))
    found = place_in_order(costs, rows)
    assert (np.diff(found) > 0).all()
    choices = combinations(range(places), len(rows))
    assert costs[rows, found].sum() == min(costs[rows, list(choice)].sum() for choice in choices)


@pytest.mark.parametrize("seed", range(10))
def test_rounding_a_mixture_equals_brute_force_on_its_matrix(seed):
    rng = np.random.default_rng(seed)
    lengths, slots = [3, 0, 5], 7

    def random_vertex():
        return np.concatenate([alignment._random_slots(length, slots, rng) for length in lengths])

    vertex = random_vertex()
    mixture, matrix = alignment._Mixture(vertex), np.eye(slots)[vertex]
    for step in rng.choice([0.1, 0.3, 0.45, 1.0], 8, p=[0.3, 0.3, 0.3, 0.1]):
        vertex = random_vertex()
        mixture.move_towards(vertex, step)
        matrix += step * (np.eye(slots)[vertex] - matrix)

    starts = np.cumsum([0, *lengths])
    rounded = mixture.rounded(starts, slots)
    for start, end in pairwise(starts):
        tokens = np.arange(start, end)
        choices = combinations(range(slots), len(tokens))
        most = max(matrix[tokens, list(choice)].sum() for choice in choices)
        assert (np.diff(rounded[tokens]) > 0).all()
        assert matrix[tokens, rounded[tokens]].sum() == pytest.approx(most)


def test_cost_equals_the_literal_trace():
    rng = np.random.default_rng(0)
    tokens, slots = rng.integers(4, size=30), rng.integers(7, size=30)
    placed = np.eye(7)[slots].T
    pairs = np.where(tokens[:, None] == tokens, -1, 100)
    votes = alignment._count_votes(tokens, slots, (4, 7))
    assert alignment._cost(votes) == np.trace(placed @ pairs @ placed.T)


@pytest.mark.parametrize("seed", range(8))
def test_finds_a_planted_procedure_under_insertions_deletions_and_repeats(seed):
    rng = np.random.default_rng(seed)
    planted = [0, 1, 2, 3, 2, 4, 5]
    sequences = []
    for _ in range(30):
        sequence = list(np.repeat(planted, rng.choice(3, len(planted), p=[0.1, 0.85, 0.05])))
        for _ in range(rng.integers(3)):
            sequence.insert(rng.integers(len(sequence) + 1), rng.integers(6, 20))
        sequences.append(np.array(sequence))
    found = align(sequences, rng)
    assert all((np.diff(slots) > 0).all() for slots in found.slots)
    kept = strongest_slots(found.votes.max(axis=0), len(planted))
    assert found.votes.argmax(axis=0)[kept].tolist() == planted


def test_takes_empty_sequences():
    nothing, rng = np.array([], int), np.random.default_rng(0)
    assert align([nothing, np.array([2])], rng).votes.sum(axis=1).tolist() == [0, 0, 1]
    assert not align([nothing], rng).votes.any()


def test_a_threshold_never_splits_a_tie():
    support = np.array([5, 0, 3, 9, 3])
    kept = [strongest_slots(support, most).tolist() for most in (1, 2, 3, 4, 9)]
    assert kept == [[3], [0, 3], [0, 3], [0, 2, 3, 4], [0, 2, 3, 4]]

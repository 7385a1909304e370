"""Keystep's fast routines against slow, literal ones."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from procbench_methods.keystep.cycles import best_cuts
from procbench_methods.keystep.forward_backward import Chain, decode
from procbench_methods.keystep.recording import interval_means

PAUSE = "pause"


def moves(state, chain, parts):
    """Each next (step, part or PAUSE), its probability, and the transition that it makes."""
    transitions, stay_in_part, pause, stay_in_pause = chain
    step, part = state
    if part == PAUSE:
        yield state, stay_in_pause[step], None
        leaves = 1 - stay_in_pause[step]
    else:
        ends = 1.0  # The start has no length.
        if step < len(stay_in_part):
            yield state, stay_in_part[step], None
            ends = 1 - stay_in_part[step]
        if part < parts - 1:
            yield (step, part + 1), ends, None
            return
        yield (step, PAUSE), ends * pause[step], None
        leaves = ends * (1 - pause[step])
    for following in range(len(stay_in_part)):
        yield (following, 0), leaves * transitions[step, following], (step, following)


def decode_literally(of_parts, of_background, chain):
    """The fields of a Posterior, as sums over every path."""
    pieces, parts, edge = of_parts.shape
    paths = [([(edge, parts - 1)], 1.0, [])]
    for _ in range(pieces):
        paths = [
            ([*states, state], probability * factor, [*made, transition])
            for states, probability, made in paths
            for state, factor, transition in moves(states[-1], chain, parts)
        ]
    sums = {
        "parts": np.zeros(of_parts.shape),
        "background": np.zeros(pieces),
        "transitions": np.zeros((edge + 1, edge + 1)),
        "pauses": np.zeros(edge + 1),
        "paused_pieces": np.zeros(edge + 1),
    }
    total = 0
    for states, prior, made in paths:
        last_step, last_part = states[-1]
        if last_part not in (PAUSE, parts - 1):
            continue
        probability = prior * chain.transitions[last_step, edge]
        for piece, (step, part) in enumerate(states[1:]):
            probability *= of_background[piece] if part == PAUSE else of_parts[piece, part, step]
        total += probability
        for piece, (before, (step, part)) in enumerate(pairwise(states)):
            if part != PAUSE:
                sums["parts"][piece, part, step] += probability
                continue
            sums["background"][piece] += probability
            sums["paused_pieces"][step] += probability
            if before != (step, PAUSE):
                sums["pauses"][step] += probability
        for transition in filter(None, [*made, (last_step, edge)]):
            sums["transitions"][transition] += probability
    return {name: value / total for name, value in sums.items()} | {"log_likelihood": np.log(total)}


@pytest.mark.parametrize(
    ("pieces", "parts", "steps", "pause"),
    [(1, 1, 2, 1), (5, 1, 1, 1), (4, 1, 3, 1), (6, 2, 2, 1), (7, 3, 2, 1), (6, 2, 3, 0)],
)
def test_decoding_equals_a_sum_over_all_paths(pieces, parts, steps, pause):
    rng = np.random.default_rng(pieces)
    of_parts = rng.lognormal(size=(2, pieces, parts, steps))
    of_background = rng.lognormal(size=(2, pieces))
    chain = Chain(
        transitions=rng.lognormal(size=(2, steps + 1, steps + 1)),
        stay_in_part=rng.random((2, steps)),
        pause=pause * rng.random((2, steps + 1)),
        stay_in_pause=rng.random((2, steps + 1)),
    )
    found = decode(of_parts, of_background, chain)
    for cycle in range(2):
        own_chain = Chain(*(array[cycle] for array in chain))
        expected = decode_literally(of_parts[cycle], of_background[cycle], own_chain)
        for name, value in expected.items():
            np.testing.assert_allclose(getattr(found, name)[cycle], value, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_cuts_are_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    amounts, gains = rng.random((7, 3)) ** 2, rng.normal(-0.5, 0.3, 7)

    def total(starts):
        cycles = np.split(amounts, starts[1:])
        return sum(np.minimum(cycle.sum(axis=0), 1).mean() for cycle in cycles) + sum(gains[starts])

    every = [[0, *cuts] for count in range(7) for cuts in combinations(range(1, 7), count)]
    assert best_cuts(amounts, gains) == max(every, key=total)


def test_interval_means_equal_those_of_a_finer_grid():
    values = np.random.default_rng(0).normal(size=(4, 3))
    bounds, edges = np.array([0, 2, 3, 7, 8]), np.array([2.5, 2.75, 3, 6.25, 8])
    quarters = np.repeat(values, 4 * np.diff(bounds), axis=0)
    expected = [quarters[int(4 * start) : int(4 * end)].mean(0) for start, end in pairwise(edges)]
    np.testing.assert_allclose(interval_means(values, bounds, edges), expected, atol=1e-6)

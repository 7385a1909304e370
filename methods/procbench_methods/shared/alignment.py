"""Multiple sequence alignment by Frank-Wolfe (Alayrac et al., CVPR 2016).

Each token takes one slot of a common template, in order. Two tokens that share a slot cost -1 if
they are equal and +100 if not. That sum depends only on how many of each symbol a slot holds, so
the tokens x tokens cost matrix is never built.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from procbench import Floats, Ints, cached
from procbench_methods.shared.kernels import kernel

_MISMATCH = 100.0
_ROUNDS, _ITERATIONS_A_ROUND = 40, 5
_PROGRESS = 0.02  # A start is finished once a round lowers its cost by less than this share.
_RESTARTS = 3


@dataclass(frozen=True, eq=False)
class Alignment:
    slots: list[Ints]
    """For each sequence, the slot of each token."""
    votes: Ints
    """Symbols x slots: how many sequences put that symbol there."""


def align(sequences: Sequence[Ints], rng: np.random.Generator) -> Alignment:
    """Align sequences of symbols from 0 up, in twice as many slots as the longest has tokens."""
    tokens = np.concatenate(sequences).astype(np.int64)
    starts = np.cumsum([0, *map(len, sequences)])
    shape = int(tokens.max(initial=0)) + 1, max(2 * max(map(len, sequences)), 1)
    slots = cached(_search, tokens, starts, shape, rng)["slots"]
    return Alignment(np.split(slots, starts[1:-1]), _tally(tokens, slots, shape).astype(int))


def strongest_slots(support: Ints, most: int) -> Ints:
    """The slots above the lowest threshold that leaves at most `most` of them, in order."""
    threshold = np.sort(support)[-most - 1] if len(support) > most else 0
    return np.flatnonzero(support > threshold)


def _search(
    tokens: Ints, starts: Ints, shape: tuple[int, int], rng: np.random.Generator
) -> dict[str, Ints]:
    """The problem isn't convex, so keep the best of several random starts."""
    answers = []
    for _ in range(_RESTARTS):
        start = [random_order(length, shape[1], rng) for length in np.diff(starts)]
        answers.append(_frank_wolfe(tokens, starts, shape, np.concatenate(start)))
    return {"slots": min(answers, key=lambda slots: _cost(_tally(tokens, slots, shape)))}


def random_order(items: int, places: int, rng: np.random.Generator) -> Ints:
    """Strictly increasing places for the items, each choice as likely as any other."""
    return np.sort(rng.choice(places, items, replace=False))


def _frank_wolfe(tokens: Ints, starts: Ints, shape: tuple[int, int], best: Ints) -> Ints:
    """The cheapest among the oracle's vertices and each round's nearest integer assignment."""
    every = np.arange(len(tokens))
    votes = _tally(tokens, best, shape)
    # The relaxed assignment is -scale * pull, so that a step needn't rescale the whole matrix.
    pull, scale = np.zeros((len(tokens), shape[1])), 1.0
    pull[every, best] = -1
    for _ in range(_ROUNDS):
        candidates = [best]
        for _ in range(_ITERATIONS_A_ROUND):
            gradient = _half_gradient(votes)
            candidates.append(vertex := _place_all(gradient, tokens, starts))
            direction = _tally(tokens, vertex, shape) - votes
            descent, curvature = -float(np.vdot(gradient, direction)), _cost(direction)
            if descent <= 1e-9:
                break
            step = descent / max(curvature, descent)
            votes += step * direction
            scale *= 1 - step
            if scale < 1e-100:
                pull *= scale
                scale = 1.0
            pull[every, vertex] -= step / scale
        candidates.append(_place_all(pull, every, starts))
        costs = [_cost(_tally(tokens, slots, shape)) for slots in candidates]
        best, lowest = candidates[np.argmin(costs)], min(costs)
        if costs[0] - lowest <= _PROGRESS * abs(lowest):
            break
    return best


def _tally(tokens: Ints, slots: Ints, shape: tuple[int, int]) -> Floats:
    counts = np.bincount(tokens * shape[1] + slots, minlength=shape[0] * shape[1])
    return counts.reshape(shape).astype(float)


def _half_gradient(votes: Floats) -> Floats:
    """What one more of each symbol would pay in each slot."""
    costs: Floats = _MISMATCH * (votes.sum(axis=0) - votes) - votes
    return costs


def _cost(votes: Floats) -> float:
    return float(np.vdot(votes, _half_gradient(votes)))


@kernel
def _place_all(costs: Floats, rows: Ints, starts: Ints) -> Ints:
    places = np.empty(len(rows), np.int64)
    for sequence in range(len(starts) - 1):
        first, last = starts[sequence], starts[sequence + 1]
        for item, place in enumerate(place_in_order(costs, rows[first:last])):
            places[first + item] = place
    return places


@kernel
def _lower(one: float, other: float) -> float:
    """One instruction, unlike `min`, which looks for NaN."""
    return one if one < other else other


@kernel
def place_in_order(costs: Floats, rows: Ints) -> Ints:
    """The cheapest strictly increasing places, where item i pays costs[rows[i], place]."""
    items = len(rows)
    shifts = costs.shape[1] - items + 1
    # totals[i, s] is the lowest cost of the first i items within the first i + s places.
    totals = np.empty((items + 2, shifts))
    totals[0] = 0.0
    # A running minimum can't be vectorised, but the processor overlaps two of them. After an odd
    # last item, the second one fills a spare row.
    for item in range(0, items, 2):
        following = min(item + 1, items - 1)
        prices, next_prices = costs[rows[item], item:], costs[rows[following], following:]
        before, between, after = totals[item], totals[item + 1], totals[item + 2]
        first = second = np.inf
        for shift in range(shifts):
            between[shift] = first = _lower(first, before[shift] + prices[shift])
            after[shift] = second = _lower(second, first + next_prices[shift])
    places, shift = np.empty(items, np.int64), shifts - 1
    for item in range(items - 1, -1, -1):
        while shift > 0 and totals[item + 1, shift - 1] == totals[item + 1, shift]:
            shift -= 1
        places[item] = item + shift
    return places

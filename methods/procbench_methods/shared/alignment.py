"""Multiple sequence alignment by Frank-Wolfe (Alayrac et al., CVPR 2016).

Each token takes one slot of a common template, in order. Two tokens that share a slot cost -1 if
they are equal and +100 if not. That sum depends only on how many of each symbol a slot holds, so
the tokens x tokens cost matrix is never built.

The tokens of all sequences lie in one array, in which sequence i runs from `starts[i]` to
`starts[i + 1] - 1`. `shape` is that of the votes: symbols x slots.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from procbench import Floats, Ints
from procbench_methods.shared.arrays import split_by_video
from procbench_methods.shared.kernels import kernel

_MISMATCH_COST = 100.0
_MAX_ROUNDS = 40
_ITERATIONS_PER_ROUND = 5
_MIN_PROGRESS = 0.02  # A search ends once a round lowers its cost by less than this share.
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
    lengths = [len(sequence) for sequence in sequences]
    starts = np.cumsum([0, *lengths])
    symbol_count = int(tokens.max(initial=0)) + 1
    slot_count = max(2 * max(lengths), 1)
    shape = (symbol_count, slot_count)
    slots = _search(tokens, starts, shape, rng)
    votes = _count_votes(tokens, slots, shape).astype(int)
    return Alignment(split_by_video(slots, lengths), votes)


def strongest_slots(support: Ints, limit: int) -> Ints:
    """The slots above the lowest threshold that leaves at most `limit` of them, in order."""
    threshold = np.sort(support)[-limit - 1] if len(support) > limit else 0
    return np.flatnonzero(support > threshold)


def _search(tokens: Ints, starts: Ints, shape: tuple[int, int], rng: np.random.Generator) -> Ints:
    """The problem isn't convex, so keep the best of several random starts."""
    solutions = []
    for _ in range(_RESTARTS):
        initial = [_random_slots(length, shape[1], rng) for length in np.diff(starts)]
        solutions.append(_frank_wolfe(tokens, starts, shape, np.concatenate(initial)))
    costs = [_cost(_count_votes(tokens, slots, shape)) for slots in solutions]
    return solutions[np.argmin(costs)]


def _random_slots(token_count: int, slot_count: int, rng: np.random.Generator) -> Ints:
    """Strictly increasing slots for the tokens, each choice as likely as any other."""
    return np.sort(rng.choice(slot_count, token_count, replace=False))


def _frank_wolfe(tokens: Ints, starts: Ints, shape: tuple[int, int], initial: Ints) -> Ints:
    """The cheapest among the oracle's vertices and each round's nearest integer assignment."""
    best = initial
    votes = _count_votes(tokens, best, shape)
    best_cost = _cost(votes)
    relaxed = _Mixture(initial)
    for _ in range(_MAX_ROUNDS):
        candidates, costs = [best], [best_cost]
        for _ in range(_ITERATIONS_PER_ROUND):
            gradient = _half_gradient(votes)
            vertex = _place_each_sequence(gradient, tokens, starts)
            vertex_votes = _count_votes(tokens, vertex, shape)
            candidates.append(vertex)
            costs.append(_cost(vertex_votes))
            direction = vertex_votes - votes
            descent = -float(np.vdot(gradient, direction))
            if descent <= 1e-9:
                break
            curvature = _cost(direction)
            step = descent / max(curvature, descent)  # An exact line search, capped at 1.
            votes += step * direction
            relaxed.move_towards(vertex, step)
        rounded = relaxed.rounded(starts, shape[1])
        candidates.append(rounded)
        costs.append(_cost(_count_votes(tokens, rounded, shape)))
        best = candidates[np.argmin(costs)]
        best_cost = min(costs)
        if costs[0] - best_cost <= _MIN_PROGRESS * abs(best_cost):
            break
    return best


class _Mixture:
    """A relaxed assignment as a weighted sum of integer ones: far smaller than tokens x slots."""

    def __init__(self, vertex: Ints) -> None:
        self._vertices = [vertex]
        # A vertex's share is its weight times the scale, so a step leaves earlier weights alone.
        self._weights = [1.0]
        self._scale = 1.0

    def move_towards(self, vertex: Ints, step: float) -> None:
        self._scale *= 1 - step
        if self._scale < 1e-100:
            self._weights = [weight * self._scale for weight in self._weights]
            self._scale = 1.0
        self._vertices.append(vertex)
        self._weights.append(step / self._scale)

    def rounded(self, starts: Ints, slot_count: int) -> Ints:
        """The integer assignment that shares the most weight with this one."""
        return _round(np.array(self._vertices), np.array(self._weights), starts, slot_count)


def _count_votes(tokens: Ints, slots: Ints, shape: tuple[int, int]) -> Floats:
    symbol_count, slot_count = shape
    counts = np.bincount(tokens * slot_count + slots, minlength=symbol_count * slot_count)
    return counts.reshape(shape).astype(float)


def _half_gradient(votes: Floats) -> Floats:
    """What one more of each symbol would cost in each slot."""
    other_symbols = votes.sum(axis=0) - votes
    costs: Floats = _MISMATCH_COST * other_symbols - votes
    return costs


def _cost(votes: Floats) -> float:
    return float(np.vdot(votes, _half_gradient(votes)))


@kernel
def _place_each_sequence(costs: Floats, rows: Ints, starts: Ints) -> Ints:
    places = np.empty(len(rows), np.int64)
    for sequence in range(len(starts) - 1):
        start, end = starts[sequence], starts[sequence + 1]
        for item, place in enumerate(place_in_order(costs, rows[start:end])):
            places[start + item] = place
    return places


@kernel
def _round(vertices: Ints, weights: Floats, starts: Ints, slot_count: int) -> Ints:
    places = np.empty(starts[-1], np.int64)
    for sequence in range(len(starts) - 1):
        start, end = starts[sequence], starts[sequence + 1]
        costs = np.zeros((end - start, slot_count))
        for index, weight in enumerate(weights):
            for item, slot in enumerate(vertices[index, start:end]):
                costs[item, slot] -= weight
        for item, place in enumerate(place_in_order(costs, np.arange(end - start))):
            places[start + item] = place
    return places


@kernel
def _fast_min(one: float, other: float) -> float:
    """One instruction, unlike `min`, which checks for NaN."""
    return one if one < other else other


@kernel
def _costs_by_shift(costs: Floats, rows: Ints, item: int) -> Floats:
    """An item's costs from its earliest place on. The last item stands in for any beyond it."""
    item = min(item, len(rows) - 1)
    return costs[rows[item], item:]


@kernel
def place_in_order(costs: Floats, rows: Ints) -> Ints:
    """The cheapest strictly increasing places, where item i costs `costs[rows[i], place]`."""
    items = len(rows)
    shifts = costs.shape[1] - items + 1
    # totals[i, s] is the lowest cost of the first i items within the first i + s places.
    totals = np.empty((items + 4, shifts))
    totals[0] = 0.0
    # A running minimum can't be vectorised, but the processor overlaps several of them, so items
    # are taken four at a time. Those beyond the last fill spare rows.
    for item in range(0, items, 4):
        first_costs = _costs_by_shift(costs, rows, item)
        second_costs = _costs_by_shift(costs, rows, item + 1)
        third_costs = _costs_by_shift(costs, rows, item + 2)
        fourth_costs = _costs_by_shift(costs, rows, item + 3)
        first = second = third = fourth = np.inf
        for shift in range(shifts):
            first = _fast_min(totals[item, shift] + first_costs[shift], first)
            second = _fast_min(first + second_costs[shift], second)
            third = _fast_min(second + third_costs[shift], third)
            fourth = _fast_min(third + fourth_costs[shift], fourth)
            totals[item + 1, shift] = first
            totals[item + 2, shift] = second
            totals[item + 3, shift] = third
            totals[item + 4, shift] = fourth

    # Trace back from the last item, giving each the earliest place that reaches its total.
    places = np.empty(items, np.int64)
    shift = shifts - 1
    for item in range(items - 1, -1, -1):
        while shift > 0 and totals[item + 1, shift - 1] == totals[item + 1, shift]:
            shift -= 1
        places[item] = item + shift
    return places

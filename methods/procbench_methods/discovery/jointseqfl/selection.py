"""Algorithm 1: greedy sequential subset selection over the states of an HMM."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from procbench import Floats, Ints, cached
from procbench_methods.shared.kernels import kernel


@dataclass(frozen=True, eq=False)
class StateModel:
    """What the selection needs of a fitted HMM, as log probabilities."""

    emissions: Floats
    """Segments x states, one video after another."""
    initial: Floats
    transitions: Floats
    """From x to."""
    lengths: Ints
    """The number of segments in each video."""

    def each_video(self) -> list[Self]:
        parts = np.split(self.emissions, np.cumsum(self.lengths)[:-1])
        return [replace(self, emissions=part, lengths=np.array([len(part)])) for part in parts]


def represent(model: StateModel, budget: int, beta: float, *, jointly: bool) -> list[Ints]:
    """For each video, the state of each segment, among those selected for all videos or for it."""
    paths = cached(_represent, model, budget, beta, jointly)["paths"]
    return np.split(paths, np.cumsum(model.lengths)[:-1])


def _represent(model: StateModel, budget: int, beta: float, jointly: bool) -> dict[str, Ints]:
    paths = []
    for part in [model] if jointly else model.each_video():
        paths += assign(part, select_states(part, budget, beta), beta)
    return {"paths": np.concatenate(paths)}


def select_states(model: StateModel, budget: int, beta: float) -> list[int]:
    """The representative states, in the order that the greedy search adds them.

    Log transitions are at most 0, so the objective without them bounds it from above. Candidates
    are tried by falling bound, and most never need their dynamic program.
    """
    # A constant for each segment changes no choice, and keeps an outlier from drowning the sums.
    emissions = model.emissions - model.emissions.max(axis=1, keepdims=True)
    initial, transitions = beta * model.initial, beta * model.transitions
    weights = np.repeat(1 / model.lengths, model.lengths)
    covered = np.full(len(emissions), -np.inf)
    chosen: list[int] = []
    objective = -np.inf
    while len(chosen) < budget:
        bounds = _bounds(emissions, covered, weights) * (1 - 1e-9)  # Room for rounding.
        winner = -1
        for state in np.argsort(-bounds, kind="stable").tolist():
            if bounds[state] < objective:
                break
            if state not in chosen:
                states = np.array([*chosen, state])
                value = _objective(emissions, initial, transitions, model.lengths, states)
                if value > objective or (value == objective and state < winner):
                    objective, winner = value, state
        if winner < 0:
            break
        chosen.append(winner)
        np.maximum(covered, emissions[:, winner], out=covered)
    return chosen


def assign(model: StateModel, states: list[int], beta: float) -> list[Ints]:
    """For each video, the best sequence of the given states, one for each segment."""
    initial, transitions = beta * model.initial, beta * model.transitions
    return [
        _viterbi(video.emissions, initial, transitions, np.array(states))
        for video in model.each_video()
    ]


@kernel
def _higher(one: float, other: float) -> float:
    """One instruction, unlike `max`, which looks for NaN."""
    return one if one > other else other


@kernel
def _bounds(emissions: Floats, covered: Floats, weights: Floats) -> Floats:
    """For each state, the encoding potential after adding it."""
    bounds = np.zeros(emissions.shape[1])
    for segment in range(len(emissions)):
        weight, floor = weights[segment], covered[segment]
        for state in range(len(bounds)):
            bounds[state] += weight * _higher(emissions[segment, state], floor)
    return bounds


@kernel
def _objective(
    emissions: Floats, initial: Floats, transitions: Floats, lengths: Ints, states: Ints
) -> float:
    """Equation 11: each video's best score, divided by its length."""
    total, start = 0.0, 0
    for length in lengths:
        scores = _lattice(emissions[start : start + length], initial, transitions, states)
        total += scores[-1].max() / length
        start += length
    return total


@kernel
def _lattice(emissions: Floats, initial: Floats, transitions: Floats, states: Ints) -> Floats:
    """Equation 12: the score of the best sequence that ends at each segment in each state."""
    count = len(states)
    moves = np.empty((count, count))
    scores = np.full((len(emissions), count), -np.inf)
    for source in range(count):
        scores[0, source] = initial[states[source]] + emissions[0, states[source]]
        for target in range(count):
            moves[source, target] = transitions[states[source], states[target]]
    # A state further behind the leader than any move can make up precedes nothing.
    reach, leader = moves.max() - moves.min(), scores[0].max()
    for time in range(1, len(emissions)):
        now = scores[time]
        for source in range(count):
            score = scores[time - 1, source]
            if score >= leader - reach:
                for target in range(count):
                    now[target] = _higher(now[target], score + moves[source, target])
        leader = -np.inf
        for target in range(count):
            now[target] += emissions[time, states[target]]
            leader = _higher(leader, now[target])
    return scores


@kernel
def _viterbi(emissions: Floats, initial: Floats, transitions: Floats, states: Ints) -> Ints:
    scores = _lattice(emissions, initial, transitions, states)
    path = np.empty(len(emissions), np.int64)
    for time in range(len(path) - 1, -1, -1):
        best = -np.inf
        for index, state in enumerate(states):
            onward = transitions[state, path[time + 1]] if time + 1 < len(path) else 0.0
            if index == 0 or scores[time, index] + onward > best:
                best, path[time] = scores[time, index] + onward, state
    return path

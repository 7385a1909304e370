"""Algorithm 1: greedy sequential subset selection over the states of an HMM."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from procbench import Floats, Ints
from procbench_methods.shared.arrays import split_by_video
from procbench_methods.shared.kernels import kernel

_ROOM_FOR_ROUNDING = 1 - 1e-9  # Objectives are at most 0, so this factor raises a bound a little.


@dataclass(frozen=True, eq=False)
class StateModel:
    """What the selection needs of a fitted HMM, as log probabilities."""

    emissions: Floats
    """Segments x states, one video after another."""
    initial: Floats
    transitions: Floats
    """States x states: from the row's state to the column's."""
    lengths: Ints
    """The number of segments in each video."""

    def each_video(self) -> list[Self]:
        parts = split_by_video(self.emissions, self.lengths)
        return [replace(self, emissions=part, lengths=np.array([len(part)])) for part in parts]


@dataclass(frozen=True)
class Selection:
    """How the representative states are selected."""

    budget: int
    beta: float
    jointly: bool
    """Whether all videos share one set of states, or each selects its own."""


def represent(model: StateModel, selection: Selection) -> list[Ints]:
    """For each video, the state of each segment, among those that are selected for it."""
    groups = [model] if selection.jointly else model.each_video()
    paths = []
    for group in groups:
        states = select_states(group, selection.budget, selection.beta)
        paths += assign(group, states, selection.beta)
    return paths


def select_states(model: StateModel, budget: int, beta: float) -> list[int]:
    """The representative states, in the order that the greedy search adds them.

    Candidates are tried by falling upper bound, and most never need their dynamic program.
    """
    # A constant for each segment changes no choice, and keeps an outlier out of the sums.
    emissions = model.emissions - model.emissions.max(axis=1, keepdims=True)
    initial = beta * model.initial
    transitions = beta * model.transitions
    weights = np.repeat(1 / model.lengths, model.lengths)
    best_emissions = np.full(len(emissions), -np.inf)  # For each segment, among the chosen states.
    # A state may win a segment with an emission this much worse than the best, since it also
    # changes the transition into that segment and the one out of it.
    allowance = 2 * max(np.ptp(initial), np.ptp(transitions))
    chosen: list[int] = []
    objective = -np.inf
    while len(chosen) < budget:
        bounds = _upper_bounds(emissions, best_emissions, weights, objective, allowance)
        winner = -1
        for state in np.argsort(-bounds, kind="stable").tolist():
            if bounds[state] < objective:
                break
            if state in chosen:
                continue
            states = np.array([*chosen, state])
            value = _objective(emissions, initial, transitions, model.lengths, states)
            wins_tie = value == objective and state < winner
            if value > objective or wins_tie:
                objective = value
                winner = state
        if winner < 0:  # No state raises the objective.
            break
        chosen.append(winner)
        np.maximum(best_emissions, emissions[:, winner], out=best_emissions)
    return chosen


def _upper_bounds(
    emissions: Floats, best_emissions: Floats, weights: Floats, objective: float, allowance: float
) -> Floats:
    """For each state, a value that the objective can't exceed once the state is added."""
    # Log transitions are at most 0, so the objective without them is one bound.
    bounds = _ROOM_FOR_ROUNDING * _potentials(emissions, best_emissions, weights)
    if objective == -np.inf:
        return bounds
    # Another is the present objective, plus the most that the state could add to it.
    break_even = best_emissions - allowance
    gains = _potentials(emissions, break_even, weights) - weights @ break_even
    tightest: Floats = np.minimum(bounds, _ROOM_FOR_ROUNDING * objective + gains)
    return tightest


def assign(model: StateModel, states: list[int], beta: float) -> list[Ints]:
    """For each video, the best sequence of the given states, one for each segment."""
    initial = beta * model.initial
    transitions = beta * model.transitions
    return [
        _viterbi(video.emissions, initial, transitions, np.array(states))
        for video in model.each_video()
    ]


@kernel
def _fast_max(one: float, other: float) -> float:
    """One instruction, unlike `max`, which checks for NaN."""
    return one if one > other else other


@kernel
def _potentials(emissions: Floats, lowest: Floats, weights: Floats) -> Floats:
    """For each state, the weighted sum of its emissions, each raised to its segment's `lowest`."""
    potentials = np.zeros(emissions.shape[1])
    for segment in range(len(emissions)):
        weight = weights[segment]
        at_least = lowest[segment]
        for state in range(len(potentials)):
            potentials[state] += weight * _fast_max(emissions[segment, state], at_least)
    return potentials


@kernel
def _objective(
    emissions: Floats, initial: Floats, transitions: Floats, lengths: Ints, states: Ints
) -> float:
    """Equation 11: each video's best score, divided by its length."""
    total = 0.0
    start = 0
    for length in lengths:
        scores = _viterbi_scores(emissions[start : start + length], initial, transitions, states)
        total += scores[-1].max() / length
        start += length
    return total


@kernel
def _viterbi_scores(
    emissions: Floats, initial: Floats, transitions: Floats, states: Ints
) -> Floats:
    """Equation 12: the score of the best sequence that ends at each segment in each state."""
    count = len(states)
    chosen_transitions = np.empty((count, count))
    scores = np.full((len(emissions), count), -np.inf)
    for source in range(count):
        scores[0, source] = initial[states[source]] + emissions[0, states[source]]
        for target in range(count):
            chosen_transitions[source, target] = transitions[states[source], states[target]]

    # An exact beam: a state further below the best than any transition can make up is on no best
    # sequence.
    beam = chosen_transitions.max() - chosen_transitions.min()
    best = scores[0].max()
    for time in range(1, len(emissions)):
        current = scores[time]
        for source in range(count):
            score = scores[time - 1, source]
            if score >= best - beam:
                for target in range(count):
                    candidate = score + chosen_transitions[source, target]
                    current[target] = _fast_max(current[target], candidate)
        best = -np.inf
        for target in range(count):
            current[target] += emissions[time, states[target]]
            best = _fast_max(best, current[target])
    return scores


@kernel
def _viterbi(emissions: Floats, initial: Floats, transitions: Floats, states: Ints) -> Ints:
    """The best sequence of `states`, traced back from the last segment."""
    scores = _viterbi_scores(emissions, initial, transitions, states)
    path = np.empty(len(emissions), np.int64)
    last = len(path) - 1
    for time in range(last, -1, -1):
        best = -np.inf
        for index, state in enumerate(states):
            score = scores[time, index]
            if time < last:
                score += transitions[state, path[time + 1]]
            if index == 0 or score > best:
                best = score
                path[time] = state
    return path

"""From each video's sequence of states to one procedure, and back to the videos."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from procbench import BACKGROUND, Discovery, Ints, Video
from procbench_methods.shared.alignment import align, strongest_slots

# Alignment is quadratic in the length of a sequence, so longer ones lose their briefest visits.
_MAX_VISITS = 256


def alignment_votes(paths: Sequence[Ints], rng: np.random.Generator) -> Ints:
    """States x slots: how many videos put that state there, once their visits are aligned."""
    return align([visits(path) for path in paths], rng).votes


def visits(path: Ints) -> Ints:
    """The states of a path without consecutive repeats."""
    starts = _run_starts(path)
    if len(starts) <= _MAX_VISITS:
        return path[starts]
    durations = np.diff(starts, append=len(path))
    # Multiples of the golden ratio, modulo 1, break ties between equally brief visits evenly in
    # time.
    tie_breakers = np.arange(len(starts)) * (np.sqrt(5) - 1) / 2 % 1
    longest = np.argsort(durations + tie_breakers)[-_MAX_VISITS:]
    states = path[np.sort(starts[longest])]
    return states[_run_starts(states)]


def _run_starts(path: Ints) -> Ints:
    return np.flatnonzero(np.diff(path, prepend=-1))


def vote_on_slots(votes: Ints, steps: int) -> list[int]:
    """The paper's rule: the winners of at most K slots, among which a state may recur."""
    slots = strongest_slots(votes.max(axis=0), steps)
    winners = votes.argmax(axis=0)
    return _merge_runs(winners[slots].tolist())


def vote_on_states(votes: Ints, steps: int, paths: Sequence[Ints]) -> list[int]:
    """The K states with the most votes in one slot, and the repeats that half the videos share."""
    state_count = len(votes)
    support = votes.max(axis=1)
    best_slot = votes.argmax(axis=1)
    durations = np.bincount(np.concatenate(paths), minlength=state_count)[:state_count]
    ranking = np.lexsort((-durations, -support))  # By support, and in a tie by duration.
    kept = [state for state in ranking[:steps] if support[state] > 0]

    repeats = []
    for state in kept:
        for slot in np.flatnonzero(2 * votes[state] >= len(paths)):
            if slot != best_slot[state]:
                repeats.append(_Entry(int(slot), int(state)))
    repeats.sort(key=lambda entry: votes[entry.state, entry.slot], reverse=True)

    entries = [_Entry(int(best_slot[state]), int(state)) for state in kept]
    entries += repeats[: 2 * steps - len(entries)]
    return _merge_runs([entry.state for entry in sorted(entries)])


class _Entry(NamedTuple):
    """One place in a procedure. Entries sort by their slot in the alignment."""

    slot: int
    state: int


def _merge_runs(states: list[int]) -> list[int]:
    return [state for state, _ in groupby(states)]


def localise(procedure: list[int], paths: Sequence[Ints], videos: Sequence[Video]) -> Discovery:
    """A key-step covers the segments of its state. All other segments are background."""
    clusters = cluster_of_states(procedure, max(path.max() for path in paths) + 1)
    labels = [video.expand(clusters[path]) for video, path in zip(videos, paths, strict=True)]
    return Discovery(labels, clusters[procedure].tolist())


def cluster_of_states(procedure: list[int], state_count: int) -> Ints:
    """For each state, its number among the procedure's distinct states, or BACKGROUND."""
    key_states = list(dict.fromkeys(procedure))
    clusters = np.full(state_count, BACKGROUND)
    clusters[key_states] = range(len(key_states))
    return clusters

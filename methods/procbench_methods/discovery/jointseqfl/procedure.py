"""From each video's sequence of states to one procedure, and back to the videos."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from procbench import BACKGROUND, Discovery, Ints, Video
from procbench_methods.shared.alignment import strongest_slots

# Alignment is quadratic in the length of a sequence, so longer ones lose their briefest visits.
_MOST_VISITS = 256


def visits(path: Ints) -> Ints:
    """The states of a path without consecutive repeats."""
    starts = _changes(path)
    if len(starts) <= _MOST_VISITS:
        return path[starts]
    durations = np.diff(starts, append=len(path))
    # Among equally brief visits, drop evenly in time.
    spread = np.arange(len(starts)) * (np.sqrt(5) - 1) / 2 % 1
    longest = path[np.sort(starts[np.argsort(durations + spread)[-_MOST_VISITS:]])]
    return longest[_changes(longest)]


def _changes(path: Ints) -> Ints:
    return np.flatnonzero(np.diff(path, prepend=-1))


def vote_on_slots(votes: Ints, steps: int) -> list[int]:
    """The paper's rule: the winners of at most K slots, among which a state may recur."""
    return _in_order(votes.argmax(axis=0)[strongest_slots(votes.max(axis=0), steps)].tolist())


def vote_on_states(votes: Ints, steps: int, paths: Sequence[Ints]) -> list[int]:
    """The K states with the most votes in one slot, and the repeats that half the videos share."""
    support, home = votes.max(axis=1), votes.argmax(axis=1)
    durations = np.bincount(np.concatenate(paths), minlength=len(votes))[: len(votes)]
    kept = [state for state in np.lexsort((-durations, -support))[:steps] if support[state]]
    repeats = [
        (slot, state)
        for state in kept
        for slot in np.flatnonzero(2 * votes[state] >= len(paths))
        if slot != home[state]
    ]
    repeats.sort(key=lambda entry: -votes[entry[1], entry[0]])
    entries = [(home[state], state) for state in kept] + repeats
    return _in_order([int(state) for _, state in sorted(entries[: 2 * steps])])


def _in_order(states: list[int]) -> list[int]:
    return [state for state, _ in groupby(states)]


def localise(procedure: list[int], paths: Sequence[Ints], videos: Sequence[Video]) -> Discovery:
    """A key-step covers the segments of its state. All other segments are background."""
    key_states = list(dict.fromkeys(procedure))
    clusters = np.full(max(path.max() for path in paths) + 1, BACKGROUND)
    clusters[key_states] = range(len(key_states))
    labels = [video.expand(clusters[path]) for video, path in zip(videos, paths, strict=True)]
    return Discovery(labels, clusters[procedure].tolist())

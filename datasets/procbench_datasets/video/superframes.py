"""Superframes (Gygli et al., ECCV 2014): short segments that are cut where little moves."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import lognorm

from procbench import Floats, Ints

# The log-normal prior on a superframe's length in seconds, and its mode of 1.85 s.
_MU = 1.166
_SIGMA = 0.742
_USUAL_SECONDS = float(np.exp(_MU - _SIGMA**2))

_TICKS_PER_SECOND = 20
"""Boundaries lie on a grid of ticks."""
_LARGEST_MOVE_TICKS = 5


def superframe_rows(times: Sequence[float], motion: Sequence[float], rows: int, fps: float) -> Ints:
    """The first row of each superframe, given the amount of motion at some times."""
    last_tick = max(1, round(rows / fps * _TICKS_PER_SECOND))
    tick_times = np.arange(last_tick + 1) / _TICKS_PER_SECOND
    tick_motion = np.interp(tick_times, times, motion) if times else np.zeros(len(tick_times))
    start_ticks = place_boundaries(tick_motion)[:-1]
    starts = np.unique(np.rint(tick_times[start_ticks] * fps).astype(int))
    return starts[starts < rows]


def place_boundaries(motion: Floats) -> Ints:
    """The ticks that bound the segments, by hill climbing on their total score.

    From equal segments, boundaries move by ever smaller distances while the score rises.
    """
    last_tick = len(motion) - 1
    segments = max(1, round(last_tick / _TICKS_PER_SECOND / _USUAL_SECONDS))
    boundaries = np.rint(np.linspace(0, last_tick, segments + 1)).astype(int)
    # Every other boundary can move at once, since those share no segment.
    odd = np.arange(1, segments, 2)
    even = np.arange(2, segments, 2)
    for distance in range(_LARGEST_MOVE_TICKS, 0, -1):
        moved = True
        while moved:
            odd_moved = _move_boundaries(boundaries, odd, distance, motion)
            even_moved = _move_boundaries(boundaries, even, distance, motion)
            moved = odd_moved or even_moved
    return boundaries


def _move_boundaries(boundaries: Ints, indices: Ints, distance: int, motion: Floats) -> bool:
    """Move some boundaries in place to the best of three positions. True if any has moved."""
    before = boundaries[indices - 1]
    after = boundaries[indices + 1]
    moves = np.array([[0], [-distance], [distance]])  # Staying is first, so it wins a tie.
    positions = np.clip(boundaries[indices] + moves, before + 1, after - 1)
    scores = _score_segments(before, positions, motion) + _score_segments(positions, after, motion)
    best = np.argmax(scores, axis=0)
    boundaries[indices] = positions[best, np.arange(len(indices))]
    return bool(np.any(best != 0))


def _score_segments(starts: Ints, ends: Ints, motion: Floats) -> Floats:
    """The prior density of each segment's length, over 1 + the motion at its two ends."""
    seconds = (ends - starts) / _TICKS_PER_SECOND
    density = lognorm.pdf(seconds, _SIGMA, scale=np.exp(_MU))
    scores: Floats = density / (1 + motion[starts] + motion[ends])
    return scores

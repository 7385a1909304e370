"""Cuts recordings that repeat themselves into cycles, before any step is known."""

from collections.abc import Sequence

import numpy as np

from procbench import Floats
from procbench_methods.keystep.forward_backward import Chain, decode
from procbench_methods.keystep.recording import Recording
from procbench_methods.keystep.vectors import normalise, whitening_matrix

_MIN_PERIOD = 24  # In blocks.
_MIN_CYCLES = 1.7  # Under 2, as one of two cycles may be the longer.
_PERIODS = 48  # How many are tried.
_TOLERANCE = 0.09  # Of a period: how far a moment may stray from its time in the cycle before.
_MAX_COUNTED_REPEATS = 16  # Or a faint rhythm, such as chopping, would pass by sheer number.
_MIN_STRENGTH = 0.35  # The `periodicity` above which a recording repeats.
_LONG = 1.6  # In median durations.

# The chain that follows the phase within a cycle.
_PHASES = 24
_PIECES_PER_PHASE = 4
_EMISSION_WEIGHT = 3.0  # The log likelihood of a cosine of 1, for one piece.
_SKIP = 0.1  # The probability of passing over a phase.
_ROUNDS = 10


def first_cuts(recordings: Sequence[Recording]) -> list[list[int]]:
    """The first row of each cycle of each recording.

    Part of a job can repeat too, such as cutting one vegetable after another. So a recording is cut
    only if most of them repeat, or if it is much longer than most.
    """
    strengths, counts = np.transpose([periodicity(recording) for recording in recordings])
    repeats = strengths > _MIN_STRENGTH
    if repeats.mean() <= 0.5:
        seconds = [recording.video.rows / recording.video.fps for recording in recordings]
        repeats &= seconds > _LONG * np.median(seconds)
    return [
        _cycle_starts(recording, round(count)) if cut else [0]
        for recording, count, cut in zip(recordings, counts, repeats, strict=True)
    ]


def periodicity(recording: Recording) -> tuple[float, float]:
    """How clearly a recording repeats, and about how many cycles it would then hold.

    A period scores by how much more alike moments are at that distance than at half of it. The
    score is scaled by the root of the number of repeats, as its noise falls that way.
    """
    blocks = len(recording.points)
    if blocks < 2 * _MIN_PERIOD:
        return 0, 1
    spectrum = np.fft.rfft(_unit_pieces(recording, blocks), 2 * blocks, axis=0)
    products = np.fft.irfft(np.sum(np.abs(spectrum) ** 2, axis=1))[:blocks]
    lags = np.arange(1 - blocks, blocks)
    similarity = products[np.abs(lags)] / (blocks - np.abs(lags))

    counts = np.geomspace(_MIN_CYCLES, blocks / _MIN_PERIOD, _PERIODS)
    strengths = []
    for count in counts:
        period = blocks / count
        near = (lags > -period / 2) & (lags < 1.5 * period)
        distances = lags[near] / period - np.array([[0], [0.5], [1]])
        windows = np.exp(-((distances / _TOLERANCE) ** 2) / 2)
        at_zero, at_half, at_period = windows @ similarity[near]
        contrast = (at_period - at_half) / max(at_zero, 1e-9)
        strengths.append(contrast * np.sqrt(min(count - 1, _MAX_COUNTED_REPEATS)))
    best = np.argmax(strengths)
    return float(strengths[best]), float(counts[best])


def _cycle_starts(recording: Recording, count: int) -> list[int]:
    """Follow the phase of about `count` cycles, and cut wherever it is back where it began."""
    period = _PHASES * _PIECES_PER_PHASE
    windows = _unit_pieces(recording, count * period).reshape(count, period, -1)
    one_hot = np.eye(_PHASES, dtype=np.float32).repeat(_PIECES_PER_PHASE, axis=0)
    probabilities = np.tile(one_hot, (count, 1, 1))
    for _ in range(_ROUNDS):
        sums = probabilities.mT @ windows
        cosines = windows @ normalise(sums.sum(axis=0) - sums).mT  # Each with the other windows.
        likelihoods = np.exp(_EMISSION_WEIGHT * cosines).reshape(1, -1, 1, _PHASES)
        posterior = decode(likelihoods, np.zeros(likelihoods.shape[:2]), _ring())
        probabilities = posterior.parts.reshape(probabilities.shape)

    phases = probabilities.argmax(axis=2).ravel()
    turns = np.maximum.accumulate(np.unwrap(phases, period=_PHASES) - phases[0]) / _PHASES
    pieces = np.searchsorted(turns, np.arange(max(round(turns[-1]), 1)))
    return sorted({*(pieces * recording.video.rows // len(phases)).tolist()})


def _ring() -> Chain:
    """Phases in a circle, without pauses, that may start and end anywhere."""
    identity = np.eye(_PHASES)
    transitions = np.ones((1, _PHASES + 1, _PHASES + 1))
    onward = (1 - _SKIP) * np.roll(identity, 1, axis=1) + _SKIP * np.roll(identity, 2, axis=1)
    transitions[0, :-1, :-1] = onward
    no_pause = np.zeros((1, _PHASES + 1))
    stay = np.full((1, _PHASES), 1 - 1 / _PIECES_PER_PHASE)
    return Chain(transitions, stay, no_pause, no_pause)


def _unit_pieces(recording: Recording, pieces: int) -> Floats:
    points = recording.pool(0, recording.video.rows, pieces)
    return normalise(points @ whitening_matrix(points.T @ points, ridge=1))

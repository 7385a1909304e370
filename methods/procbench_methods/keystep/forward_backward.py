"""Forward-backward for videos as chains of steps, each of which a pause may follow.

A pause remembers the step before it, so background doesn't break the order. With K steps, index K
means background among the emissions, and the video's start or end among the transitions.
The kernels hold only plain loops, since array operations take many seconds to compile.
"""

import numpy as np

from procbench import Floats, Ints
from procbench_methods.shared.kernels import kernel


def decode(
    emissions: Floats, pieces: Ints, transitions: Floats, stay: Floats, pause: float, linger: Floats
) -> tuple[Floats, Floats, float]:
    """Each piece's posterior, each video's expected transitions, and the summed log-likelihood.

    Videos are stacked and padded to one length. A step goes on with chance `stay`. When it ends,
    and at the start, a pause comes with chance `pause`, and goes on with chance `linger`. Then
    `transitions` gives the next step.
    """
    chances = np.column_stack([stay, (1 - stay) * pause, linger])
    doing, resting, leaving, entering = np.zeros((4, *emissions.shape))
    leaving[:, 0, -1], resting[:, 0, -1] = 1 - pause, pause
    scales, posteriors = np.ones(emissions.shape[:2]), np.zeros_like(emissions)
    for video, end in enumerate(pieces.tolist()):
        arrays = (emissions[video, :end], doing[video], resting[video], scales[video])
        _forward(*arrays, chances[video], transitions[video], leaving[video])

    last = (np.arange(len(pieces)), pieces - 1)
    endings = (doing[last] + resting[last]) * transitions[:, :, -1]
    totals = endings.sum(axis=1, keepdims=True)
    after = np.stack([transitions[:, :, -1] / totals] * 3, axis=1)
    sources = transitions.mT.copy()
    for video, end in enumerate(pieces.tolist()):
        arrays = (emissions[video, :end], doing[video], resting[video], scales[video])
        filled = (entering[video], posteriors[video])
        _backward(*arrays, chances[video], sources[video], after[video], *filled)

    counts = leaving.mT @ entering * transitions
    counts[:, :, -1] = endings / totals
    return posteriors, counts, float(np.log(totals).sum() - np.log(scales).sum())


@kernel
def _forward(
    emissions: Floats,
    doing: Floats,
    resting: Floats,
    scales: Floats,
    chances: Floats,
    transitions: Floats,
    leaving: Floats,
) -> None:
    """Given the pieces so far, the chances of being in each step, after it, and leaving it."""
    pieces, states = emissions.shape
    stay, to_pause, linger = chances[0], chances[1], chances[2]
    for t in range(pieces):
        for i in range(states if t else 0):
            did, rested = doing[t - 1, i], resting[t - 1, i]
            leaving[t, i] = did * (1 - stay - to_pause) + rested * (1 - linger)
            resting[t, i] = did * to_pause + rested * linger
            doing[t, i] = did * stay
        for i in range(states):
            left = leaving[t, i]
            for j in range(states - 1):
                doing[t, j] += left * transitions[i, j]
        total = 0.0
        for i in range(states):
            doing[t, i] *= emissions[t, i]
            resting[t, i] *= emissions[t, -1]
            total += doing[t, i] + resting[t, i]
        scales[t] = 1 / total
        for i in range(states):
            doing[t, i] *= scales[t]
            resting[t, i] *= scales[t]


@kernel
def _backward(
    emissions: Floats,
    doing: Floats,
    resting: Floats,
    scales: Floats,
    chances: Floats,
    sources: Floats,
    after: Floats,
    entering: Floats,
    posterior: Floats,
) -> None:
    """Fills `entering` and `posterior`.

    `after` holds the likelihood of the remaining pieces from each step, pause and departure.
    """
    pieces, states = emissions.shape
    stay, to_pause, linger = chances[0], chances[1], chances[2]
    after_step, after_pause, onward = after[0], after[1], after[2]
    for t in range(pieces - 1, -1, -1):
        for i in range(states):
            onward[i] = 0
        for j in range(states - 1):
            posterior[t, j] = doing[t, j] * after_step[j]
            entering[t, j] = entered = after_step[j] * emissions[t, j] * scales[t]
            for i in range(states):
                onward[i] += entered * sources[j, i]
        for i in range(states):
            posterior[t, -1] += resting[t, i] * after_pause[i]
            rest = after_pause[i] * emissions[t, -1] * scales[t]
            moved = (1 - stay - to_pause) * onward[i] + to_pause * rest
            after_step[i] = stay * entering[t, i] + moved
            after_pause[i] = linger * rest + (1 - linger) * onward[i]

"""Forward-backward for videos as chains of steps, each of which a pause may follow.

A pause remembers the step before it, so background doesn't break the order. With K steps, index K
means background among the emissions, and the video's start or end among the transitions.
The kernels hold only plain loops, since array operations take many seconds to compile.
"""

from typing import NamedTuple

import numpy as np

from procbench import Floats, Ints
from procbench_methods.shared.kernels import kernel


class _Durations(NamedTuple):
    """In one video, the probabilities of what the next piece is."""

    stay_in_step: float
    step_to_pause: float
    stay_in_pause: float


class _Forward(NamedTuple):
    """One video's forward messages. Each piece's are scaled to sum to 1."""

    in_step: Floats
    """Pieces x states: the probability of being in each step, given the pieces so far."""
    in_pause: Floats
    """The same for the pause after each step."""
    leaving: Floats
    """The probability of leaving each step, or its pause, just before each piece."""
    scales: Floats
    """For each piece, the factor that its messages were scaled by."""


def decode(
    emissions: Floats,
    pieces: Ints,
    transitions: Floats,
    stay_in_step: Floats,
    pause: float,
    stay_in_pause: Floats,
) -> tuple[Floats, Floats, float]:
    """Each piece's posterior, each video's expected transitions, and the summed log likelihood.

    Videos are stacked and padded to one length, and `pieces` holds their true lengths. A step
    continues with probability `stay_in_step`. When it ends, and at the start, a pause comes with
    probability `pause`, and continues with `stay_in_pause`. Then `transitions` gives the next step.
    """
    step_to_pause = (1 - stay_in_step) * pause
    durations = [
        _Durations(stay_in_step[video], step_to_pause[video], stay_in_pause[video])
        for video in range(len(pieces))
    ]
    in_step = np.zeros(emissions.shape)
    in_pause = np.zeros(emissions.shape)
    leaving = np.zeros(emissions.shape)
    scales = np.ones(emissions.shape[:2])
    leaving[:, 0, -1] = 1 - pause
    in_pause[:, 0, -1] = pause
    messages = [
        _Forward(in_step[video], in_pause[video], leaving[video], scales[video])
        for video in range(len(pieces))
    ]
    for video, end in enumerate(pieces):
        _forward(emissions[video, :end], transitions[video], durations[video], messages[video])

    last_pieces = (np.arange(len(pieces)), pieces - 1)
    to_end = transitions[:, :, -1]
    endings = (in_step[last_pieces] + in_pause[last_pieces]) * to_end
    totals = endings.sum(axis=1, keepdims=True)

    entering = np.zeros(emissions.shape)
    posteriors = np.zeros_like(emissions)
    for video, end in enumerate(pieces):
        _backward(
            emissions[video, :end],
            transitions[video].T.copy(),
            durations[video],
            messages[video],
            to_end[video] / totals[video],
            entering[video],
            posteriors[video],
        )

    counts = (leaving.mT @ entering) * transitions
    counts[:, :, -1] = endings / totals
    log_likelihood = float(np.log(totals).sum() - np.log(scales).sum())
    return posteriors, counts, log_likelihood


@kernel
def _forward(
    emissions: Floats, transitions: Floats, durations: _Durations, messages: _Forward
) -> None:
    """Fills `messages`, whose first row holds the initial probabilities."""
    pieces, states = emissions.shape
    stay_in_step, step_to_pause, stay_in_pause = durations
    leave_step = 1 - stay_in_step - step_to_pause
    leave_pause = 1 - stay_in_pause
    in_step, in_pause, leaving, scales = messages
    for t in range(pieces):
        if t > 0:
            for i in range(states):
                was_in_step = in_step[t - 1, i]
                was_in_pause = in_pause[t - 1, i]
                leaving[t, i] = was_in_step * leave_step + was_in_pause * leave_pause
                in_pause[t, i] = was_in_step * step_to_pause + was_in_pause * stay_in_pause
                in_step[t, i] = was_in_step * stay_in_step
        for i in range(states):
            left = leaving[t, i]
            for j in range(states - 1):
                in_step[t, j] += left * transitions[i, j]
        total = 0.0
        for i in range(states):
            in_step[t, i] *= emissions[t, i]
            in_pause[t, i] *= emissions[t, -1]
            total += in_step[t, i] + in_pause[t, i]
        scales[t] = 1 / total
        for i in range(states):
            in_step[t, i] *= scales[t]
            in_pause[t, i] *= scales[t]


@kernel
def _backward(
    emissions: Floats,
    transposed_transitions: Floats,
    durations: _Durations,
    messages: _Forward,
    final: Floats,
    entering: Floats,
    posterior: Floats,
) -> None:
    """Fills `entering` and `posterior`, starting from `final`, the last piece's backward message.

    `entering[t, j]` is the scaled likelihood of the pieces from t on, if step j begins at t.
    """
    pieces, states = emissions.shape
    stay_in_step, step_to_pause, stay_in_pause = durations
    leave_step = 1 - stay_in_step - step_to_pause
    leave_pause = 1 - stay_in_pause
    in_step, in_pause, _, scales = messages
    # The likelihood of the remaining pieces: from each step, from its pause, and on leaving either.
    from_step = final.copy()
    from_pause = final.copy()
    on_leaving = final.copy()
    for t in range(pieces - 1, -1, -1):
        for i in range(states):
            on_leaving[i] = 0
        for j in range(states - 1):
            posterior[t, j] = in_step[t, j] * from_step[j]
            entered = from_step[j] * emissions[t, j] * scales[t]
            entering[t, j] = entered
            for i in range(states):
                on_leaving[i] += entered * transposed_transitions[j, i]
        for i in range(states):
            posterior[t, -1] += in_pause[t, i] * from_pause[i]
            paused = from_pause[i] * emissions[t, -1] * scales[t]
            step_ended = leave_step * on_leaving[i] + step_to_pause * paused
            from_step[i] = stay_in_step * entering[t, i] + step_ended
            from_pause[i] = stay_in_pause * paused + leave_pause * on_leaving[i]

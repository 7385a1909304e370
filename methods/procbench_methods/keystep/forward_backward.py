"""Forward-backward for a cycle as a chain of steps, each of which a pause may follow.

A step is a few parts in a fixed order, so its length peaks at its mean and not at one piece. A
pause remembers the step before it, so background doesn't break the order. With K steps, index K
means the cycle's start or end. The kernels hold only plain loops, since array operations take many
seconds to compile.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from procbench import Floats
from procbench_methods.shared.kernels import kernel


class Chain(NamedTuple):
    """What comes after a piece. Each array has a first axis of cycles, or of 1 for all alike."""

    transitions: Floats
    """(K + 1) x (K + 1): the probability that one step follows another."""
    stay_in_part: Floats
    """K: the probability that a part of the step goes on."""
    pause: Floats
    """K + 1: the probability that a pause follows the step, or the start."""
    stay_in_pause: Floats
    """K + 1: the probability that this pause goes on."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """What is inferred of some cycles. Each array has a first axis of cycles."""

    parts: Floats
    """Pieces x parts x K: the probability of each part of each step."""
    background: Floats
    """For each piece, the probability of a pause."""
    transitions: Floats
    """(K + 1) x (K + 1): how often one step follows another."""
    pauses: Floats
    """K + 1: how many pauses follow each step, or the start."""
    paused_pieces: Floats
    """K + 1: how many pieces those pauses hold."""
    log_likelihood: Floats

    @property
    def probabilities(self) -> Floats:
        """Cycles x pieces x (K + 1): the probability of each step, and last of background."""
        return np.dstack([self.parts.sum(axis=2), self.background])


def decode(of_parts: Floats, of_background: Floats, chain: Chain) -> Posterior:
    """The posterior, from likelihoods of cycles x pieces x parts x K and of cycles x pieces.

    There must be at least as many pieces as parts.
    """
    cycles, pieces, parts, steps = of_parts.shape
    of_parts = np.ascontiguousarray(of_parts, np.float32)
    of_background = np.ascontiguousarray(of_background, np.float32)
    transitions, stay_in_part, pause, stay_in_pause = (
        np.broadcast_to(array, (cycles, *array.shape[1:])).astype(float, order="C")
        for array in chain
    )
    found = Posterior(
        parts=np.zeros(of_parts.shape, np.float32),
        background=np.zeros(of_background.shape, np.float32),
        transitions=np.zeros(transitions.shape),
        pauses=np.zeros(pause.shape),
        paused_pieces=np.zeros(pause.shape),
        log_likelihood=np.zeros(cycles),
    )
    for cycle in range(cycles):
        likelihoods = (of_parts[cycle], of_background[cycle])
        durations = (stay_in_part[cycle], pause[cycle], stay_in_pause[cycle])
        in_part = np.zeros((pieces, parts, steps))
        in_pause = np.zeros((pieces, steps + 1))
        leaving = np.zeros((pieces, steps + 1))
        scales = np.ones(pieces)
        messages = (in_part, in_pause, scales)
        _forward(likelihoods, transitions[cycle], durations, messages, leaving)

        to_end = transitions[cycle, :, -1]
        endings = in_pause[-1] * to_end
        endings[:-1] += in_part[-1, -1] * to_end[:-1]
        total = endings.sum()
        entering = np.zeros((pieces, steps + 1))
        filled = (found.parts[cycle], found.pauses[cycle], entering)
        _backward(likelihoods, transitions[cycle].T.copy(), durations, messages, total, filled)

        found.background[cycle] = in_pause.sum(axis=1)
        found.paused_pieces[cycle] = in_pause.sum(axis=0)
        found.transitions[cycle] = (leaving.T @ entering) * transitions[cycle]
        found.transitions[cycle, :, -1] = endings / total
        found.log_likelihood[cycle] = np.log(total) - np.log(scales).sum()
    return found


@kernel
def _forward(
    likelihoods: tuple[Floats, Floats],
    transitions: Floats,
    durations: tuple[Floats, Floats, Floats],
    messages: tuple[Floats, Floats, Floats],
    leaving: Floats,
) -> None:
    """Fills `messages` and `leaving`, which start at zero.

    The messages are the probability of each part and of each pause given the pieces so far, and the
    factor that made them sum to 1. `leaving[t, i]` is that of leaving step i, or its pause, just
    before piece t.
    """
    of_parts, of_background = likelihoods
    stay, pause, stay_in_pause = durations
    in_part, in_pause, scales = messages
    pieces, parts, steps = of_parts.shape
    leaving[0, steps] = 1 - pause[steps]
    in_pause[0, steps] = pause[steps]
    for t in range(pieces):
        if t > 0:
            for i in range(steps + 1):
                leaving[t, i] = in_pause[t - 1, i] * (1 - stay_in_pause[i])
                in_pause[t, i] = in_pause[t - 1, i] * stay_in_pause[i]
            for i in range(steps):
                ended = in_part[t - 1, parts - 1, i] * (1 - stay[i])
                leaving[t, i] += ended * (1 - pause[i])
                in_pause[t, i] += ended * pause[i]
                in_part[t, 0, i] = in_part[t - 1, 0, i] * stay[i]
            for part in range(1, parts):
                for i in range(steps):
                    advanced = in_part[t - 1, part - 1, i] * (1 - stay[i])
                    in_part[t, part, i] = in_part[t - 1, part, i] * stay[i] + advanced
        for i in range(steps + 1):
            left = leaving[t, i]
            for j in range(steps):
                in_part[t, 0, j] += left * transitions[i, j]

        total = 0.0
        for part in range(parts):
            for i in range(steps):
                in_part[t, part, i] *= of_parts[t, part, i]
                total += in_part[t, part, i]
        for i in range(steps + 1):
            in_pause[t, i] *= of_background[t]
            total += in_pause[t, i]
        scale = 1 / total
        scales[t] = scale
        for part in range(parts):
            for i in range(steps):
                in_part[t, part, i] *= scale
        for i in range(steps + 1):
            in_pause[t, i] *= scale


@kernel
def _backward(
    likelihoods: tuple[Floats, Floats],
    transposed_transitions: Floats,
    durations: tuple[Floats, Floats, Floats],
    messages: tuple[Floats, Floats, Floats],
    total: float,
    filled: tuple[Floats, Floats, Floats],
) -> None:
    """Fills the parts' posterior, the count of pauses and `entering`, which start at zero.

    `entering[t, j]` is the scaled likelihood of the pieces from t on, if step j begins at t. The
    pauses' forward messages are replaced by their posterior.
    """
    of_parts, of_background = likelihoods
    stay, pause, stay_in_pause = durations
    in_part, in_pause, scales = messages
    posterior, pauses, entering = filled
    pieces, parts, steps = of_parts.shape
    # The likelihood of the remaining pieces: from each part, from each pause, and on leaving.
    from_part = np.zeros((parts, steps))
    from_pause = np.zeros(steps + 1)
    on_leaving = np.zeros(steps + 1)
    for i in range(steps + 1):
        from_pause[i] = transposed_transitions[steps, i] / total
    for i in range(steps):
        from_part[parts - 1, i] = from_pause[i]

    for t in range(pieces - 1, -1, -1):
        for part in range(parts):
            for i in range(steps):
                # The floor keeps out denormal numbers, which make matrix products crawl.
                posterior[t, part, i] = max(in_part[t, part, i] * from_part[part, i], 1e-15)
                from_part[part, i] *= of_parts[t, part, i] * scales[t]
        for i in range(steps + 1):
            in_pause[t, i] *= from_pause[i]
            from_pause[i] *= of_background[t] * scales[t]
            pauses[i] += in_pause[t, i]
            if t > 0:  # A pause that goes on is no new one.
                pauses[i] -= in_pause[t - 1, i] * stay_in_pause[i] * from_pause[i]
            on_leaving[i] = 0
        for j in range(steps):
            entered = from_part[0, j]
            entering[t, j] = entered
            for i in range(steps + 1):
                on_leaving[i] += entered * transposed_transitions[j, i]

        for part in range(parts - 1):
            for i in range(steps):
                advanced = (1 - stay[i]) * from_part[part + 1, i]
                from_part[part, i] = stay[i] * from_part[part, i] + advanced
        for i in range(steps):
            ended = pause[i] * from_pause[i] + (1 - pause[i]) * on_leaving[i]
            from_part[parts - 1, i] = stay[i] * from_part[parts - 1, i] + (1 - stay[i]) * ended
        for i in range(steps + 1):
            left = (1 - stay_in_pause[i]) * on_leaving[i]
            from_pause[i] = stay_in_pause[i] * from_pause[i] + left

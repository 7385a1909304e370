"""Gibbs sampling of one video's blocks: how long each step lasts, and their order.

`cumulative[t, k]` is the log likelihood of the first t segments under step k, so that scoring a
block takes one subtraction however long it is.
"""

import numpy as np

from procbench import Floats, Ints
from procbench_methods.shared.kernels import kernel

_DIRICHLET_PRIOR = 0.1


@kernel
def to_order(inversions: Ints) -> Ints:
    """Insert the steps from last to first, each behind its count of later steps."""
    steps = len(inversions)
    order = np.empty(steps, np.int64)
    for step in range(steps - 1, -1, -1):
        for position in range(steps - 1 - step, inversions[step], -1):
            order[position] = order[position - 1]
        order[inversions[step]] = step
    return order


@kernel
def sample_lengths(
    cumulative: Floats, order: Ints, lengths: Ints, totals: Ints, draws: Floats
) -> None:
    """The lengths are a bag of step labels. Take one out and draw it again, once for each draw.

    Changes `lengths`, and `totals`, their sum over all videos. `draws` is n x 2, uniform in [0, 1).
    """
    segments = len(cumulative) - 1
    scores = np.empty(len(order))
    for draw in range(len(draws)):
        # Find the step that holds a uniformly drawn label.
        label = int(draws[draw, 0] * segments)
        removed = 0
        while label >= lengths[removed]:
            label -= lengths[removed]
            removed += 1
        lengths[removed] -= 1
        totals[removed] -= 1

        # Lengthening the next block instead of this one changes the step of a single segment.
        end = 0
        score = 0.0
        for position, step in enumerate(order):
            if position > 0:
                previous = order[position - 1]
                score -= cumulative[end + 1, previous] - cumulative[end, previous]
                score += cumulative[end + 1, step] - cumulative[end, step]
            scores[step] = score + np.log(totals[step] + _DIRICHLET_PRIOR)
            end += lengths[step]
        added = _sample_softmax(scores, draws[draw, 1])
        lengths[added] += 1
        totals[added] += 1


@kernel
def sample_inversions(
    cumulative: Floats, inversions: Ints, lengths: Ints, dispersions: Floats, draws: Floats
) -> None:
    """Draw each inversion count in place, given the others. `draws` is uniform, one for a step."""
    steps = len(inversions)
    for step in range(steps - 1):
        scores = np.empty(steps - step)
        for count in range(len(scores)):
            inversions[step] = count
            score = -dispersions[step] * count
            start = 0
            for block in to_order(inversions):
                score += cumulative[start + lengths[block], block] - cumulative[start, block]
                start += lengths[block]
            scores[count] = score
        inversions[step] = _sample_softmax(scores, draws[step])


@kernel
def _sample_softmax(scores: Floats, draw: float) -> int:
    """An index with probability proportional to exp(score). Overwrites the scores."""
    peak = scores.max()
    total = 0.0
    for index in range(len(scores)):
        total += np.exp(scores[index] - peak)
        scores[index] = total
    index = 0
    while scores[index] <= draw * total and index + 1 < len(scores):
        index += 1
    return index

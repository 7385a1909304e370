"""ASOT's solver: optimal transport from a video's segments to steps, smooth in time."""

from typing import NamedTuple

import numpy as np

from procbench import Floats
from procbench_methods.shared.kernels import kernel

_ITERATIONS = 25


class Transport(NamedTuple):
    """The weights of the fused, unbalanced Gromov-Wasserstein objective."""

    radius: float
    """Segments within this share of the video's length are neighbours."""
    smoothness: float
    """Alpha: from 0, where only the costs count, to 1, where only neighbours' agreement does."""
    balance: float
    """Lambda: the pull towards steps of equal length."""
    entropy: float
    """Epsilon."""

    def solve(self, costs: Floats) -> Floats:
        """Each segment's distribution over the steps, from their segments x steps costs."""
        return _mirror_descent(np.ascontiguousarray(costs, dtype=np.float64), *map(float, self))


@kernel
def _mirror_descent(
    costs: Floats, radius: float, smoothness: float, balance: float, entropy: float
) -> Floats:
    """Works on the plan times the number of segments, whose rows sum to 1, and on its logarithm.

    A running sum stands for the product with the banded neighbour matrix, so an iteration is linear
    in the video's length.
    """
    count, steps = costs.shape
    reach, coupling = int(count * radius), smoothness / (radius * count)
    plan, logs = np.full((count, steps), 1 / steps), np.full((count, steps), -np.log(steps))
    before, gradient = np.zeros((count + 1, steps)), np.empty((count, steps))
    rate = 0.0
    for iteration in range(_ITERATIONS):
        for i in range(count):
            for k in range(steps):
                before[i + 1, k] = before[i, k] + plan[i, k]
        shares = np.maximum(before[count] / count, 1e-12)
        common = balance * (np.log(steps * shares) + 1) - entropy * np.log(count)
        for i in range(count):
            first, last = max(i - reach, 0), min(i + reach + 1, count)
            for k in range(steps):
                disagreeing = last - first - 1 - (before[last, k] - before[first, k] - plan[i, k])
                fused = coupling * disagreeing + (1 - smoothness) * costs[i, k]
                gradient[i, k] = fused + entropy * logs[i, k] + common[k]
        if iteration == 0:
            # On a very short video the largest gradient can be near or below 0. The floor holds
            # the rate where the entropy and balance terms still converge.
            rate = 4 / max(gradient.max(), 2 * (entropy + balance))
        for i in range(count):
            highest, total = -np.inf, 0.0
            for k in range(steps):
                logs[i, k] -= rate * gradient[i, k]
                highest = max(highest, logs[i, k])
            for k in range(steps):
                plan[i, k] = np.exp(logs[i, k] - highest)
                total += plan[i, k]
            shift = highest + np.log(total)
            for k in range(steps):
                plan[i, k] /= total
                logs[i, k] -= shift
    return plan

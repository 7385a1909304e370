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
    """Lambda: the weight of the preference for steps of equal length."""
    entropy: float
    """Epsilon: the weight of the plan's entropy."""

    def solve(self, costs: Floats) -> Floats:
        """Each segment's distribution over the steps, from their segments x steps costs."""
        # One set of argument types, so that the kernel is compiled once.
        return _mirror_descent(
            np.ascontiguousarray(costs, dtype=np.float64),
            float(self.radius),
            float(self.smoothness),
            float(self.balance),
            float(self.entropy),
        )


@kernel
def _mirror_descent(
    costs: Floats, radius: float, smoothness: float, balance: float, entropy: float
) -> Floats:
    """Works on the plan times the number of segments, whose rows sum to 1, and on its logarithm.

    A cumulative sum stands for the product with the banded neighbour matrix, so an iteration is
    linear in the video's length.
    """
    count, steps = costs.shape
    reach = int(count * radius)
    coupling = smoothness / (radius * count)
    plan = np.full((count, steps), 1 / steps)
    log_plan = np.full((count, steps), -np.log(steps))
    cumulative = np.zeros((count + 1, steps))
    gradient = np.empty((count, steps))
    rate = 0.0
    for iteration in range(_ITERATIONS):
        for i in range(count):
            for k in range(steps):
                cumulative[i + 1, k] = cumulative[i, k] + plan[i, k]
        step_shares = np.maximum(cumulative[count] / count, 1e-12)
        step_terms = balance * (np.log(steps * step_shares) + 1) - entropy * np.log(count)
        for i in range(count):
            start = max(i - reach, 0)
            end = min(i + reach + 1, count)
            neighbours = end - start - 1
            for k in range(steps):
                agreeing = cumulative[end, k] - cumulative[start, k] - plan[i, k]
                fused = coupling * (neighbours - agreeing) + (1 - smoothness) * costs[i, k]
                gradient[i, k] = fused + entropy * log_plan[i, k] + step_terms[k]
        if iteration == 0:
            # On a very short video the largest gradient can be near or below 0. The lower bound
            # holds the rate where the entropy and balance terms still converge.
            rate = 4 / max(gradient.max(), 2 * (entropy + balance))
        _descend(plan, log_plan, gradient, rate)
    return plan


@kernel
def _descend(plan: Floats, log_plan: Floats, gradient: Floats, rate: float) -> None:
    """Take one step in the logarithm of the plan, and normalise its rows, both in place."""
    count, steps = plan.shape
    for i in range(count):
        highest = -np.inf
        for k in range(steps):
            log_plan[i, k] -= rate * gradient[i, k]
            highest = max(highest, log_plan[i, k])
        total = 0.0
        for k in range(steps):
            plan[i, k] = np.exp(log_plan[i, k] - highest)
            total += plan[i, k]
        log_total = highest + np.log(total)
        for k in range(steps):
            plan[i, k] /= total
            log_plan[i, k] -= log_total

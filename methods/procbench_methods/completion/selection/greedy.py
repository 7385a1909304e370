"""Algorithm 2: grow the seen segments into a full set of representatives."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from procbench import Floats


class Cost(Protocol):
    """How badly the segments added so far represent a video."""

    segments: int

    def add(self, segment: int) -> None: ...

    def best(self, bonus: Floats) -> tuple[int, float]:
        """The segment with the highest sum of bonus and fall in cost, and that sum."""


class Dissimilarity:
    """The reward for representatives that lie far apart: equation 6, negated and weighted."""

    def __init__(self, points: Floats, weight: float, *, mean: bool) -> None:
        self.points, self.weight, self.mean = points.astype(np.float64), weight, mean
        self.count = 0
        self.total = 0.0  # Squared distances, over the ordered pairs of representatives.
        self.to_chosen = np.zeros(len(points))

    def add(self, segment: int) -> None:
        self.count += 1
        self.total += 2 * self.to_chosen[segment]
        self.to_chosen += np.square(self.points - self.points[segment]).sum(axis=1)

    def gains(self) -> Floats:
        after = (self.total + 2 * self.to_chosen) / self._pairs(self.count + 1)
        return self.weight * (after - self.total / self._pairs(self.count))

    def _pairs(self, count: int) -> int:
        return max(count * (count - 1), 1) if self.mean else 1


def select(
    cost: Cost,
    seen: Sequence[int],
    budget: int,
    *,
    dissimilarity: Dissimilarity | None = None,
    min_gain: float = -np.inf,
) -> list[int]:
    """The seen segments, then up to `budget` others in the order chosen.

    The search stops at a gain below `min_gain`, but not before it has one representative.
    """
    chosen: list[int] = []
    taken = np.zeros(cost.segments)

    def add(segment: int) -> None:
        chosen.append(segment)
        taken[segment] = -np.inf
        cost.add(segment)
        if dissimilarity:
            dissimilarity.add(segment)

    for segment in seen:
        add(segment)
    for _ in range(min(budget, cost.segments - len(seen))):
        segment, gain = cost.best(taken + dissimilarity.gains() if dissimilarity else taken)
        if chosen and gain < min_gain:
            break
        add(segment)
    return chosen

"""Naing and Elhamifar's Algorithm 2: grow the seen segments into a full set of representatives."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from procbench import Floats


class Cost(Protocol):
    """How badly the segments added so far represent a video."""

    segments: int

    def add(self, segment: int) -> None:
        """Make `segment` a representative."""

    def best(self, bonus: Floats) -> tuple[int, float]:
        """The segment with the highest sum of bonus and fall in cost, and that sum.

        A bonus of minus infinity rules a segment out.
        """


class Dissimilarity:
    """The reward for representatives that lie far apart: equation 6, negated and weighted."""

    def __init__(self, points: Floats, weight: float, *, mean: bool) -> None:
        self.points = points.astype(np.float64)
        self.weight = weight
        self.mean = mean
        self.count = 0
        self.total = 0.0  # Squared distances, over the ordered pairs of representatives.
        self.to_chosen = np.zeros(len(points))  # Each segment's, summed over the representatives.

    def add(self, segment: int) -> None:
        self.count += 1
        self.total += 2 * self.to_chosen[segment]
        self.to_chosen += np.square(self.points - self.points[segment]).sum(axis=1)

    def gains(self) -> Floats:
        """For each segment, how much the reward would rise if it were added."""
        before = self.total / self._divisor(self.count)
        after = (self.total + 2 * self.to_chosen) / self._divisor(self.count + 1)
        return self.weight * (after - before)

    def _divisor(self, count: int) -> int:
        if not self.mean:
            return 1
        ordered_pairs = count * (count - 1)
        return max(ordered_pairs, 1)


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
    exclusions = np.zeros(cost.segments)  # Minus infinity at the segments already chosen.

    def add(segment: int) -> None:
        chosen.append(segment)
        exclusions[segment] = -np.inf
        cost.add(segment)
        if dissimilarity is not None:
            dissimilarity.add(segment)

    for segment in seen:
        add(segment)
    for _ in range(min(budget, cost.segments - len(seen))):
        bonus = exclusions
        if dissimilarity is not None:
            bonus = exclusions + dissimilarity.gains()
        segment, gain = cost.best(bonus)
        if chosen and gain < min_gain:
            break
        add(segment)
    return chosen

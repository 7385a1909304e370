"""Turns representatives into a completion."""

from collections.abc import Sequence

import numpy as np

from procbench import BACKGROUND, Completion, Floats


def assign_nearest(points: Floats, representatives: Sequence[int]) -> Completion:
    """Give each segment its nearest representative, which for a representative is itself."""
    chosen = np.array(sorted(representatives), dtype=np.int64)
    if len(chosen) == 0:
        return Completion(chosen, np.full(len(points), BACKGROUND))
    # Moving the origin among the points keeps a large shared offset out of the squares.
    moved = np.subtract(points, points[chosen[0]], dtype=np.float64)
    centres = moved[chosen]
    # Squared distances, less each point's own squared length, which changes no choice.
    distances = np.square(centres).sum(axis=1) - 2 * moved @ centres.T
    assignment = chosen[distances.argmin(axis=1)]
    assignment[chosen] = chosen
    return Completion(chosen, assignment)


def assign_randomly(
    segments: int, representatives: Sequence[int], rng: np.random.Generator
) -> Completion:
    """Give each segment any representative, with equal chances. A representative gets itself."""
    chosen = np.array(sorted(representatives), dtype=np.int64)
    if len(chosen) == 0:
        return Completion(chosen, np.full(segments, BACKGROUND))
    assignment = rng.choice(chosen, segments)
    assignment[chosen] = chosen
    return Completion(chosen, assignment)

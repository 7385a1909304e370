"""The second stage: discriminative clustering (DIFFRAC) with one segment for each step, in order.

The assignment Z is good when a linear classifier can predict it: it minimises
|Z - XW - b|^2 / T + ridge |W|^2. With W and b in closed form that is a convex quadratic in Z, which
Frank-Wolfe minimises over the convex hull of the valid assignments.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from procbench import BACKGROUND, Floats, Ints
from procbench_methods.shared.alignment import place_in_order

_STARTS = 10
_TOLERANCE = 1e-6


class Diffrac:
    """The objective times T. Matrices over the assignment are steps x segments."""

    def __init__(self, videos: Sequence[Floats], penalties: Floats) -> None:
        self.penalties = penalties
        steps, lengths = len(penalties), [len(video) for video in videos]
        self.starts = np.cumsum([0, *lengths])
        self.basis = _basis(np.concatenate(videos, dtype=float), ridge=1 / (len(videos) * steps))
        # A video with fewer than K segments shows as many steps as it can hold.
        counts = [min(steps, length) for length in lengths]
        self.shown = [np.arange(count) * steps // count for count in counts]
        self.steps = np.concatenate(self.shown)

    def cheapest(self, costs: Floats) -> Ints:
        """The linear oracle: for each of `self.steps`, its segment."""
        return np.concatenate(
            [
                start + place_in_order(costs[:, start:end].copy(), shown)
                for (start, end), shown in zip(pairwise(self.starts), self.shown, strict=True)
            ]
        )

    def indicator(self, segments: Ints) -> Floats:
        assignment = np.zeros_like(self.penalties)
        assignment[self.steps, segments] = 1
        return assignment

    def weights(self, segments: Ints) -> Floats:
        """The best classifier for an assignment, in the coordinates of `self.basis`."""
        weights = np.zeros((len(self.penalties), self.basis.shape[1]))
        np.add.at(weights, self.steps, self.basis[segments])
        return weights

    def cost(self, segments: Ints) -> float:
        explained = np.square(self.weights(segments)).sum()
        return float(len(segments) - explained + self.penalties[self.steps, segments].sum())

    def labels(self, segments: Ints) -> list[Ints]:
        labels = np.full(self.starts[-1], BACKGROUND)
        labels[segments] = self.steps
        return np.split(labels, self.starts[1:-1])


def _basis(features: Floats, ridge: float) -> Floats:
    """Columns B for which the ridge regression's fit XW + b to any Z is B B'Z."""
    count, width = features.shape
    features -= features.mean(axis=0)
    # The ridge is meant for histograms of about unit length.
    features /= np.sqrt(np.vdot(features, features) / count) or 1
    factor = np.linalg.cholesky(features.T @ features + count * ridge * np.eye(width))
    return np.column_stack([features @ np.linalg.inv(factor).T, np.full(count, count**-0.5)])


def place_steps(problem: Diffrac, iterations: int, rng: np.random.Generator) -> list[Ints]:
    """For each video, the step of each segment: background for all but K of them."""
    penalties, basis = problem.penalties, problem.basis
    vertices = [problem.cheapest(rng.random(penalties.shape) + penalties) for _ in range(_STARTS)]
    relaxed = np.zeros_like(penalties)
    for vertex in vertices:
        relaxed[problem.steps, vertex] += 1 / _STARTS
    weights = relaxed @ basis
    best, lowest = vertices[0], np.inf
    for _ in range(iterations):
        costs = penalties / 2 - weights @ basis.T
        rounded = problem.cheapest(costs)
        if (cost := problem.cost(rounded)) < lowest:
            best, lowest = rounded, cost
        half_gradient = costs + relaxed
        vertex = problem.cheapest(half_gradient)
        direction = problem.indicator(vertex) - relaxed
        change = problem.weights(vertex) - weights
        descent = -np.vdot(half_gradient, direction)
        if descent <= _TOLERANCE:
            break
        curvature = np.vdot(direction, direction) - np.vdot(change, change)
        step = descent / max(curvature, descent)
        relaxed += step * direction
        weights += step * change
    return problem.labels(best)

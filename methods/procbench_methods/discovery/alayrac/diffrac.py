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

_INITIAL_VERTICES = 10
_TOLERANCE = 1e-6


class Diffrac:
    """The objective times T, the number of segments.

    Matrices over the assignment are steps x segments. An integer assignment is an array with one
    segment for each entry of `self.steps`.
    """

    def __init__(self, videos: Sequence[Floats], penalties: Floats) -> None:
        self.penalties = penalties
        step_count = len(penalties)
        lengths = [len(video) for video in videos]
        self.starts = np.cumsum([0, *lengths])
        ridge = 1 / (len(videos) * step_count)
        self.basis = _basis(np.concatenate(videos, dtype=float), ridge)
        # A video with fewer than K segments shows as many steps as it can hold.
        counts = [min(step_count, length) for length in lengths]
        self.steps_by_video = [np.arange(count) * step_count // count for count in counts]
        self.steps = np.concatenate(self.steps_by_video)

    def cheapest(self, costs: Floats) -> Ints:
        """The linear oracle: for each of `self.steps`, its segment."""
        segments = []
        for (start, end), steps in zip(pairwise(self.starts), self.steps_by_video, strict=True):
            video_costs = costs[:, start:end].copy()
            segments.append(start + place_in_order(video_costs, steps))
        return np.concatenate(segments)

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

    def labels(self, segments: Ints) -> Ints:
        """The step of every segment: background for all that the assignment leaves out."""
        labels = np.full(self.starts[-1], BACKGROUND)
        labels[segments] = self.steps
        return labels


def _basis(features: Floats, ridge: float) -> Floats:
    """Columns B for which the ridge regression's fit XW + b to any Z is B B'Z."""
    count, width = features.shape
    features -= features.mean(axis=0)
    # The ridge is meant for histograms of about unit length.
    mean_length = np.sqrt(np.vdot(features, features) / count)
    if mean_length > 0:
        features /= mean_length
    factor = np.linalg.cholesky(features.T @ features + count * ridge * np.eye(width))
    whitened = features @ np.linalg.inv(factor).T
    intercept = np.full(count, count**-0.5)
    return np.column_stack([whitened, intercept])


def place_steps(problem: Diffrac, iterations: int, rng: np.random.Generator) -> Ints:
    """The step of every segment: in each video, background for all but K of them."""
    penalties, basis = problem.penalties, problem.basis
    # Start from the mean of a few random assignments.
    vertices = [
        problem.cheapest(rng.random(penalties.shape) + penalties) for _ in range(_INITIAL_VERTICES)
    ]
    relaxed = np.zeros_like(penalties)
    for vertex in vertices:
        relaxed[problem.steps, vertex] += 1 / _INITIAL_VERTICES
    weights = relaxed @ basis
    best = vertices[0]
    lowest_cost = np.inf
    for _ in range(iterations):
        # Round to the integer assignment that the present classifier predicts best.
        costs = penalties / 2 - weights @ basis.T
        rounded = problem.cheapest(costs)
        cost = problem.cost(rounded)
        if cost < lowest_cost:
            best = rounded
            lowest_cost = cost

        half_gradient = costs + relaxed
        vertex = problem.cheapest(half_gradient)
        direction = problem.indicator(vertex) - relaxed
        change = problem.weights(vertex) - weights
        descent = -np.vdot(half_gradient, direction)
        if descent <= _TOLERANCE:
            break
        curvature = np.vdot(direction, direction) - np.vdot(change, change)
        step = descent / max(curvature, descent)  # An exact line search, capped at 1.
        relaxed += step * direction
        weights += step * change
    return problem.labels(best)

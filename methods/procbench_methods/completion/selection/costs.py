"""The encoding costs that the greedy search lowers. The equations are Naing and Elhamifar's."""

from typing import Any

import numpy as np

from procbench import Floats, Ints
from procbench_methods.shared.kernels import kernel

# Distances are held in blocks of at most this many (64 MB): one block up to 4,096 segments.
_BLOCK_ENTRIES = 2**24
# Beyond this many segments the distances are most of the work, and single precision halves it.
_MAX_SEGMENTS_IN_DOUBLE = 1024
_LANES = 128  # Partial sums that are kept side by side.
# A unit vector that is this close to the span of the representatives lies in it.
_IN_SPAN = 1e-10


class FacilityLocation:
    """Equation 8: the mean squared distance from a segment to its nearest representative."""

    def __init__(self, points: Floats) -> None:
        self.segments = len(points)
        centred = points - points.mean(axis=0, dtype=np.float64)
        squares = np.square(centred).sum(axis=1)
        ones = np.ones(len(points))
        precision: type[np.floating[Any]] = np.float32
        if self.segments <= _MAX_SEGMENTS_IN_DOUBLE:
            precision = np.float64
        # One product of these two gives squared distances, with no further pass over them.
        self.left = np.column_stack([centred, squares, ones]).astype(precision)
        self.right = np.column_stack([-2 * centred, ones, squares]).astype(precision).T
        self.block_rows = max(1, _BLOCK_ENTRIES // self.segments)
        self.all_distances: Floats | None = None
        if self.segments <= self.block_rows:
            self.all_distances = self.left @ self.right
        # Each segment's distance to its nearest representative. No real distance is longer than
        # this first value, so the first choice is the medoid.
        self.nearest = np.full(self.segments, 4 * squares.max(), precision)
        # Upper bounds on the gains. The first have a closed form; a little is added for rounding.
        self.bounds = 4.001 * squares.max() - squares - squares.mean()

    def add(self, segment: int) -> None:
        distances = self._distances(slice(segment, segment + 1))[0]
        np.minimum(self.nearest, distances, out=self.nearest)

    def best(self, bonus: Floats) -> tuple[int, float]:
        best_segment = -1
        best_gain = -np.inf
        for first in range(0, self.segments, self.block_rows):
            block = slice(first, first + self.block_rows)
            bounds = self.bounds[block]
            # Sorted here, since NumPy's sort is several times as fast as numba's.
            order = np.argsort(-(bounds + bonus[block]))
            distances = self._distances(block)
            index, gain = _lazy_best(distances, self.nearest, bounds, bonus[block], order)
            if gain > best_gain:
                best_segment = first + index
                best_gain = gain
        return best_segment, best_gain

    def _distances(self, block: slice) -> Floats:
        """The squared distances from the segments in `block` to all segments."""
        if self.all_distances is None:
            return self.left[block] @ self.right
        return self.all_distances[block]


@kernel
def _lazy_best(
    distances: Floats, nearest: Floats, bounds: Floats, bonus: Floats, order: Ints
) -> tuple[int, float]:
    """The best candidate, the earliest in a tie. Tightens `bounds` as it goes.

    A gain only falls as representatives are added, so its last known value bounds it. Candidates
    come in `order`, by falling bound plus bonus, so the first below the best so far ends it.
    """
    best_candidate = -1
    best_gain = -np.inf
    for candidate in order:
        if np.isinf(bonus[candidate]) or bounds[candidate] + bonus[candidate] < best_gain:
            break
        bounds[candidate] = _mean_saving(distances[candidate], nearest)
        gain = bounds[candidate] + bonus[candidate]
        wins_tie = gain == best_gain and candidate < best_candidate
        if gain > best_gain or wins_tie:
            best_candidate = candidate
            best_gain = gain
    return best_candidate, best_gain


@kernel
def _mean_saving(distances: Floats, nearest: Floats) -> float:
    """How far the mean of `nearest` falls when a representative at `distances` is added."""
    # Many sums side by side, since one would make each addition wait for the last.
    sums = np.zeros(_LANES, nearest.dtype)
    for first in range(0, len(nearest), _LANES):
        old = nearest[first : first + _LANES]
        new = distances[first : first + _LANES]
        for lane in range(len(old)):
            sums[lane] += old[lane] - min(old[lane], new[lane])
    return float(sums.sum()) / len(nearest)


class LinearCoding:
    """Equation 4: the mean ridge-regression error of the unit vectors on the representatives'.

    With E what the representatives leave unexplained of the Gram matrix, adding segment i lowers
    the summed error by |E[:, i]|^2 / (E[i, i] + rho). E is `units @ residuals.T` and is never
    built, so time and memory are linear in the segments.
    """

    def __init__(self, points: Floats, rho: float) -> None:
        self.segments = len(points)
        self.rho = rho
        points = points.astype(np.float64)
        self.units = points / np.linalg.norm(points, axis=1, keepdims=True).clip(min=1e-12)
        self.residuals = self.units.copy()
        # The residuals times the scatter matrix, whose products with them are |E[:, i]|^2.
        self.scattered = np.linalg.multi_dot([self.units, self.units.T, self.units])

    def add(self, segment: int) -> None:
        column = self.units @ self.residuals[segment]
        pivot = column[segment] + self.rho
        if pivot > _IN_SPAN:
            self.residuals -= np.outer(column / pivot, self.residuals[segment])
            self.scattered -= np.outer(column / pivot, self.scattered[segment])

    def best(self, bonus: Floats) -> tuple[int, float]:
        pivots = np.vecdot(self.units, self.residuals) + self.rho
        energies = np.vecdot(self.scattered, self.residuals).clip(min=0)
        pivots[pivots <= _IN_SPAN] = np.inf  # A segment in the span explains nothing more.
        gains = energies / pivots / self.segments + bonus
        return int(gains.argmax()), float(gains.max())

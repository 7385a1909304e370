"""Labelling points by the nearest of some centres."""

import numpy as np
from scipy.spatial.distance import cdist

from procbench import Floats, Ints


def nearest_centres(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """For each point, the index of the nearest centre, and a confidence.

    The confidence is fuzzy c-means' membership, had there been only the two nearest centres: 0.5
    where they are equally far, and 1 on a centre.
    """
    squares = cdist(points, centres, "sqeuclidean")
    indices = squares.argmin(axis=1)
    if len(centres) == 1:
        return indices, np.ones(len(points))
    nearest, second = np.sort(squares, axis=1)[:, :2].T
    both = nearest + second
    confidence = np.divide(second, both, out=np.full(len(points), 0.5), where=both > 0)
    return indices, confidence

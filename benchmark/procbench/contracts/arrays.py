"""Names for the arrays that pass between the harness and its plugins."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
"""The type of a NumPy array of floats, such as features."""
Ints: TypeAlias = NDArray[np.integer[Any]]
"""The type of a NumPy array of integers, such as labels."""

BACKGROUND = -1
"""The id of a row that belongs to no step, in truth and predictions alike."""


def run_bounds(*labels: Ints, cuts: Ints | None = None) -> Ints:
    """Run i, over which none of the arrays changes, covers bounds[i] to bounds[i + 1] - 1.

    A run also starts at each row in `cuts`.
    """
    edges = np.zeros(len(labels[0]) + 1, dtype=bool)
    edges[0] = edges[-1] = True
    if cuts is not None:
        edges[cuts] = True
    for ids in labels:
        edges[1:-1] |= ids[1:] != ids[:-1]
    return edges.nonzero()[0]

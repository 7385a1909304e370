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

"""Names for the arrays that pass between the harness and its plugins."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]

BACKGROUND = -1
"""The id of a row that belongs to no step, in truth and predictions alike."""

"""Small operations on sequences of vectors."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from procbench import Floats

_SMOOTHING = 1 / 8  # Of a step's mean length, so that it doesn't depend on the frame rate.


def normalise(vectors: Floats) -> Floats:
    """Vectors of length 1 along the last axis. Zero stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    units: Floats = vectors / lengths.clip(min=1e-12)[..., None]
    return units


def smooth(video: Floats, steps: int) -> Floats:
    """A video's vectors, smoothed in time and normalised."""
    sigma = _SMOOTHING * len(video) / steps
    return normalise(gaussian_filter1d(video, sigma, axis=0))


def whitening_matrix(scatter: Floats, ridge: float) -> Floats:
    """The inverse square root of: `scatter` scaled to a mean variance of 1, plus `ridge`."""
    variances, directions = np.linalg.eigh(scatter)
    variances = variances.clip(min=0)
    if variances.mean() > 0:
        variances /= variances.mean()
    scaled_directions = directions / np.sqrt(variances + ridge)
    matrix: Floats = scaled_directions @ directions.T
    return matrix

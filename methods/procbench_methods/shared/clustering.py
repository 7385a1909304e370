"""The k-means that every method uses."""

import warnings
from typing import Literal

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from procbench import Floats


def fit_kmeans(
    points: Floats,
    clusters: int,
    rng: np.random.Generator,
    *,
    restarts: int = 1,
    init: Floats | Literal["k-means++"] = "k-means++",
) -> KMeans:
    """scikit-learn's k-means. It finds fewer clusters when there are too few distinct points."""
    seed = int(rng.integers(2**31))
    model = KMeans(min(clusters, len(points)), init=init, n_init=restarts, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # In float32, one outlying point leaves no precision for the distances between the others.
        return model.fit(points.astype(float))

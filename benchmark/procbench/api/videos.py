"""From the videos or arrays that a caller gives to the videos that a method is given."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from procbench.contracts.data import Task, Video
from procbench.errors import InputError
from procbench.results.fingerprints import feature_fingerprint
from procbench.tracks.inputs import blind


def as_video(given: Video | ArrayLike, name: str, **details: Any) -> Video:
    """`name` and `details` are for an array, which has none of its own."""
    if isinstance(given, Video):
        return given
    try:
        features = np.asarray(given, dtype=np.float32)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a Video, or an array of rows x width numbers.") from None
    if features.ndim != 2 or not features.size:
        raise InputError(f"{name} must be rows x width features, but has shape {features.shape}.")
    return Video.from_features(name, features, **details)


def prepared(
    videos: Sequence[Video], normalize: str, *, features: bool
) -> tuple[tuple[Video, ...], int | None]:
    """The videos checked and normalised, and their width. `features` says whether any are read."""
    task = Task("task", tuple(videos))
    if not features:
        return blind(task, normalize, None), None
    return blind(task, normalize, feature_fingerprint(task)), videos[0].features().shape[1]

"""The videos as a method gets them: normalised in the same way for all, and with no paths."""

from dataclasses import replace
from functools import partial

import numpy as np

from procbench.cache.digest import digest
from procbench.contracts.arrays import Floats
from procbench.contracts.data import Task, Video
from procbench.errors import unknown

MODES = ("center", "zscore", "unit", "none")


def check_mode(mode: str) -> str:
    if mode.lower() not in MODES:
        raise unknown("normalisation", mode, MODES)
    return mode.lower()


def normalize(features: Floats, mode: str) -> Floats:
    """One video's features under `--normalize`, as a new array.

    All-zero rows mark frames without features: they stay zero and don't count in the statistics.
    """
    present = features.any(axis=1)
    count = np.count_nonzero(present)
    if mode == "none" or not count:
        return features.copy()
    centred: Floats = features - (features.sum(axis=0, dtype=float) / count).astype(np.float32)
    centred[~present] = 0
    if mode == "zscore":
        scale = np.sqrt(np.einsum("ij,ij->j", centred, centred, dtype=float) / count)
    elif mode == "unit":
        scale = np.sqrt(np.einsum("ij,ij->i", centred, centred, dtype=float))[:, None]
    else:
        return centred
    centred /= np.where(scale > 0, scale, 1)
    return centred


def blind(task: Task, mode: str, features: str | None) -> tuple[Video, ...]:
    """`features` is the task's feature fingerprint, or None to withhold the features."""
    return tuple(
        replace(
            video,
            read=partial(_read, video, mode) if features else None,
            superframes=None if video.superframes is None else np.array(video.superframes),
            sources=(),
            thumbnail=None,
            digest=digest(features, video.name, mode) if features else None,
        )
        for video in task.videos
    )


def _read(video: Video, mode: str) -> Floats:
    return normalize(video.features(), mode)

"""What a method is given: normalised videos with no truth and no paths, and K.

An edit here runs every method again, as it may change what they saw.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, Literal, get_args

import numpy as np

from procbench.cache.code import source_digest
from procbench.cache.digest import digest
from procbench.contracts.arrays import BACKGROUND, Floats, Ints, run_bounds
from procbench.contracts.data import Task, Video
from procbench.contracts.method import DiscoveryTask
from procbench.errors import InputError, unknown
from procbench.results.record import Settings

Mode = Literal["center", "zscore", "unit", "none"]
MODES: tuple[Mode, ...] = get_args(Mode)
MOST_CHOSEN_STEPS = 64


@dataclass(frozen=True)
class Trial:
    """A task under one setting and seed. It holds the truth, so no method ever gets it."""

    task: Task
    videos: tuple[Video, ...]
    """The task's videos as a method may see them."""
    settings: Settings
    seed: int
    fold: int | None = None

    @cached_property
    def steps(self) -> int:
        """K or, where the method chooses it, its limit."""
        steps = self.settings.steps
        if steps == "auto":
            return MOST_CHOSEN_STEPS
        if isinstance(steps, int):
            return steps
        return relative_steps(steps, true_steps(self.task))


def relative_steps(share: str | None, true: int) -> int:
    """K from the true number of steps: a share such as "150%" of it, or else itself."""
    return true if share is None else max(1, percent_of(share, true))


def percent_of(share: str, count: int) -> int:
    """A share such as "40%" of a count, rounded half up."""
    return (int(share.removesuffix("%")) * count + 50) // 100


def discovery_task(trial: Trial, **context: Any) -> DiscoveryTask:
    return DiscoveryTask(
        name=trial.task.name,
        seed=trial.seed,
        videos=trial.videos,
        steps=trial.steps,
        choose_steps=trial.settings.steps == "auto",
        **context,
    )


def truth_of(task: Task) -> tuple[Ints, ...]:
    if task.truth is None:
        raise InputError(
            f"Task {task.name} has no labels, so there is nothing to score against. "
            "`procbench discover` works on unlabelled videos."
        )
    return task.truth


def true_steps(task: Task) -> int:
    """The default K: how many steps hold a row."""
    truth = np.concatenate(truth_of(task))
    run_labels = truth[run_bounds(truth)[:-1]]
    return len(np.setdiff1d(run_labels, [BACKGROUND]))


def check_mode(name: str) -> Mode:
    for mode in MODES:
        if mode == name.lower():
            return mode
    raise unknown("normalisation", name, MODES)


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


def blind(task: Task, mode: str | None, features: str | None) -> tuple[Video, ...]:
    """`features` is the task's feature fingerprint, or None to withhold the features."""
    mode = mode or "none"
    return tuple(
        replace(
            video,
            read=partial(_read, video, mode) if features else None,
            superframes=None if video.superframes is None else np.array(video.superframes),
            sources=(),
            thumbnail=None,
            frame_times=None,
            digest=_cache_digest(video, mode, features),
        )
        for video in task.videos
    )


def _cache_digest(video: Video, mode: str, features: str | None) -> str | None:
    """Stands for what `_read` gives. Without one, the cache reads and hashes the features."""
    code = _reading_code()
    if not features or code is None:
        return None
    return digest(features, video.name, mode, code)


@cache
def _reading_code() -> str | None:
    return source_digest(_read)


def _read(video: Video, mode: str) -> Floats:
    return normalize(video.features(), mode)

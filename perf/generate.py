"""Synthetic tasks of the size of the real ones, whose features we don't have."""

from functools import partial

import numpy as np
from scipy.signal import lfilter

from procbench import BACKGROUND, Floats, Ints, Task, Video

_STEPS = 10
_PHASES = 2
_DISTRACTIONS = 10
_LATENT = 24


def procel_task(videos: int = 60, segments: int = 250, width: int = 200, seed: int = 0) -> Task:
    """A task with ProceL's proportions: about 8 of 10 steps a video, and over a third background.

    Each step passes through two centroids and background has ten, so the paper's 30 states have
    something to find. Videos differ in appearance, and the noise drifts. Features are made on use,
    so a task may be larger than memory.
    """
    rng = np.random.default_rng(seed)
    centroids = rng.normal(size=(_STEPS * _PHASES + _DISTRACTIONS, _LATENT))
    mixing = (rng.normal(size=(_LATENT, width)) / np.sqrt(_LATENT)).astype(np.float32)
    scripts = [_script(segments, rng) for _ in range(videos)]
    reads = [partial(_features, centroids, mixing, s, (seed, n)) for n, s in enumerate(scripts)]
    return Task(
        f"procel-size-{seed}",
        tuple(Video(f"video{n:04}", segments, read=read) for n, read in enumerate(reads)),
        tuple(np.where(s < _STEPS * _PHASES, s // _PHASES, BACKGROUND) for s in scripts),
        tuple(f"step {step + 1}" for step in range(_STEPS)),
    )


def _script(segments: int, rng: np.random.Generator) -> Ints:
    """The look of each segment. Steps are skipped, swapped and separated by background."""
    steps = np.argsort(np.arange(_STEPS) + rng.normal(0, 0.5, _STEPS))[rng.random(_STEPS) < 0.83]
    visited = [_STEPS * _PHASES + rng.integers(_DISTRACTIONS)]
    for step in steps:
        visited += [*(step * _PHASES + np.arange(_PHASES))]
        visited.append(_STEPS * _PHASES + rng.integers(_DISTRACTIONS))
    return np.repeat(visited, rng.multinomial(segments, rng.dirichlet(np.full(len(visited), 4))))


def _features(centroids: Floats, mixing: Floats, script: Ints, seed: tuple[int, int]) -> Floats:
    rng = np.random.default_rng(seed)
    own_centroids = centroids + rng.normal(0, 0.5, centroids.shape)
    drift = lfilter([0.7], [1, -0.7], rng.normal(size=(len(script), _LATENT)), axis=0)
    features = (own_centroids[script] + drift).astype(np.float32) @ mixing
    features += rng.standard_normal(features.shape, dtype=np.float32)
    return features

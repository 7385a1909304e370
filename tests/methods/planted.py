"""Videos whose steps are known, for the discovery methods to find."""

import numpy as np
from scipy.stats import mode

from procbench import BACKGROUND, DiscoveryTask, Video


def act_out(scripts, *, appearances=None, noise=0.3, seed=0):
    """Videos and their truth. Background differs at each occurrence.

    `appearances` gives each step the appearance of another, so that two steps can share one.
    """
    rng = np.random.default_rng(seed)
    appearance = rng.normal(size=(max(map(max, scripts)) + 1, 16))
    if appearances is not None:
        appearance = appearance[appearances]
    videos, truth = [], []
    for number, script in enumerate(scripts):
        rows = rng.integers(6, 14, len(script))
        means = [rng.normal(size=16) if s == BACKGROUND else appearance[s] for s in script]
        features = rng.normal(np.repeat(means, rows, axis=0), noise)
        videos.append(Video.from_features(f"video{number}", features))
        truth.append(np.repeat(script, rows))
    return videos, truth


def discover(method, videos, steps, seed=0):
    return method.discover(DiscoveryTask(videos=tuple(videos), steps=steps, seed=seed))


def in_true_steps(found, truth):
    """The procedure, with each cluster named by the step that holds most of its rows."""
    labels, steps = np.concatenate(found.labels), np.concatenate(truth)
    return [mode(steps[labels == cluster]).mode for cluster in found.procedure]

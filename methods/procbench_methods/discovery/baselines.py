"""The baselines of every discovery table. They use no features."""

import numpy as np

from procbench import (
    Discovery,
    DiscoveryMethod,
    DiscoveryTask,
    FittableMethod,
    FitTask,
    Ints,
    Segmentation,
    Video,
)
from procbench_methods.shared.arrays import NamedArrays


class Uniform(FittableMethod):
    """Cuts each video into K equal blocks."""

    def discover(self, task: DiscoveryTask) -> Discovery:
        labels = [_equal_blocks(video.rows, task.steps) for video in task.videos]
        return Discovery(labels, procedure=np.unique(np.concatenate(labels)).tolist())

    def fit(self, task: FitTask) -> NamedArrays:
        return {"procedure": np.arange(task.steps)}

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        """The confidence is 0.5 where two blocks meet, and 1 from half a block away."""
        steps = len(fitted["procedure"])
        # In blocks, so that they meet at 1, 2, ... steps - 1.
        positions = (np.arange(video.rows) + 0.5) * steps / video.rows
        nearest_edges = np.round(positions)
        between_blocks = (nearest_edges > 0) & (nearest_edges < steps)
        confidence = np.where(between_blocks, 0.5 + np.abs(positions - nearest_edges), 1.0)
        return Segmentation(_equal_blocks(video.rows, steps), confidence)


def _equal_blocks(rows: int, steps: int) -> Ints:
    return np.arange(rows) * steps // rows


class Constant(DiscoveryMethod):
    """Puts every row in one cluster."""

    def discover(self, task: DiscoveryTask) -> Discovery:
        return Discovery([np.zeros(video.rows, int) for video in task.videos], procedure=[0])

"""The baselines of every discovery table. They use no features."""

import numpy as np

from procbench import Discovery, DiscoveryMethod, DiscoveryTask


class Uniform(DiscoveryMethod):
    """Cuts each video into K equal blocks."""

    def discover(self, task: DiscoveryTask) -> Discovery:
        labels = [np.arange(video.rows) * task.steps // video.rows for video in task.videos]
        return Discovery(labels, procedure=np.unique(np.concatenate(labels)).tolist())


class Constant(DiscoveryMethod):
    """Puts every row in one cluster."""

    def discover(self, task: DiscoveryTask) -> Discovery:
        return Discovery([np.zeros(video.rows, int) for video in task.videos], procedure=[0])

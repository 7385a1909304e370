"""Alayrac et al.'s method, and its baseline that uses no narration."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from procbench import Caption, Discovery, DiscoveryMethod, DiscoveryTask, Floats, Video
from procbench_methods.discovery.alayrac.diffrac import Diffrac, place_steps
from procbench_methods.discovery.alayrac.script import find_script
from procbench_methods.shared.arrays import to_row_labels
from procbench_methods.shared.projection import project_segments

# Far above anything that appearance can gain, yet finite, as windows may contradict the order.
_OUTSIDE_WINDOW = 100.0


class AlayracVideo(DiscoveryMethod):
    """Discriminative clustering of one segment for each step, in the same order in every video."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")
    iterations: int = Field(650, ge=1, description="Most Frank-Wolfe iterations")

    def discover(self, task: DiscoveryTask) -> Discovery:
        problem = Diffrac(project_segments(task.videos, self.dimensions), self.penalties(task))
        steps = place_steps(problem, self.iterations, task.rng("diffrac"))
        labels = to_row_labels(steps, task.videos)
        return Discovery(labels, procedure=np.unique(problem.steps).tolist())

    def penalties(self, task: DiscoveryTask) -> Floats:
        """Steps x the segments of all videos: the extra cost of putting that step there."""
        return np.zeros((task.steps, sum(video.segments for video in task.videos)))


class Alayrac(AlayracVideo):
    """Aligns the narration into a script, then looks for each step just after its mention."""

    vocabulary: int = Field(45, ge=1, description="Commonest verb-object pairs kept")
    window: float = Field(10.0, ge=0, description="Seconds after its mention that a step may lie")

    def penalties(self, task: DiscoveryTask) -> Floats:
        script = find_script(task.videos, task.steps, self.vocabulary, task.rng("alignment"))
        return np.array([self._step_penalties(task.videos, mentions) for mentions in script])

    def _step_penalties(
        self, videos: Sequence[Video], mentions: Sequence[Caption | None]
    ) -> Floats:
        """One step's penalty on every segment. A video that doesn't mention it has none."""
        penalties = []
        for video, mention in zip(videos, mentions, strict=True):
            if mention is None:
                penalties.append(np.zeros(video.segments))
                continue
            times = video.bounds / video.fps
            too_early = times[1:] <= mention.start
            too_late = times[:-1] > mention.end + self.window
            penalties.append(np.where(too_early | too_late, _OUTSIDE_WINDOW, 0.0))
        return np.concatenate(penalties)

"""From a method's clusters to a procedure: numbered steps, and when each video shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from procbench import BACKGROUND, Discovery, Ints, Video


@dataclass(frozen=True)
class StepSpan:
    """A stretch of one video, in seconds."""

    step: int
    """An index into the procedure's steps, or BACKGROUND."""
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class VideoSteps:
    """What one video shows at each time."""

    video: Video
    spans: tuple[StepSpan, ...]
    """They cover the video, so the background has spans too."""

    @property
    def seconds(self) -> float:
        return self.spans[-1].end

    @property
    def foreground_spans(self) -> list[StepSpan]:
        return [span for span in self.spans if span.step != BACKGROUND]

    @property
    def distinct_steps(self) -> int:
        return len({span.step for span in self.foreground_spans})

    def spans_of(self, step: int) -> list[StepSpan]:
        return [span for span in self.spans if span.step == step]


@dataclass(frozen=True)
class ProcedureStep:
    name: str
    videos: int
    """How many videos show it."""
    seconds: float
    """The median of the time that those videos spend on it."""


@dataclass(frozen=True)
class Procedure:
    steps: tuple[ProcedureStep, ...]
    order: tuple[int, ...]
    """Indexes into `steps`. A step that is returned to appears again."""
    timelines: tuple[VideoSteps, ...]


def build_procedure(
    videos: Sequence[Video], discovery: Discovery, names: Sequence[str] = ()
) -> Procedure:
    """Number the clusters in the order of the procedure, leaving out those that no video shows.

    Steps take `names` in turn. One without a name is called after its number.
    """
    all_labels = np.concatenate(list(discovery.labels))
    shown = np.unique(all_labels[all_labels != BACKGROUND]).tolist()
    ordered = [int(cluster) for cluster in discovery.procedure or () if cluster in shown]
    # Clusters that the method gave no place in the order come last.
    clusters = dict.fromkeys(ordered + shown)
    step_of_cluster = {cluster: step for step, cluster in enumerate(clusters)}

    timelines = tuple(
        VideoSteps(video, _spans(labels, step_of_cluster, video.fps))
        for video, labels in zip(videos, discovery.labels, strict=True)
    )
    steps = []
    for step in range(len(clusters)):
        given_name = names[step] if step < len(names) else ""
        steps.append(_summarise_step(step, given_name or f"Step {step + 1}", timelines))
    order = tuple(step_of_cluster[cluster] for cluster in ordered)
    return Procedure(tuple(steps), order, timelines)


def _spans(labels: Ints, step_of_cluster: Mapping[int, int], fps: float) -> tuple[StepSpan, ...]:
    changes = np.flatnonzero(np.diff(labels)) + 1
    spans = []
    for start, end in pairwise([0, *changes.tolist(), len(labels)]):
        step = step_of_cluster.get(int(labels[start]), BACKGROUND)
        spans.append(StepSpan(step, round(start / fps, 3), round(end / fps, 3)))
    return tuple(spans)


def _summarise_step(step: int, name: str, timelines: Sequence[VideoSteps]) -> ProcedureStep:
    seconds_by_video = []
    for timeline in timelines:
        spans = timeline.spans_of(step)
        if spans:
            seconds_by_video.append(sum(span.seconds for span in spans))
    return ProcedureStep(name, len(seconds_by_video), median(seconds_by_video))

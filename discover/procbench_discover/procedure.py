"""A method's clusters, retold as numbered steps with times."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from procbench import BACKGROUND, Discovery, Ints, Video


@dataclass(frozen=True)
class Span:
    """A stretch of one video, in seconds. `step` indexes the steps, or is BACKGROUND."""

    step: int
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Timeline:
    video: Video
    spans: tuple[Span, ...]
    """They cover the video, so the background has spans too."""

    @property
    def seconds(self) -> float:
        return self.spans[-1].end

    @property
    def step_spans(self) -> list[Span]:
        return [span for span in self.spans if span.step != BACKGROUND]

    def of(self, step: int) -> list[Span]:
        return [span for span in self.spans if span.step == step]


@dataclass(frozen=True)
class Step:
    name: str
    videos: int
    """How many videos show it."""
    seconds: float
    """The median of the time that those videos spend on it."""


@dataclass(frozen=True)
class Procedure:
    steps: tuple[Step, ...]
    order: tuple[int, ...]
    """Indexes into `steps`. A step that is returned to appears again."""
    timelines: tuple[Timeline, ...]


def describe(videos: Sequence[Video], found: Discovery, names: Sequence[str] = ()) -> Procedure:
    """Number the clusters in the order of the procedure, leaving out those that no video shows."""
    shown = sorted(set(np.concatenate(list(found.labels)).tolist()) - {BACKGROUND})
    order = [int(cluster) for cluster in found.procedure or () if cluster in shown]
    index = {cluster: step for step, cluster in enumerate(dict.fromkeys(order + shown))}
    timelines = tuple(
        Timeline(video, _spans(labels, index, video.fps))
        for video, labels in zip(videos, found.labels, strict=True)
    )
    steps = []
    for step in range(len(index)):
        spent = [sum(s.seconds for s in spans) for line in timelines if (spans := line.of(step))]
        name = names[step] if step < len(names) else ""
        steps.append(Step(name or f"Step {step + 1}", len(spent), median(spent)))
    return Procedure(tuple(steps), tuple(index[cluster] for cluster in order), timelines)


def _spans(labels: Ints, index: dict[int, int], fps: float) -> tuple[Span, ...]:
    starts = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist()]
    return tuple(
        Span(index.get(int(labels[start]), BACKGROUND), round(start / fps, 3), round(end / fps, 3))
        for start, end in zip(starts, [*starts[1:], len(labels)], strict=True)
    )

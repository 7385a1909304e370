"""When one recording shows each step, from a method's answer and the user's labels."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from procbench import Floats, Segmentation, Video, io

UNCERTAIN_BELOW = 0.7
"""A span with a lower confidence is shown as uncertain."""
OTHER_JOB_BELOW = 0.2
"""A recording with a lower typicality is taken for another job."""


@dataclass(frozen=True)
class GivenLabels:
    """The user's spans for one recording."""

    spans: tuple[io.Span, ...]
    is_whole: bool
    """Whether the time between the spans shows no step. If not, it is left to the method."""


@dataclass(frozen=True)
class StepSpan:
    """One visit to a step, in seconds."""

    step: int
    """An index into the procedure's steps."""
    start: float
    end: float
    confidence: float | None = None
    """The mean over its rows. None if the method doesn't say."""
    given: bool = False
    """Whether it is one of the user's labels."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def is_uncertain(self) -> bool:
        return self.confidence is not None and self.confidence < UNCERTAIN_BELOW


@dataclass(frozen=True)
class Cycle:
    """The job done once."""

    spans: tuple[StepSpan, ...]
    """In time order."""
    presence: Mapping[int, float] | None = None
    """For each step, how sure it is that the step happened. None if the method doesn't say."""

    @property
    def start(self) -> float:
        return min((span.start for span in self.spans), default=0.0)

    @property
    def end(self) -> float:
        return max((span.end for span in self.spans), default=0.0)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def spans_of(self, step: int) -> list[StepSpan]:
        return [span for span in self.spans if span.step == step]


@dataclass(frozen=True)
class Timeline:
    """What one recording shows. Time without a span belongs to no step."""

    name: str
    seconds: float
    cycles: tuple[Cycle, ...]
    """At least one."""
    person: str | None = None
    typicality: float | None = None

    @property
    def spans(self) -> list[StepSpan]:
        return [span for cycle in self.cycles for span in cycle.spans]

    @property
    def is_other_job(self) -> bool:
        return self.typicality is not None and self.typicality < OTHER_JOB_BELOW

    def spans_of(self, step: int) -> list[StepSpan]:
        return [span for span in self.spans if span.step == step]


def is_background(name: str) -> bool:
    return name.casefold() in {background.casefold() for background in io.DEFAULT_BACKGROUND}


def build_timeline(
    video: Video,
    answer: Segmentation,
    labels: GivenLabels | None,
    step_of_cluster: Mapping[int, int],
    step_of_name: Mapping[str, int],
) -> Timeline:
    """The user's spans stand as given, and the method's fill the time that they leave open."""
    spans = _method_spans(answer, video.fps, step_of_cluster)
    presence = _presence(answer, step_of_cluster)
    typicality = answer.typicality
    if labels is not None:
        spans = _with_labels(spans, labels, step_of_name, shortest=1 / video.fps)
        typicality = None  # Whoever labelled it took it for this job.
        if labels.is_whole:
            presence = [None] * len(presence)

    cycle_starts = [row / video.fps for row in answer.cycle_starts]
    spans_by_cycle: list[list[StepSpan]] = [[] for _ in cycle_starts]
    for span in spans:
        spans_by_cycle[bisect_right(cycle_starts, span.middle) - 1].append(span)
    cycles = [
        Cycle(tuple(cycle_spans), cycle_presence)
        for cycle_spans, cycle_presence in zip(spans_by_cycle, presence, strict=True)
    ]
    return Timeline(
        video.name,
        seconds=round(video.rows / video.fps, 3),
        cycles=tuple([cycle for cycle in cycles if cycle.spans] or cycles[:1]),
        person=video.group,
        typicality=typicality,
    )


def _method_spans(
    answer: Segmentation, fps: float, step_of_cluster: Mapping[int, int]
) -> list[StepSpan]:
    changes = np.flatnonzero(np.diff(answer.labels)) + 1
    bounds = sorted({0, *changes.tolist(), *map(int, answer.cycle_starts), len(answer.labels)})
    spans = []
    for first, stop in pairwise(bounds):
        step = step_of_cluster.get(int(answer.labels[first]))
        if step is not None:
            confidence = _mean_confidence(answer.confidence[first:stop])
            spans.append(StepSpan(step, round(first / fps, 3), round(stop / fps, 3), confidence))
    return spans


def _mean_confidence(confidence: Floats) -> float | None:
    mean = float(confidence.mean())
    return None if np.isnan(mean) else round(mean, 3)


def _presence(
    answer: Segmentation, step_of_cluster: Mapping[int, int]
) -> list[dict[int, float] | None]:
    if answer.presence is None:
        return [None] * len(answer.cycle_starts)
    return [
        {step: float(of_clusters[cluster]) for cluster, step in step_of_cluster.items()}
        for of_clusters in answer.presence
    ]


def _with_labels(
    found: Sequence[StepSpan], labels: GivenLabels, step_of_name: Mapping[str, int], shortest: float
) -> list[StepSpan]:
    spans = [
        StepSpan(step_of_name[span.name], span.start, span.end, confidence=1.0, given=True)
        for span in labels.spans
        if not is_background(span.name)
    ]
    if not labels.is_whole:
        for span in found:
            # Labels needn't end on a row, which would leave slivers beside them.
            parts = _uncovered_parts(span, labels.spans)
            spans += [part for part in parts if round(part.seconds, 2) >= round(shortest, 2)]
    return sorted(spans, key=lambda span: (span.start, span.end))


def _uncovered_parts(span: StepSpan, covers: Sequence[io.Span]) -> list[StepSpan]:
    parts = []
    start = span.start
    for cover in sorted(covers, key=lambda cover: cover.start):
        end = min(cover.start, span.end)
        if start < end:
            parts.append(replace(span, start=start, end=end))
        start = max(start, cover.end)
    if start < span.end:
        parts.append(replace(span, start=start))
    return parts

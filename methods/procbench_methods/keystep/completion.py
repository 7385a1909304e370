"""Keystep completion: facility location in time and appearance, weighted by the seen steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from procbench import Completion, CompletionMethod, CompletionTask, Floats, Ints
from procbench_methods.keystep.embedding import Embedding
from procbench_methods.keystep.pooling import PooledVideo
from procbench_methods.keystep.vectors import smooth
from procbench_methods.shared.arrays import subsample

_TEMPERATURE = 0.5  # Affinity falls by e over this much cosine, as over a step's mean length.
_EXAMPLE_TEMPERATURE = 0.2
_MAX_EXAMPLES = 256
_MIN_DENSITY_RATIO = 0.1  # A step may be among no examples.


class KeystepCompletion(CompletionMethod, Embedding):
    """Facility location on an affinity of time and appearance, weighted by training summaries."""

    time: bool = Field(True, description="Segments near in time tend to be one step")
    examples: bool = Field(True, description="Favour what resembles training videos' seen steps")

    def complete(self, task: CompletionTask) -> list[Completion]:
        summaries = (*task.train, *task.test)
        videos = []
        for summary in summaries:
            steps = max(len(summary.seen) + summary.budget, 1)
            videos.append(PooledVideo.evenly(summary.video, steps, unpooled=summary.seen))
        # With no training videos, the embedding is fitted to the test videos.
        training_count = len(task.train) if task.train else len(task.test)
        embeddings = self._embed(videos, training_count, task.rng("keystep"))

        embedded = []
        for summary, video, points in zip(summaries, videos, embeddings, strict=True):
            seen = np.searchsorted(video.bounds, summary.seen)
            embedded.append(_Summary(video, smooth(points, video.steps), seen, summary.budget))
        train = embedded[: len(task.train)]
        test = embedded[len(task.train) :]
        examples = _Examples.collect(train) if self.examples else None
        return [self._complete(summary, examples) for summary in test]

    def _complete(self, summary: "_Summary", examples: "_Examples | None") -> Completion:
        video, points = summary.video, summary.points
        log_affinities = (points @ points.T - 1) / _TEMPERATURE
        if self.time:
            times = np.linspace(0, video.steps, len(points), endpoint=False, dtype=np.float32)
            log_affinities -= np.abs(times[:, None] - times)
        benefits = np.exp(log_affinities)
        if examples is not None:
            benefits *= np.sqrt(examples.density_ratios(points) + _MIN_DENSITY_RATIO)
        chosen = np.array(select_facilities(benefits, summary.seen.tolist(), summary.budget))

        nearest = log_affinities[chosen].argmax(axis=0)
        nearest[chosen] = np.arange(len(chosen))
        # A piece is represented by its middle segment.
        middles = (video.bounds[chosen] + video.bounds[chosen + 1] - 1) // 2
        return Completion(representatives=middles, assignment=video.expand(middles[nearest]))


@dataclass(frozen=True, eq=False)
class _Summary:
    """A partial summary in pieces. Each seen segment is a piece of its own."""

    video: PooledVideo
    points: Floats
    """Each piece's unit vector."""
    seen: Ints
    budget: int


@dataclass(frozen=True, eq=False)
class _Examples:
    """The training videos' seen segments: the only pieces known not to be background."""

    points: Floats
    densities: Floats
    """Each one's mean affinity to all training pieces."""

    @classmethod
    def collect(cls, train: Sequence[_Summary]) -> Self | None:
        seen = [point for summary in train for point in summary.points[summary.seen]]
        if not seen:
            return None
        points = subsample(np.array(seen), _MAX_EXAMPLES).copy()
        by_video = [_affinities(summary.points, points).mean(axis=0) for summary in train]
        return cls(points, np.mean(by_video, axis=0))

    def density_ratios(self, points: Floats) -> Floats:
        """How much commoner each point's appearance is among seen segments than among all."""
        ratios: Floats = (_affinities(points, self.points) / self.densities).mean(axis=1)
        return ratios


def _affinities(first: Floats, second: Floats) -> Floats:
    affinities: Floats = np.exp(first @ second.T / _EXAMPLE_TEMPERATURE)
    return affinities


def select_facilities(benefits: Floats, seen: Sequence[int], budget: int) -> list[int]:
    """Greedy facility location: the seen rows, then `budget` others.

    Each column counts the highest benefit among the chosen rows, and their sum is maximised.
    """
    chosen = list(seen)
    for _ in range(min(budget, len(benefits) - len(seen))):
        best_so_far = benefits[chosen].max(axis=0, initial=0)
        totals = np.maximum(benefits, best_so_far).sum(axis=1)
        totals[chosen] = -np.inf
        chosen.append(int(totals.argmax()))
    return chosen

"""Completion without learning."""

from typing import Literal

import numpy as np
from pydantic import Field

from procbench import Completion, CompletionMethod, CompletionTask, PartialSummary
from procbench_methods.completion.selection.assignment import assign_nearest, assign_randomly


class UniformRandom(CompletionMethod):
    """Fills the budget at random, and assigns by distance in the input features."""

    def complete(self, task: CompletionTask) -> list[Completion]:
        return [
            assign_nearest(summary.video.segment_features(), _drawn(summary, task))
            for summary in task.test
        ]


class UniformSpaced(CompletionMethod):
    """Reads no features. By default, spreads the budget evenly and assigns by distance in time."""

    picks: Literal["spaced", "random"] = Field(
        "spaced", description="Spread the representatives evenly, or draw them at random"
    )
    assign: Literal["time", "random"] = Field(
        "time", description="Give a segment the representative nearest in time, or any one"
    )

    def complete(self, task: CompletionTask) -> list[Completion]:
        return [self._complete(summary, task) for summary in task.test]

    def _complete(self, summary: PartialSummary, task: CompletionTask) -> Completion:
        video = summary.video
        chosen = _drawn(summary, task) if self.picks == "random" else _spaced(summary)
        if self.assign == "random":
            return assign_randomly(video.segments, chosen, task.rng(f"assignment of {video.name}"))
        times = np.arange(video.segments, dtype=float)
        return assign_nearest(times[:, None], chosen)


def _drawn(summary: PartialSummary, task: CompletionTask) -> list[int]:
    """The seen segments, and the budget drawn at random from the others."""
    free = np.setdiff1d(np.arange(summary.video.segments), summary.seen)
    rng = task.rng(f"representatives of {summary.video.name}")
    drawn = rng.permutation(free)[: summary.budget]
    return [*summary.seen, *drawn]


def _spaced(summary: PartialSummary) -> list[int]:
    """The middles of equal blocks, one for each step; a seen segment replaces the nearest."""
    segments = summary.video.segments
    count = min(len(summary.seen) + summary.budget, segments)
    middles = [(2 * block + 1) * segments // (2 * count) for block in range(count)]
    for seen in summary.seen:
        distances = [abs(middle - seen) for middle in middles]
        del middles[np.argmin(distances)]
    return [*summary.seen, *middles]


class FeaturesFL(CompletionMethod):
    """Greedy facility location on each segment's mean input feature."""

    def complete(self, task: CompletionTask) -> list[Completion]:
        # Imported here because uniform-spaced, which joins every run, shouldn't wait for numba.
        from procbench_methods.completion.selection.costs import FacilityLocation
        from procbench_methods.completion.selection.greedy import select

        completions = []
        for summary in task.test:
            points = summary.video.segment_features()
            chosen = select(FacilityLocation(points), summary.seen, summary.budget)
            completions.append(assign_nearest(points, chosen))
        return completions

"""Completion without learning."""

import numpy as np

from procbench import Completion, CompletionMethod, CompletionTask, PartialSummary
from procbench_methods.completion.selection.assignment import assign_nearest


class UniformRandom(CompletionMethod):
    """Fills the budget at random, and assigns by distance in the input features."""

    def complete(self, task: CompletionTask) -> list[Completion]:
        completions = []
        for summary in task.test:
            video = summary.video
            free = np.setdiff1d(np.arange(video.segments), summary.seen)
            rng = task.rng(f"representatives of {video.name}")
            drawn = rng.permutation(free)[: summary.budget]
            completions.append(assign_nearest(video.segment_features(), [*summary.seen, *drawn]))
        return completions


class UniformSpaced(CompletionMethod):
    """Spreads the budget evenly in time, and assigns to the nearest in time."""

    def complete(self, task: CompletionTask) -> list[Completion]:
        completions = []
        for summary in task.test:
            times = np.arange(summary.video.segments, dtype=float)
            completions.append(assign_nearest(times[:, None], _spaced(summary)))
        return completions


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

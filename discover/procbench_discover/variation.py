"""How the job is usually done, and how it varies: optional steps, and steps in any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby
from typing import Self

import numpy as np

from procbench import Floats, Ints
from procbench_discover.timeline import Cycle

USUAL_SHARE = 0.75
"""What more than this share of the cycles do is usual."""
_MIN_CYCLES = 2
"""What a single cycle does is an exception, and not a way to do the job."""


@dataclass(frozen=True)
class CycleTable:
    """Facts about cycles, each as cycles x steps."""

    seconds: Floats
    """The time spent on the step."""
    turns: Ints
    """How often it is taken up. A pause with no other step in it doesn't end a turn."""
    position: Floats
    """The middle of its longest visit, in seconds. NaN where it isn't done."""

    @classmethod
    def of(cls, cycles: Sequence[Cycle], steps: int) -> Self:
        seconds = np.zeros((len(cycles), steps))
        turns = np.zeros((len(cycles), steps), dtype=int)
        position = np.full((len(cycles), steps), np.nan)
        for row, cycle in enumerate(cycles):
            for step, _ in groupby(span.step for span in cycle.spans):
                turns[row, step] += 1
            for span in sorted(cycle.spans, key=lambda span: span.seconds):
                seconds[row, span.step] += span.seconds
                position[row, span.step] = span.middle
        return cls(seconds, turns, position)

    def __len__(self) -> int:
        return len(self.seconds)

    def without(self, row: int) -> Self:
        others = np.arange(len(self)) != row
        return type(self)(self.seconds[others], self.turns[others], self.position[others])

    @cached_property
    def done(self) -> Ints:
        """For each step, how many cycles have it."""
        return np.asarray(np.count_nonzero(self.turns, axis=0))

    @cached_property
    def before(self) -> Ints:
        """Steps x steps: in how many cycles the first comes before the second."""
        return np.asarray((self.position[:, :, None] < self.position[:, None, :]).sum(axis=0))

    def is_optional(self, step: int) -> bool:
        return _is_common(len(self) - self.done[step], len(self))

    def is_any_order(self, first: int, second: int) -> bool:
        counts = (self.before[first, second], self.before[second, first])
        return _is_common(min(counts), sum(counts))


@dataclass(frozen=True)
class Variation:
    optional: tuple[int, ...]
    any_order: tuple[tuple[int, int], ...]
    """The pairs of steps that are commonly done both ways round."""
    stages: tuple[tuple[int, ...], ...]
    """All steps in order, with neighbours that are done in any order in one group."""

    def any_order_with(self, step: int) -> list[int]:
        pairs = [pair for pair in self.any_order if step in pair]
        return sorted(other for pair in pairs for other in pair if other != step)


def find_variation(table: CycleTable) -> Variation:
    steps = range(table.seconds.shape[1])
    stages: list[list[int]] = []
    for step in steps:
        if stages and all(table.is_any_order(other, step) for other in stages[-1]):
            stages[-1].append(step)
        else:
            stages.append([step])
    return Variation(
        optional=tuple(step for step in steps if table.is_optional(step)),
        any_order=tuple(pair for pair in combinations(steps, 2) if table.is_any_order(*pair)),
        stages=tuple(tuple(stage) for stage in stages),
    )


def is_usual(count: int, total: int) -> bool:
    return bool(count > USUAL_SHARE * total)


def _is_common(count: int, total: int) -> bool:
    """Whether so many cycles do something that its opposite isn't usual."""
    return bool(count >= _MIN_CYCLES) and not is_usual(total - count, total)

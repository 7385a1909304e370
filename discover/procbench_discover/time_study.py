"""How long steps and cycles take. Recordings of another job don't count in any median."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median
from typing import Self

from procbench_discover.procedure import Procedure
from procbench_discover.timeline import Cycle


@dataclass(frozen=True)
class Durations:
    """Some lengths of time, in seconds."""

    count: int
    median: float
    shortest: float
    longest: float

    @classmethod
    def of(cls, seconds: Iterable[float]) -> Self | None:
        values = [round(value, 3) for value in seconds]
        if not values:
            return None
        return cls(len(values), round(median(values), 3), min(values), max(values))


@dataclass(frozen=True)
class StepTimes:
    """None stands for a step that no recording shows."""

    visits: Durations | None
    in_a_cycle: Durations | None
    """All visits of a cycle together, over the cycles that have the step."""
    in_a_video: Durations | None


@dataclass(frozen=True)
class TimeStudy:
    steps: tuple[StepTimes, ...]
    cycles: Durations | None
    """From the start of a cycle's first step to the end of its last."""


def study_times(procedure: Procedure) -> TimeStudy:
    timelines = [timeline for timeline in procedure.timelines if not timeline.is_other_job]
    cycles = procedure.cycles
    steps = []
    for step in range(len(procedure.steps)):
        by_cycle = [cycle.spans_of(step) for cycle in cycles]
        by_video = [timeline.spans_of(step) for timeline in timelines]
        times = StepTimes(
            visits=Durations.of(span.seconds for spans in by_cycle for span in spans),
            in_a_cycle=Durations.of(sum(s.seconds for s in spans) for spans in by_cycle if spans),
            in_a_video=Durations.of(sum(s.seconds for s in spans) for spans in by_video if spans),
        )
        steps.append(times)
    return TimeStudy(tuple(steps), Durations.of(cycle.seconds for cycle in cycles if cycle.spans))


def study_people(procedure: Procedure) -> dict[str, TimeStudy]:
    """The time study of each person's recordings."""
    people = {timeline.person for timeline in procedure.timelines}
    studies = {}
    for person in sorted(person for person in people if person is not None):
        timelines = tuple(line for line in procedure.timelines if line.person == person)
        studies[person] = study_times(replace(procedure, timelines=timelines))
    return studies


def seconds_by_step(cycle: Cycle, steps: int) -> list[float | None]:
    """The time that a cycle spends on each step, or None where it lacks the step."""
    by_step = [cycle.spans_of(step) for step in range(steps)]
    return [round(sum(span.seconds for span in spans), 3) if spans else None for spans in by_step]

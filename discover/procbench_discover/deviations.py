"""Where a cycle departs from how the job is usually done.

A deviation's confidence is how sure the method is of what it saw, times how regularly the other
cycles do otherwise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import Literal

import numpy as np

from procbench_discover.clock import format_duration
from procbench_discover.procedure import Procedure
from procbench_discover.timeline import Cycle, StepSpan
from procbench_discover.variation import CycleTable, is_usual

Kind = Literal["skipped", "repeated", "out_of_order", "long", "short"]
KIND_WORDS = {
    "skipped": "skipped",
    "repeated": "repeated",
    "out_of_order": "out of order",
    "long": "unusually long",
    "short": "cut short or skipped",
}

_MIN_CYCLES_FOR_TIMES = 3
_UNUSUAL_DEVIATIONS = 2.5
"""A time is unusual from this many standard deviations off the median, on a log scale."""
_MIN_LOG_DEVIATION = 0.2
"""A few cycles may agree closely by chance. With this, a long step takes 1.65 times the median."""
_MIN_DIFFERENCE_SECONDS = 2.0
_SHORT_SHARE = 1 / 3
"""Of the median. A method often gives a skipped step a little of its neighbours' time."""
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Deviation:
    kind: Kind
    step: int
    seconds: float
    """Where to start watching."""
    confidence: float
    detail: str
    """The evidence, in words."""
    others: tuple[int, ...] = ()
    """For a step out of order, the steps that it changed places with."""
    cycle: int = 0


def find_deviations(
    procedure: Procedure, reference: Procedure | None
) -> dict[str, list[Deviation]]:
    """Each recording's deviations from the reference's cycles, or else from the other cycles."""
    table = CycleTable.of((reference or procedure).cycles, len(procedure.steps))
    found: dict[str, list[Deviation]] = {timeline.name: [] for timeline in procedure.timelines}
    row = 0
    for timeline in procedure.timelines:
        if timeline.is_other_job:
            continue
        for number, cycle in enumerate(timeline.cycles):
            usual = table.without(row) if reference is None else table
            row += 1
            deviations = check_cycle(cycle, usual, table)
            found[timeline.name] += [replace(each, cycle=number) for each in deviations]
    return found


def check_cycle(cycle: Cycle, usual: CycleTable, every: CycleTable) -> list[Deviation]:
    """`usual` is `every` cycle of the procedure but this one, which also counts as variation."""
    own = CycleTable.of([cycle], usual.seconds.shape[1])
    deviations = [
        *_skipped(cycle, own, usual, every),
        *_repeated(cycle, own, usual),
        *_out_of_order(cycle, own, usual, every),
    ]
    # Found steps don't end just where true ones do, so a skip also shortens the steps beside it.
    skipped = [deviation.step for deviation in deviations if deviation.kind == "skipped"]
    for deviation in _unusual_times(cycle, own, usual):
        is_beside_skip = deviation.step - 1 in skipped or deviation.step + 1 in skipped
        if deviation.kind == "long" or not is_beside_skip:
            deviations.append(deviation)
    return sorted(deviations, key=lambda deviation: deviation.seconds)


def _skipped(
    cycle: Cycle, own: CycleTable, usual: CycleTable, every: CycleTable
) -> Iterator[Deviation]:
    for step in np.flatnonzero(own.done == 0).tolist():
        done = int(usual.done[step])
        if every.is_optional(step) or 2 * done <= len(usual):
            continue
        if cycle.presence is not None and step in cycle.presence:
            sure = 1 - cycle.presence[step]
        else:
            sure = _confidence(cycle.spans)
        # It was due after the closest step before it.
        earlier = [span for span in cycle.spans if span.step < step]
        due = max(earlier, key=lambda span: span.step).end if earlier else cycle.start
        confidence = sure * _regularity(done, len(usual))
        yield Deviation("skipped", step, due, confidence, f"done in {_of(done, len(usual))}")


def _repeated(cycle: Cycle, own: CycleTable, usual: CycleTable) -> Iterator[Deviation]:
    for step in np.flatnonzero(own.turns[0] > 1).tolist():
        turns = int(own.turns[0, step])
        done = int(usual.done[step])
        others = usual.turns[:, step]
        fewer = int(np.count_nonzero((others > 0) & (others < turns)))
        if is_usual(fewer, done):
            spans = cycle.spans_of(step)
            sure = min(_confidence([span]) for span in spans)
            detail = f"{turns} times, and less often in {_of(fewer, done)}"
            confidence = sure * _regularity(fewer, done)
            yield Deviation("repeated", step, spans[-1].start, confidence, detail)


def _out_of_order(
    cycle: Cycle, own: CycleTable, usual: CycleTable, every: CycleTable
) -> Iterator[Deviation]:
    """A step that was moved reverses many pairs, and is reported once for them all."""
    reversed_pairs = []
    for early, late in np.argwhere(own.before).tolist():
        if every.is_any_order(early, late):
            continue
        agreeing = int(usual.before[late, early])
        if is_usual(agreeing, agreeing + int(usual.before[early, late])):
            reversed_pairs.append((early, late))

    while reversed_pairs:
        involved = [step for pair in reversed_pairs for step in pair]
        step = max(involved, key=involved.count)
        pairs = [pair for pair in reversed_pairs if step in pair]
        reversed_pairs = [pair for pair in reversed_pairs if step not in pair]

        too_early = sorted(late for early, late in pairs if early == step)
        too_late = sorted(early for early, late in pairs if late == step)
        places = []
        if too_early:
            places.append(f"before {_numbers(too_early)}")
        if too_late:
            places.append(f"after {_numbers(too_late)}")
        regularity = max(
            _regularity(usual.before[b, a], usual.before[b, a] + usual.before[a, b])
            for a, b in pairs
        )
        longest = max(cycle.spans_of(step), key=lambda span: span.seconds)
        confidence = _confidence([longest]) * regularity
        others = (*too_early, *too_late)
        detail = f"came {' and '.join(places)}"
        yield Deviation("out_of_order", step, longest.start, confidence, detail, others)


def _unusual_times(cycle: Cycle, own: CycleTable, usual: CycleTable) -> Iterator[Deviation]:
    for step in np.flatnonzero(own.seconds[0]).tolist():
        times = usual.seconds[:, step]
        times = times[times > 0]
        if len(times) < _MIN_CYCLES_FOR_TIMES:
            continue
        seconds = float(own.seconds[0, step])
        median = float(np.median(times))
        spread = _MAD_TO_DEVIATION * float(np.median(np.abs(np.log(times / median))))
        score = float(np.log(seconds / median)) / max(spread, _MIN_LOG_DEVIATION)
        if abs(score) < _UNUSUAL_DEVIATIONS or abs(seconds - median) < _MIN_DIFFERENCE_SECONDS:
            continue
        spans = cycle.spans_of(step)
        detail = f"{format_duration(seconds)} in all, against {format_duration(median)} a cycle"
        if seconds > median:
            regularity = _regularity(int(np.count_nonzero(times < seconds)), len(times))
            yield Deviation("long", step, spans[0].start, _confidence(spans) * regularity, detail)
        elif seconds < _SHORT_SHARE * median:
            regularity = _regularity(int(np.count_nonzero(times > seconds)), len(times))
            yield Deviation("short", step, spans[0].start, _confidence(spans) * regularity, detail)


def _confidence(spans: Sequence[StepSpan]) -> float:
    """A method that states no confidence is taken at its word."""
    stated = [span.confidence for span in spans if span.confidence is not None]
    return mean(stated) if stated else 1.0


def _regularity(count: int, total: int) -> float:
    """The chance that the next cycle does as `count` of `total` did, by Laplace's rule."""
    return float((count + 1) / (total + 2))


def _of(count: int, total: int) -> str:
    return f"{count} of {total} other {'cycle' if total == 1 else 'cycles'}"


def _numbers(steps: Sequence[int]) -> str:
    noun = "step" if len(steps) == 1 else "steps"
    return f"{noun} {', '.join(str(step + 1) for step in steps)}"

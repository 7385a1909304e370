"""Gives steps their names, and keeps each name with its step from one run to the next."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from procbench import InputError, io
from procbench_discover.procedure import Procedure, Step, label_names
from procbench_discover.timeline import GivenLabels, StepSpan, Timeline, is_background

_PLACEHOLDER = re.compile(r"Step \d+(\.\d+)?")
_MIN_OVERLAP = 0.15
"""Two runs' steps are the same step only above this intersection over union."""
_SAME_LENGTH_SECONDS = 2.0


def is_placeholder(name: str) -> bool:
    """Whether a name only numbers its step."""
    return _PLACEHOLDER.fullmatch(name) is not None


def name_steps(procedure: Procedure, names: Sequence[str]) -> Procedure:
    """A step takes its name from `names`, or else keeps its own, or else takes its number."""
    steps = list(procedure.steps)
    for index, name in enumerate(names[: len(steps)]):
        if name:
            steps[index] = _renamed(steps[index], name)

    taken = {name for step in steps for name in (step.name, *step.former_names)}
    for index, step in enumerate(steps):
        if not step.name:
            steps[index] = replace(step, name=_free_placeholder(index + 1, taken))
    for name, count in Counter(step.name for step in steps).items():
        if count > 1:
            raise InputError(f"--names would give {count} steps the name {name!r}.")
    return replace(procedure, steps=tuple(steps))


def lost_names(procedure: Procedure, earlier: Procedure | None) -> list[str]:
    """The user's names of the earlier run that no step has or had."""
    if earlier is None:
        return []
    kept = {name for step in procedure.steps for name in (step.name, *step.former_names)}
    names = [step.name for step in earlier.steps if not is_placeholder(step.name)]
    return [name for name in names if name not in kept]


def relabelled_steps(procedure: Procedure, earlier: Procedure | None) -> list[tuple[str, str]]:
    """The user's names of the earlier run whose steps the labels call otherwise, and how."""
    if earlier is None:
        return []
    matches = _match_steps(procedure, earlier)
    pairs = [(earlier.steps[old].name, procedure.steps[new].name) for new, old in matches]
    return [(old, new) for old, new in pairs if new and new != old and not is_placeholder(old)]


def unlabelled_steps(earlier: Procedure | None, labels: Mapping[str, GivenLabels]) -> list[str]:
    """The earlier run's steps that the user's corrections neither name nor give a new name.

    A corrected recording may have skipped them, so they are still steps of the job.
    """
    if earlier is None:
        return []
    named = set(label_names(labels))
    earlier_names = {step.name for step in earlier.steps}
    if named.isdisjoint(earlier_names):
        return []  # These labels start afresh, and are no correction.

    seconds = np.zeros(len(earlier.steps))
    renamed_seconds = np.zeros(len(earlier.steps))
    for timeline in earlier.timelines:
        if timeline.name not in labels:
            continue
        for span in timeline.spans:
            seconds[span.step] += span.seconds
            for given in labels[timeline.name].spans:
                if given.name not in earlier_names and not is_background(given.name):
                    renamed_seconds[span.step] += shared_seconds(span, given)
    is_renamed = renamed_seconds > seconds / 2
    return [
        step.name
        for index, step in enumerate(earlier.steps)
        if step.name not in named and not is_renamed[index]
    ]


def with_former_names(procedure: Procedure, written_names: Sequence[str]) -> Procedure:
    """Take a name that differs from the one that was written for the user's new one."""
    if len(written_names) != len(procedure.steps):
        return procedure
    for name, count in Counter(step.name for step in procedure.steps).items():
        if name and count > 1:
            raise InputError(f"procedure.json gives {count} steps the name {name!r}. Change one.")
    steps = [
        _renamed(replace(step, name=written), step.name)
        for step, written in zip(procedure.steps, written_names, strict=True)
    ]
    return replace(procedure, steps=tuple(steps))


def with_earlier_names(procedure: Procedure, earlier: Procedure | None) -> Procedure:
    """Name the steps that the labels don't as the earlier run did."""
    if earlier is None:
        return procedure
    steps = list(procedure.steps)
    earlier_by_name = {step.name: step for step in earlier.steps}
    for index, step in enumerate(steps):
        if step.name in earlier_by_name:
            steps[index] = replace(step, former_names=earlier_by_name[step.name].former_names)

    labelled = {step.name for step in steps}
    for index, earlier_index in _match_steps(procedure, earlier):
        before = earlier.steps[earlier_index]
        if steps[index].name or before.name in labelled:
            continue
        # A number is passed on only while it is still right.
        if not is_placeholder(before.name) or index == earlier_index:
            steps[index] = replace(before, cluster=steps[index].cluster, suggested_name=None)
    return replace(procedure, steps=tuple(steps))


def _match_steps(procedure: Procedure, earlier: Procedure) -> list[tuple[int, int]]:
    """Pairs of a step and an earlier one that take much the same time of the same recordings."""
    shared = np.zeros((len(procedure.steps), len(earlier.steps)))
    seconds = np.zeros(len(procedure.steps))
    earlier_seconds = np.zeros(len(earlier.steps))
    for timeline, earlier_timeline in _same_recordings(procedure, earlier):
        for span in timeline.spans:
            seconds[span.step] += span.seconds
        for span in earlier_timeline.spans:
            earlier_seconds[span.step] += span.seconds
        for new, old in itertools.product(timeline.spans, earlier_timeline.spans):
            shared[new.step, old.step] += shared_seconds(new, old)
    union = seconds[:, None] + earlier_seconds - shared
    overlap = np.divide(shared, union, out=np.zeros_like(shared), where=union > 0)
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return [(int(new), int(old)) for new, old in pairs if overlap[new, old] > _MIN_OVERLAP]


def shared_seconds(first: StepSpan | io.Span, second: StepSpan | io.Span) -> float:
    return max(0, min(first.end, second.end) - max(first.start, second.start))


def _same_recordings(procedure: Procedure, earlier: Procedure) -> list[tuple[Timeline, Timeline]]:
    """Cameras number their files alike, so the length must agree as well as the name."""
    earlier_by_name = {timeline.name: timeline for timeline in earlier.timelines}
    pairs = []
    for timeline in procedure.timelines:
        before = earlier_by_name.get(timeline.name)
        if before is not None and abs(before.seconds - timeline.seconds) <= _SAME_LENGTH_SECONDS:
            pairs.append((timeline, before))
    return pairs


def _renamed(step: Step, name: str) -> Step:
    former = dict.fromkeys([*step.former_names, step.name])
    return replace(step, name=name, former_names=tuple(n for n in former if n and n != name))


def _free_placeholder(number: int, taken: set[str]) -> str:
    """A label file may call another step by this number."""
    name = f"Step {number}"
    for suffix in itertools.count(2):
        if name not in taken:
            break
        name = f"Step {number}.{suffix}"
    return name

"""procedure.json: the procedure, and how it was found. Steps and cycles are numbered from 1."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from procbench import InputError, io
from procbench_discover.deviations import Deviation
from procbench_discover.procedure import Procedure, Step
from procbench_discover.result import Result, Run
from procbench_discover.time_study import Durations, TimeStudy
from procbench_discover.timeline import Cycle, StepSpan, Timeline

DOCUMENT_FILE = "procedure.json"
FORMAT_VERSION = 1

Entry = dict[str, Any]


def make_document(result: Result) -> Entry:
    procedure = result.procedure
    videos = []
    for timeline in procedure.timelines:
        deviations = [_deviation_entry(each) for each in result.deviations[timeline.name]]
        videos.append({**_video_entry(timeline), "deviations": deviations})
    document = {
        "format_version": FORMAT_VERSION,
        **result.run.model_dump(),
        "steps": [_step_entry(result, index) for index in range(len(procedure.steps))],
        "order": _numbers(procedure.order),
        "stages": [_numbers(stage) for stage in result.variation.stages],
        "cycle_seconds": _durations_entry(result.times.cycles),
        "people": [_person_entry(name, study) for name, study in result.people.items()],
        "videos": videos,
    }
    if result.reference is not None:
        document["reference_videos"] = [_video_entry(line) for line in result.reference.timelines]
    return document


def read_document(folder: Path) -> Result | None:
    """What a run wrote to a folder, or None if it has no procedure.json."""
    path = folder / DOCUMENT_FILE
    if not path.is_file():
        return None
    try:
        document = json.loads(io.read_text(path))
        if document["format_version"] != FORMAT_VERSION:
            raise InputError(f"{path} is from a newer procbench. Upgrade, or use another folder.")
        steps = tuple(_read_step(entry) for entry in document["steps"])
        order = tuple(_index(number, len(steps)) for number in document["order"])
        procedure = Procedure(steps, order, _read_timelines(document["videos"], len(steps)))
        reference = None
        if "reference_videos" in document:
            timelines = _read_timelines(document["reference_videos"], len(steps))
            reference = Procedure(steps, order, timelines)
        return Result(Run.model_validate(document), procedure, reference)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        if isinstance(error, InputError):
            raise
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise InputError(
            f"{path} is damaged ({cause}). Repair it, or move it away and run discover again."
        ) from error


def _step_entry(result: Result, index: int) -> Entry:
    step = result.procedure.steps[index]
    times = result.times.steps[index]
    return {
        "step": index + 1,
        "name": step.name,
        "videos": times.in_a_video.count if times.in_a_video else 0,
        "seconds": times.in_a_video.median if times.in_a_video else 0,
        "visit_seconds": _durations_entry(times.visits),
        "seconds_in_a_cycle": _durations_entry(times.in_a_cycle),
        "optional": index in result.variation.optional,
        "any_order_with": _numbers(result.variation.any_order_with(index)),
        "suggested_name": step.suggested_name,
        "former_names": list(step.former_names),
        "cluster": step.cluster,
    }


def _video_entry(timeline: Timeline) -> Entry:
    spans = []
    cycles = []
    for number, cycle in enumerate(timeline.cycles, start=1):
        cycles.append({"cycle": number, "start": cycle.start, "end": cycle.end})
        spans += [{**asdict(span), "step": span.step + 1, "cycle": number} for span in cycle.spans]
    return {
        "name": timeline.name,
        "seconds": timeline.seconds,
        "person": timeline.person,
        "typicality": timeline.typicality,
        "other_job": timeline.is_other_job,
        "cycles": cycles,
        "spans": spans,
    }


def _deviation_entry(deviation: Deviation) -> Entry:
    return {
        "kind": deviation.kind,
        "step": deviation.step + 1,
        "cycle": deviation.cycle + 1,
        "at": deviation.seconds,
        "confidence": round(deviation.confidence, 3),
        "other_steps": _numbers(deviation.others),
        "detail": deviation.detail,
    }


def _person_entry(name: str, study: TimeStudy) -> Entry:
    steps = [
        {"step": number, "seconds_in_a_cycle": _durations_entry(times.in_a_cycle)}
        for number, times in enumerate(study.steps, start=1)
    ]
    return {"name": name, "cycle_seconds": _durations_entry(study.cycles), "steps": steps}


def _durations_entry(durations: Durations | None) -> Entry | None:
    return None if durations is None else asdict(durations)


def _numbers(indexes: Sequence[int]) -> list[int]:
    return [index + 1 for index in indexes]


def _index(number: int, steps: int) -> int:
    if number not in range(1, steps + 1):
        raise ValueError(f"there is no step {number}")
    return int(number) - 1


def _read_step(entry: Entry) -> Step:
    return Step(
        " ".join(entry["name"].split()),
        cluster=entry.get("cluster"),
        former_names=tuple(entry.get("former_names", ())),
        suggested_name=entry.get("suggested_name"),
    )


def _read_timelines(entries: Sequence[Entry], steps: int) -> tuple[Timeline, ...]:
    """The keys that 0.1.0 didn't write are optional."""
    timelines = []
    for entry in entries:
        spans_by_cycle = defaultdict(list)
        for span in entry["spans"]:
            times = float(span["start"]), float(span["end"])
            details = span.get("confidence"), span.get("given", False)
            step_span = StepSpan(_index(span["step"], steps), *times, *details)
            spans_by_cycle[span.get("cycle", 1)].append(step_span)
        cycles = tuple(Cycle(tuple(spans)) for spans in spans_by_cycle.values()) or (Cycle(()),)
        seconds = float(entry["seconds"])
        person, typicality = entry.get("person"), entry.get("typicality")
        timelines.append(Timeline(entry["name"], seconds, cycles, person, typicality))
    return tuple(timelines)

"""The page of a procedure: its steps with pictures, timelines, a time study and a player."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from procbench import InputError
from procbench_discover.clock import format_clock, format_duration
from procbench_discover.deviations import KIND_WORDS, Deviation
from procbench_discover.media import relative_url
from procbench_discover.procedure import Procedure
from procbench_discover.result import Result
from procbench_discover.time_study import seconds_by_step
from procbench_discover.timeline import UNCERTAIN_BELOW, Cycle, StepSpan, Timeline
from procbench_leaderboard.render.pages import render
from procbench_leaderboard.text import counted

_EXAMPLES_PER_STEP = 4
_PICTURE_SIDE = 640
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200)
_MOST_TICKS = 6


@dataclass(frozen=True)
class Example:
    """A visit to a step, to show on its card."""

    video: int
    """An index into the procedure's timelines."""
    span: StepSpan
    jpeg: str | None
    """The picture at its middle in Base64, if there is a video file."""


@dataclass(frozen=True)
class CycleRow:
    """One cycle, with the stretch of its recording that it is drawn on."""

    video: int
    timeline: Timeline
    number: int | None
    """From 1, or None for a recording's only cycle."""
    cycle: Cycle
    start: float
    end: float
    deviations: list[Deviation]


def render_page(result: Result, playable: Mapping[str, Path], out: Path) -> str:
    procedure = result.procedure
    rows = _cycle_rows(result)
    axis_seconds = max(row.end - row.start for row in rows)
    return render(
        "discover.html",
        package="procbench_discover",
        result=result,
        procedure=procedure,
        run=result.run,
        rows=rows,
        axis_seconds=axis_seconds,
        ticks=_ticks(axis_seconds),
        examples=[_examples(procedure, step, playable) for step in range(len(procedure.steps))],
        player_data=_player_data(procedure, playable, out),
        plays=bool(playable),
        kind_words=KIND_WORDS,
        uncertain_below=UNCERTAIN_BELOW,
        clock=format_clock,
        duration=_unbroken_duration,
        counted=counted,
        seconds_by_step=seconds_by_step,
    )


def _unbroken_duration(seconds: float) -> str:
    return format_duration(seconds).replace(" ", "\N{NO-BREAK SPACE}")


def _cycle_rows(result: Result) -> list[CycleRow]:
    rows = []
    for video, timeline in enumerate(result.procedure.timelines):
        cycles = timeline.cycles
        bounds = [0, *(cycle.start for cycle in cycles[1:]), timeline.seconds]
        for index, cycle in enumerate(cycles):
            number = index + 1 if len(cycles) > 1 else None
            deviations = [each for each in result.deviations[timeline.name] if each.cycle == index]
            end = max(bounds[index + 1], cycle.end)
            rows.append(CycleRow(video, timeline, number, cycle, bounds[index], end, deviations))
    return rows


def _ticks(seconds: float) -> range:
    fitting = [gap for gap in _TICK_SECONDS if seconds / gap <= _MOST_TICKS]
    return range(0, int(seconds) + 1, min(fitting, default=round(seconds)))


def _player_data(procedure: Procedure, playable: Mapping[str, Path], out: Path) -> dict[str, Any]:
    videos = []
    for timeline in procedure.timelines:
        path = playable.get(timeline.name)
        spans = [
            {"step": span.step, "start": span.start, "end": span.end, "unsure": span.is_uncertain}
            for span in timeline.spans
        ]
        url = None if path is None else relative_url(path, out)
        videos.append({"name": timeline.name, "url": url, "spans": spans})
    return {"steps": [step.name for step in procedure.steps], "videos": videos}


def _examples(procedure: Procedure, step: int, playable: Mapping[str, Path]) -> list[Example]:
    """The step's longest visit in each of a few videos."""
    videos = [
        (index, timeline)
        for index, timeline in enumerate(procedure.timelines)
        if timeline.spans_of(step) and not timeline.is_other_job
    ]
    # The videos with the most steps first, so that a column of pictures tends to be one video.
    videos.sort(key=lambda video: len({span.step for span in video[1].spans}), reverse=True)
    examples = []
    for index, timeline in videos[:_EXAMPLES_PER_STEP]:
        longest = max(timeline.spans_of(step), key=lambda span: span.seconds)
        examples.append(Example(index, longest, _picture(playable.get(timeline.name), longest)))
    return examples


def _picture(video: Path | None, span: StepSpan) -> str | None:
    if video is None or find_spec("av") is None:
        return None
    from procbench_datasets.video.seek import thumbnail

    try:
        return base64.b64encode(thumbnail(video, span.middle, _PICTURE_SIDE)).decode()
    except InputError:
        return None  # The features were readable, so the result stands without this picture.

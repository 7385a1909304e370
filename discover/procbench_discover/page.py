"""The page of a discovered procedure: its steps with pictures, and a timeline for each video."""

import base64
from dataclasses import dataclass

from procbench import InputError, Video
from procbench_discover.document import DiscoveryRun
from procbench_discover.procedure import Procedure
from procbench_leaderboard.render.pages import render

_EXAMPLES_PER_STEP = 5


@dataclass(frozen=True)
class StepExample:
    """A moment at which one video shows a step."""

    video: str
    seconds: float
    jpeg: str | None
    """The picture at that moment in Base64, if there is a video file."""


def render_page(procedure: Procedure, run: DiscoveryRun) -> str:
    return render(
        "discover.html",
        package="procbench_discover",
        procedure=procedure,
        run=run,
        examples=[_examples(procedure, step) for step in range(len(procedure.steps))],
        clock=format_clock,
    )


def format_clock(seconds: float) -> str:
    """Such as 0:07 or 1:02:03."""
    minutes, whole_seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}:{minutes:02}:{whole_seconds:02}"
    return f"{minutes}:{whole_seconds:02}"


def _examples(procedure: Procedure, step: int) -> list[StepExample]:
    """The middle of the step's longest span, in each of a few videos."""
    timelines = [timeline for timeline in procedure.timelines if timeline.spans_of(step)]
    # The videos with the most steps first, so that a column of pictures tends to be one video.
    timelines.sort(key=lambda timeline: timeline.distinct_steps, reverse=True)
    examples = []
    for timeline in timelines[:_EXAMPLES_PER_STEP]:
        longest = max(timeline.spans_of(step), key=lambda span: span.seconds)
        middle = (longest.start + longest.end) / 2
        examples.append(StepExample(timeline.video.name, middle, _picture(timeline.video, middle)))
    return examples


def _picture(video: Video, seconds: float) -> str | None:
    if video.thumbnail is None:
        return None
    try:
        return base64.b64encode(video.thumbnail(seconds)).decode()
    except InputError:
        return None  # The features were readable, so the result stands without this picture.

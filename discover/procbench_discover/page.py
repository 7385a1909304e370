"""The page of a discovered procedure: its steps with pictures, and a timeline for each video."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from procbench import InputError
from procbench_discover.procedure import Procedure, Timeline
from procbench_leaderboard.render.pages import render

_EXAMPLES = 5


@dataclass(frozen=True)
class Example:
    """Where one video shows a step, and its picture there if there is a video file."""

    video: str
    seconds: float
    jpeg: str | None


def draw(procedure: Procedure, settings: Mapping[str, Any]) -> str:
    # The fullest videos first, so that a column of pictures tends to follow one video.
    fullest = sorted(procedure.timelines, key=lambda line: -len({s.step for s in line.step_spans}))
    return render(
        "discover.html",
        package="procbench_discover",
        procedure=procedure,
        settings=settings,
        examples=[
            list(islice(_examples(fullest, step), _EXAMPLES))
            for step in range(len(procedure.steps))
        ],
        clock=clock,
    )


def clock(seconds: float) -> str:
    """Such as 0:07 or 1:02:03."""
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def _examples(timelines: Sequence[Timeline], step: int) -> Iterator[Example]:
    for line in timelines:
        if spans := line.of(step):
            longest = max(spans, key=lambda span: span.seconds)
            middle, jpeg = (longest.start + longest.end) / 2, None
            if line.video.thumbnail:
                with suppress(InputError):  # The features were readable, so the result stands.
                    jpeg = base64.b64encode(line.video.thumbnail(middle)).decode()
            yield Example(line.video.name, middle, jpeg)

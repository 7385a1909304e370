"""A procedure's steps for other programs: CSV tables and WebVTT chapters."""

import csv
import html
import io
from collections.abc import Iterable, Sequence

from procbench_discover.procedure import Procedure, VideoSteps
from procbench_leaderboard.render.escape import csv_cell


def video_csv(procedure: Procedure, timeline: VideoSteps) -> str:
    """One video's spans. The `folder` dataset reads this as a label file."""
    return _format_csv(("step", "start", "end"), _span_rows(procedure, timeline))


def all_videos_csv(procedure: Procedure) -> str:
    rows = []
    for timeline in procedure.timelines:
        video = csv_cell(timeline.video.name)
        rows += [(video, *row) for row in _span_rows(procedure, timeline)]
    return _format_csv(("video", "step", "start", "end"), rows)


def video_chapters(procedure: Procedure, timeline: VideoSteps) -> str:
    """One video's spans as WebVTT."""
    blocks = ["WEBVTT\n"]
    for number, span in enumerate(timeline.foreground_spans, start=1):
        # A blank line would end the cue, and WebVTT reads < and & as HTML does.
        one_line = " ".join(procedure.steps[span.step].name.split())
        title = html.escape(one_line, quote=False)
        blocks.append(f"{number}\n{_timestamp(span.start)} --> {_timestamp(span.end)}\n{title}\n")
    return "\n".join(blocks)


def _span_rows(procedure: Procedure, timeline: VideoSteps) -> list[tuple[str, float, float]]:
    return [
        (csv_cell(procedure.steps[span.step].name), span.start, span.end)
        for span in timeline.foreground_spans
    ]


def _format_csv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def _timestamp(seconds: float) -> str:
    """Such as 00:01:02.500."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{milliseconds / 1000:06.3f}"

"""A procedure's steps and times for other programs: CSV tables and WebVTT chapters."""

import csv
import html
import io
from collections.abc import Iterable, Sequence

from procbench_discover.procedure import Procedure
from procbench_discover.result import Result
from procbench_discover.time_study import Durations, seconds_by_step
from procbench_discover.timeline import Timeline
from procbench_leaderboard.render.escape import csv_cell

Cell = str | float | None

_EXCEL_ENCODING = "utf-8-sig"
"""Excel takes a CSV file for UTF-8 only if it starts with a byte order mark."""


def span_files(procedure: Procedure) -> dict[str, bytes]:
    """The files that hold the spans, by name."""
    # No byte order mark: a program that reads 0.1.0's files would take it into the first heading.
    files = {}
    all_rows: list[Sequence[Cell]] = []
    for timeline in procedure.timelines:
        rows = [(procedure.steps[span.step].name, span.start, span.end) for span in timeline.spans]
        all_rows += [(timeline.name, *row) for row in rows]
        files[f"steps/{timeline.name}.csv"] = _csv(("step", "start", "end"), rows)
        files[f"steps/{timeline.name}.vtt"] = _chapters(procedure, timeline)
    files["steps.csv"] = _csv(("video", "step", "start", "end"), all_rows)
    return files


def time_study_files(result: Result) -> dict[str, bytes]:
    return {"times.csv": _cycle_table(result.procedure), "step-times.csv": _step_table(result)}


def _cycle_table(procedure: Procedure) -> bytes:
    """A row for each cycle, with its seconds on each step."""
    header = ["video", "person", "cycle", "start", "end", "cycle seconds"]
    header += [step.name for step in procedure.steps]
    rows = []
    for timeline in procedure.timelines:
        if timeline.is_other_job:
            continue
        for number, cycle in enumerate(timeline.cycles, start=1):
            times = [cycle.start, cycle.end, round(cycle.seconds, 3)]
            by_step = seconds_by_step(cycle, len(procedure.steps))
            rows.append([timeline.name, timeline.person, number, *times, *by_step])
    return _csv(header, rows, _EXCEL_ENCODING)


def _step_table(result: Result) -> bytes:
    """A row for each step, of everyone and then of each person."""
    header = ["person", "step", "visits", "median visit", "shortest visit", "longest visit"]
    header += ["cycles", "median in a cycle", "least in a cycle", "most in a cycle"]
    rows = []
    for person, study in [(None, result.times), *result.people.items()]:
        for step, times in zip(result.procedure.steps, study.steps, strict=True):
            rows.append([person, step.name, *_cells(times.visits), *_cells(times.in_a_cycle)])
    return _csv(header, rows, _EXCEL_ENCODING)


def _cells(durations: Durations | None) -> list[Cell]:
    if durations is None:
        return [0, None, None, None]
    return [durations.count, durations.median, durations.shortest, durations.longest]


def _csv(header: Sequence[str], rows: Iterable[Sequence[Cell]], encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in [header, *rows]:
        writer.writerow([csv_cell(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue().encode(encoding, errors="replace")


def _chapters(procedure: Procedure, timeline: Timeline) -> bytes:
    blocks = ["WEBVTT\n"]
    for number, span in enumerate(timeline.spans, start=1):
        # A blank line would end the cue, and WebVTT reads < and & as HTML does.
        one_line = " ".join(procedure.steps[span.step].name.split())
        title = html.escape(one_line, quote=False)
        blocks.append(f"{number}\n{_timestamp(span.start)} --> {_timestamp(span.end)}\n{title}\n")
    return "\n".join(blocks).encode(errors="replace")


def _timestamp(seconds: float) -> str:
    """Such as 00:01:02.500."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{milliseconds / 1000:06.3f}"

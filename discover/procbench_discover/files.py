"""A procedure as JSON, CSV and WebVTT chapters."""

import csv
import html
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from procbench import atomic_write
from procbench_discover.procedure import Procedure, Timeline
from procbench_leaderboard.render.escape import csv_cell

FORMAT_VERSION = 1


def write_files(out: Path, procedure: Procedure, settings: Mapping[str, Any], page: str) -> None:
    names = [step.name for step in procedure.steps]
    files = {"index.html": page}
    everything: list[Sequence[str | float]] = []
    for line in procedure.timelines:
        rows = [(csv_cell(names[span.step]), span.start, span.end) for span in line.step_spans]
        everything += [(csv_cell(line.video.name), *row) for row in rows]
        files[f"steps/{line.video.name}.csv"] = _csv(("step", "start", "end"), rows)
        files[f"steps/{line.video.name}.vtt"] = chapters(line, names)
    files["steps.csv"] = _csv(("video", "step", "start", "end"), everything)
    files["procedure.json"] = json.dumps(_document(procedure, settings), indent=1) + "\n"

    for stale in _earlier_files(out):
        stale.unlink()
    for name, text in files.items():
        with atomic_write(out / name) as file:
            file.write(text.encode(errors="replace"))


def chapters(line: Timeline, names: Sequence[str]) -> str:
    cues = [
        f"{number}\n{_timestamp(span.start)} --> {_timestamp(span.end)}\n"
        f"{html.escape(' '.join(names[span.step].split()), quote=False)}\n"
        for number, span in enumerate(line.step_spans, start=1)
    ]
    return "\n".join(["WEBVTT\n", *cues])


def _document(procedure: Procedure, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        **settings,
        "steps": [
            {"step": n, "name": step.name, "videos": step.videos, "seconds": round(step.seconds, 3)}
            for n, step in enumerate(procedure.steps, start=1)
        ],
        "order": [step + 1 for step in procedure.order],
        "videos": [
            {
                "name": line.video.name,
                "seconds": line.seconds,
                "spans": [
                    {"step": span.step + 1, "start": span.start, "end": span.end}
                    for span in line.step_spans
                ],
            }
            for line in procedure.timelines
        ],
    }


def _earlier_files(out: Path) -> list[Path]:
    """What an earlier run wrote for its videos. Some may be gone now, and its numbers are stale."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        videos = json.loads((out / "procedure.json").read_bytes())["videos"]
        names = {video["name"] + suffix for video in videos for suffix in (".csv", ".vtt")}
        return [path for path in (out / "steps").iterdir() if path.name in names]
    return []


def _csv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def _timestamp(seconds: float) -> str:
    minutes, millis = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{millis / 1000:06.3f}"

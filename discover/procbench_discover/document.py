"""procedure.json: the procedure, and how it was found. Steps are numbered from 1."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from procbench_discover.procedure import Procedure, VideoSteps

DOCUMENT_FILE = "procedure.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class DiscoveryRun:
    """How a procedure was found. The fields are keys of procedure.json."""

    name: str
    """The task's name."""
    method: str
    params: dict[str, str]
    max_steps: int
    seed: int
    features: str
    synthetic: bool
    notes: list[str]


def format_document(procedure: Procedure, run: DiscoveryRun) -> str:
    steps = []
    for number, step in enumerate(procedure.steps, start=1):
        seconds = round(step.seconds, 3)
        steps.append({"step": number, "name": step.name, "videos": step.videos, "seconds": seconds})
    document = {
        "format_version": FORMAT_VERSION,
        **asdict(run),
        "steps": steps,
        "order": [step + 1 for step in procedure.order],
        "videos": [_video_entry(timeline) for timeline in procedure.timelines],
    }
    return json.dumps(document, indent=1) + "\n"


def _video_entry(timeline: VideoSteps) -> dict[str, Any]:
    spans = [
        {"step": span.step + 1, "start": span.start, "end": span.end}
        for span in timeline.foreground_spans
    ]
    return {"name": timeline.video.name, "seconds": timeline.seconds, "spans": spans}


def read_video_names(folder: Path) -> set[str]:
    """The videos in a folder's procedure.json. None of them if it is missing or damaged."""
    try:
        document = json.loads((folder / DOCUMENT_FILE).read_bytes())
        return {video["name"] for video in document["videos"]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()

"""Files for annotation editors, in which users correct the spans: ELAN and Label Studio."""

import json
import math
import mimetypes
import os
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from procbench_discover.media import quote_path, relative_url
from procbench_discover.procedure import Procedure
from procbench_discover.timeline import StepSpan, Timeline
from procbench_leaderboard.render.palette import COLOURS

ELAN = "elan"
LABEL_STUDIO = "label-studio"
LABEL_STUDIO_TASKS = "label-studio/tasks.json"

_EAF_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
}
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_MIN_FRAME_RATE = 20


def elan_files(procedure: Procedure, playable: Mapping[str, Path], out: Path) -> dict[str, bytes]:
    files = {}
    for timeline in procedure.timelines:
        name = f"elan/{timeline.name}.eaf"
        document = _eaf(procedure, timeline, playable.get(timeline.name), (out / name).parent)
        files[name] = _xml(document, declaration=True)
    return files


def label_studio_files(
    procedure: Procedure, playable: Mapping[str, Path], root: Path, row_rate: float
) -> dict[str, bytes]:
    """The tasks to import, and their labelling configuration. Videos are served from `root`."""
    # Label Studio counts frames at the rate that it is told. At this one, rows end on frames.
    fps = row_rate * math.ceil(_MIN_FRAME_RATE / row_rate)
    tasks = []
    for timeline in procedure.timelines:
        address = timeline.name
        if timeline.name in playable:
            relative = os.path.relpath(playable[timeline.name], root)
            address = f"/data/local-files/?d={quote_path(relative)}"
        regions = [
            _region(number, procedure.steps[span.step].name, span, fps)
            for number, span in enumerate(timeline.spans, start=1)
        ]
        data = {"video": address, "name": timeline.name, "fps": fps}
        predictions = [{"model_version": "procbench", "result": regions}]
        tasks.append({"data": data, "predictions": predictions})

    view = Element("View")
    SubElement(view, "Video", name="video", value="$video", frameRate="$fps")
    labels = SubElement(view, "TimelineLabels", name="steps", toName="video")
    for index, step in enumerate(procedure.steps):
        SubElement(labels, "Label", value=step.name, background=COLOURS[index % len(COLOURS)])
    return {
        LABEL_STUDIO_TASKS: json.dumps(tasks, indent=1).encode(),
        "label-studio/config.xml": _xml(view, declaration=False),
    }


def _region(number: int, name: str, span: StepSpan, fps: float) -> dict[str, Any]:
    """Frames count from 1, and a range includes its end."""
    first = round(span.start * fps) + 1
    last = max(first, round(span.end * fps))
    return {
        "id": f"span{number}",
        "type": "timelinelabels",
        "from_name": "steps",
        "to_name": "video",
        "value": {"ranges": [{"start": first, "end": last}], "timelinelabels": [name]},
    }


def _eaf(procedure: Procedure, timeline: Timeline, video: Path | None, folder: Path) -> Element:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element(
        "ANNOTATION_DOCUMENT",
        _EAF_SCHEMA,
        AUTHOR="procbench",
        DATE=now,
        FORMAT="2.8",
        VERSION="2.8",
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if video is not None:
        SubElement(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=video.as_uri(),
            RELATIVE_MEDIA_URL=relative_url(video, folder),
            MIME_TYPE=mimetypes.guess_type(video)[0] or "video/*",
        )
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(timeline.spans))

    slots = SubElement(root, "TIME_ORDER")
    number = 0
    for tier_number, spans in enumerate(_tiers(timeline.spans), start=1):
        tier_name = "steps" if tier_number == 1 else f"steps {tier_number}"
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="step", TIER_ID=tier_name)
        for span in spans:
            number += 1
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{number}",
                TIME_SLOT_REF1=_add_slot(slots, span.start),
                TIME_SLOT_REF2=_add_slot(slots, span.end),
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = procedure.steps[span.step].name
    slots[:] = sorted(slots, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="step", TIME_ALIGNABLE="true")
    return root


def _add_slot(slots: Element, seconds: float) -> str:
    name = f"ts{len(slots) + 1}"
    SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(seconds * 1000)))
    return name


def _tiers(spans: Sequence[StepSpan]) -> list[list[StepSpan]]:
    """The spans of one tier may not overlap, and those that a user gave may."""
    tiers: list[list[StepSpan]] = [[]]
    for span in sorted(spans, key=lambda span: span.start):
        free = [tier for tier in tiers if not tier or tier[-1].end <= span.start]
        if free:
            free[0].append(span)
        else:
            tiers.append([span])
    return tiers


def _xml(root: Element, *, declaration: bool) -> bytes:
    indent(root)
    content: bytes = tostring(root, encoding="utf-8", xml_declaration=declaration)
    return _NOT_IN_XML.sub(b"", content) + b"\n"

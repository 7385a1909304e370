"""Labels in XML: ELAN, CVAT and Breakfast."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from procbench.errors import InputError
from procbench.io.annotations.annotation import Annotation, Entry, choose_tiers, group_entries
from procbench.io.annotations.options import LabelOptions
from procbench.io.documents import read_xml
from procbench.io.spans import Span, parse_time

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read_xml_labels(path: Path, options: LabelOptions) -> list[Annotation]:
    root = read_xml(path)
    if root.tag == "ANNOTATION_DOCUMENT":
        return _elan(root, path, options)
    if root.tag == "annotations" and root.find("track") is not None:
        entries, first_frame = _cvat_tracks(root, path), 0
    elif root.find(".//{*}MotionLabel") is not None:
        entries, first_frame = _breakfast(root, path), 1
    else:
        raise InputError(
            f"{path}: not labels as ELAN, CVAT for video or Breakfast write them. Export a table "
            "of step, start and end."
        )
    annotations = group_entries(path, entries, options, [None])
    return [replace(annotation, _first_frame=first_frame) for annotation in annotations]


def _number(element: "Element", attribute: str, path: Path) -> float:
    return parse_time(element.get(attribute, "").strip(), f"{path}, {attribute}")


def _elan(root: "Element", path: Path, options: LabelOptions) -> list[Annotation]:
    header = root.find("HEADER")
    if header is not None and header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise InputError(f"{path}: its times are not in milliseconds. Save it again in ELAN.")
    video, origin = None, 0.0
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    if media is not None:
        video = unquote(media.get("MEDIA_URL") or media.get("RELATIVE_MEDIA_URL") or "") or None
        # Where the annotations' time 0 lies in the video.
        origin = _number(media, "TIME_ORIGIN", path) if "TIME_ORIGIN" in media.attrib else 0.0
    seconds = {
        slot.get("TIME_SLOT_ID"): (_number(slot, "TIME_VALUE", path) + origin) / 1000
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if "TIME_VALUE" in slot.attrib
    }
    aligned = {
        element.get("ANNOTATION_ID"): element
        for element in root.iterfind("TIER/ANNOTATION/ALIGNABLE_ANNOTATION")
    }

    entries = []
    untimed = set()
    for tier in root.iterfind("TIER"):
        name = tier.get("TIER_ID", "")
        for element in tier.iterfind("ANNOTATION/*"):
            # An annotation of a dependent tier has the times of the one that it refers to.
            timed = aligned.get(element.get("ANNOTATION_REF", ""), element)
            start, end = (seconds.get(timed.get(f"TIME_SLOT_REF{n}", "")) for n in (1, 2))
            if start is None or end is None or "PREVIOUS_ANNOTATION" in element.attrib:
                untimed.add(name)
                start = end = 0.0
            value = element.findtext("ANNOTATION_VALUE", "").strip()
            entries.append(Entry(video, name, Span(value, start, end)))
    annotations = group_entries(path, entries, options, [video])
    tiers = choose_tiers([entry.tier for entry in entries if entry.span.name], path, options)
    for name in sorted(untimed.intersection(tiers)):
        raise InputError(f"{path}: the tier {name!r} has annotations without their own times.")
    return annotations


def _cvat_tracks(root: "Element", path: Path) -> list[Entry]:
    """A track's label holds from each shape that is in view until the next that is outside."""
    entries = []
    for track in root.iterfind("track"):
        name, start, frame = track.get("label", ""), None, 0.0
        for shape in track.iterfind("*[@frame]"):
            frame = _number(shape, "frame", path)
            if shape.get("outside") != "1":
                start = frame if start is None else start
            elif start is not None:
                entries.append(Entry(None, None, Span(name, start, frame - 1), "frames"))
                start = None
        if start is not None:
            entries.append(Entry(None, None, Span(name, start, frame), "frames"))
    return entries


def _breakfast(root: "Element", path: Path) -> list[Entry]:
    entries = []
    for label in root.iterfind(".//{*}MotionLabel"):
        start, end = _number(label, "startPoint", path), _number(label, "endPoint", path)
        if end != start - 1:  # Some spans hold no frame.
            span = Span(label.get("name", ""), max(start, 1), end)
            entries.append(Entry(None, None, span, "frames"))
    return entries

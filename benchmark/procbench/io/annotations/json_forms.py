"""Labels in JSON: ActivityNet and COIN, Label Studio, VIA, and plain lists."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from procbench.errors import InputError
from procbench.io.annotations.annotation import Annotation, Entry, group_entries, has_media_ending
from procbench.io.annotations.columns import find_columns
from procbench.io.annotations.options import LabelOptions
from procbench.io.annotations.table_rows import read_rows
from procbench.io.documents import parse_json, read_json
from procbench.io.labels import label_name, merge_names
from procbench.io.spans import Span, parse_time
from procbench.io.tables import TableRow
from procbench.io.text import composed

_SPAN_LISTS = ("annotations", "annotation", "segments", "spans", "steps")
_MEDIA_KEYS = ("video", "video_url", "audio", "url")
_MAX_KEYS = 100


def read_json_labels(path: Path, options: LabelOptions) -> list[Annotation]:
    content = read_json(path)
    with _expecting(path):
        if isinstance(content, dict) and {"file", "metadata", "attribute"} <= content.keys():
            return _via_project(content, path, options)
        tasks = content if isinstance(content, list) else [content]
        if tasks and all(map(_is_label_studio_task, tasks)):
            return _label_studio(tasks, path, options)
        if isinstance(content, list) and content and not isinstance(content[0], dict | list):
            names = [label_name(_text(name)) for name in content]
            return [Annotation(path, labels=merge_names(names, np.arange(len(names))))]
        if isinstance(content, list) or content.keys() & set(_SPAN_LISTS):
            return _records(content, path, options)
        videos = content.get("database", content.get("results", content))
        return [
            replace(annotation, video=video)
            for video, records in videos.items()
            for annotation in _records(records, path, options)
        ]


@contextmanager
def _expecting(path: Path) -> Iterator[None]:
    """Report it as an unknown form if the block meets values of another shape or type."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:100]
        raise InputError(
            f"{path}: not labels as ActivityNet, COIN, Label Studio or VIA write them, nor a list "
            f"of objects with step, start and end ({cause})."
        ) from None


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise TypeError("found a list or an object in place of a name or a time")
    text = "" if value is None else " ".join(composed(str(value)).split())
    text.encode()  # JSON can spell half a character, which no record could hold.
    return text


def _span(name: Any, start: Any, end: Any, path: Path) -> Span:
    return Span(_text(name), parse_time(_text(start), str(path)), parse_time(_text(end), str(path)))


def _records(content: Any, path: Path, options: LabelOptions) -> list[Annotation]:
    """A list of objects is a table whose headings are their keys."""
    if isinstance(content, dict):
        content = content[next((key for key in _SPAN_LISTS if key in content), "annotations")]
    if not isinstance(content, list):
        raise TypeError("found no list of spans")
    if not content:
        return [Annotation(path, unit="seconds")]
    if isinstance(content[0], list):
        rows = [(line, list(map(_text, cells))) for line, cells in enumerate(content, 1) if cells]
        return read_rows(find_columns(rows, path, options), options)
    records = []
    for record in content:
        cells = {key: _text(v) for key, v in record.items() if not isinstance(v, dict | list)}
        if isinstance(record.get("segment"), list):
            cells["start (s)"], cells["end (s)"] = map(_text, record["segment"])
        records.append(cells)
    header = list(dict.fromkeys(key for record in records for key in record))
    if not 0 < len(header) <= _MAX_KEYS:
        raise ValueError(f"the spans have {len(header)} keys")
    rows = [(n, [record.get(key, "") for key in header]) for n, record in enumerate(records, 1)]
    return read_rows(find_columns([(0, header), *rows], path, options), options)


def _is_label_studio_task(task: Any) -> bool:
    if not isinstance(task, dict):
        return False
    return isinstance(task.get("data"), dict) or {"annotation_id", "annotator"} <= task.keys()


def _label_studio(tasks: list[Any], path: Path, options: LabelOptions) -> list[Annotation]:
    entries: list[Entry] = []
    videos = []
    # A prediction is only a suggestion to whoever labels, unless the file has nothing else.
    kind = "annotations" if any(task.get("annotations") for task in tasks) else "predictions"
    for task in tasks:
        results = _label_studio_results(task, kind, path)
        if results is None:
            continue
        data = task.get("data", task)
        video = _label_studio_video(data)
        if video in videos:
            raise InputError(f"{path}: {video or 'a video'} is annotated twice. Export one.")
        videos.append(video)
        for tier, value in results:
            if "ranges" in value:
                name = " ".join(value.get("timelinelabels", ()))
                for frames in value["ranges"]:
                    span = _span(name, frames["start"], frames["end"], path)
                    if data.get("fps"):
                        entries.append(Entry(video, tier, _in_seconds(span, data["fps"], path)))
                    else:
                        entries.append(Entry(video, tier, span, "frames"))
            elif "start" in value and "labels" in value:
                span = _span(" ".join(value["labels"]), value["start"], value["end"], path)
                entries.append(Entry(video, tier, span))
    if not entries:
        raise InputError(f"{path}: this Label Studio export has no labelled stretch of time.")
    annotations = group_entries(path, entries, options, videos)
    return [replace(annotation, _first_frame=1) for annotation in annotations]


def _in_seconds(span: Span, rate: Any, path: Path) -> Span:
    """Label Studio counts frames from 1, at the rate that a task may state."""
    fps = parse_time(_text(rate), f"{path}, fps")
    return Span(span.name, (span.start - 1) / fps, span.end / fps)


def _label_studio_results(task: Any, kind: str, path: Path) -> list[tuple[str, Any]] | None:
    """Each region with the name of its control. None for a task that nobody has labelled."""
    if "data" not in task:  # The JSON-MIN export.
        lists = {key: values for key, values in task.items() if isinstance(values, list)}
        return [(key, v) for key, values in lists.items() for v in values if isinstance(v, dict)]
    done = [each for each in task.get(kind) or () if not each.get("was_cancelled")]
    if len(done) > 1:
        video = _label_studio_video(task["data"]) or "a video"
        raise InputError(f"{path}: {video} has {len(done)} {kind}. Export one for each video.")
    if not done:
        return None
    regions = [region for region in done[0]["result"] if "value" in region]
    return [(_text(region.get("from_name")), region["value"]) for region in regions]


def _label_studio_video(data: Any) -> str | None:
    texts = {key: unquote(_text(value)) for key, value in data.items() if isinstance(value, str)}
    named = [texts[key] for key in _MEDIA_KEYS if key in texts]
    media = [text for text in texts.values() if has_media_ending(text)]
    if "fps" in data and "name" in texts:  # As `procbench discover` exports it.
        return texts["name"]
    return next(iter(named + media), None)


def _via_project(project: Any, path: Path, options: LabelOptions) -> list[Annotation]:
    entries = []
    for item in project["metadata"].values():
        if len(item["z"]) != 2:
            continue
        file = project["view"][str(item["vid"])]["fid_list"][0]
        video = _text(project["file"][str(file)]["fname"])
        for key, value in item["av"].items():
            attribute = project["attribute"][key]
            name = (attribute.get("options") or {}).get(value, value)
            span = _span(name, item["z"][0], item["z"][1], path)
            entries.append(Entry(video, _text(attribute["aname"]), span))
    if not entries:
        raise InputError(f"{path}: this VIA project has no temporal segment.")
    return group_entries(path, entries, options)


def parse_via_rows(
    header: list[str], rows: list[TableRow], path: Path, options: LabelOptions
) -> list[Annotation]:
    """VIA's export of temporal segments: a table whose cells hold JSON."""
    entries = []
    with _expecting(path):
        for line, cells in rows:
            if cells[0].startswith("#"):
                continue
            row, where = dict(zip(header, cells, strict=False)), f"{path}, line {line}"
            start, end = row["temporal_segment_start"], row["temporal_segment_end"]
            video = _text(parse_json(row["file_list"], where)[0])
            for tier, name in parse_json(row["metadata"], where).items():
                entries.append(Entry(video, _text(tier), _span(name, start, end, path)))
    return group_entries(path, entries, options) or [Annotation(path)]

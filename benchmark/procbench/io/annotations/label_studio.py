"""Label Studio's exports: JSON, JSON-MIN, CSV, and the files that it writes to a storage."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from procbench.errors import InputError
from procbench.io.annotations.annotation import Annotation, Entry, group_entries, has_media_ending
from procbench.io.annotations.json_values import expect_form, json_span, json_text
from procbench.io.annotations.options import LabelOptions
from procbench.io.documents import parse_json
from procbench.io.spans import Span, parse_time
from procbench.io.tables import TableRow

_MEDIA_KEYS = ("video", "video_url", "audio", "url")
_FLAT_KEYS = {"annotation_id", "annotator"}


def is_label_studio_task(task: Any) -> bool:
    if not isinstance(task, dict):
        return False
    if isinstance(task.get("data"), dict) or {"task", "result"} <= task.keys():
        return True
    return task.keys() >= _FLAT_KEYS and "start" not in task


def is_label_studio_header(header: list[str]) -> bool:
    return {*_FLAT_KEYS, "lead_time"} <= set(header)


def parse_label_studio_rows(
    rows: list[TableRow], path: Path, options: LabelOptions
) -> list[Annotation]:
    """The CSV export is JSON-MIN with a task on each row."""
    (_, header), *body = rows
    tasks = []
    for line, cells in body:
        task: dict[str, Any] = dict(zip(header, cells, strict=False))
        for key, cell in task.items():
            if cell.startswith("[{"):
                task[key] = parse_json(cell, f"{path}, line {line}")
        tasks.append(task)
    with expect_form(path):
        return parse_label_studio(tasks, path, options)


def parse_label_studio(tasks: list[Any], path: Path, options: LabelOptions) -> list[Annotation]:
    tasks = [_with_task_outside(task) for task in tasks]
    entries: list[Entry] = []
    videos = []
    # A prediction is only a suggestion to whoever labels, unless the file has nothing else.
    kind = "annotations" if any(task.get("annotations") for task in tasks) else "predictions"
    for task in tasks:
        results = _results(task, kind, path)
        if results is None:
            continue
        data = task.get("data", task)
        video = _video(data)
        if video in videos:
            raise InputError(f"{path}: {video or 'a video'} is annotated twice. Export one.")
        videos.append(video)
        for tier, value in results:
            if "ranges" in value:
                name = " ".join(value.get("timelinelabels", ()))
                for frames in value["ranges"]:
                    span = json_span(name, frames["start"], frames["end"], path)
                    if data.get("fps"):
                        entries.append(Entry(video, tier, _in_seconds(span, data["fps"], path)))
                    else:
                        entries.append(Entry(video, tier, span, "frames"))
            elif "start" in value and "labels" in value:
                span = json_span(" ".join(value["labels"]), value["start"], value["end"], path)
                entries.append(Entry(video, tier, span))
    if not entries:
        raise InputError(f"{path}: this Label Studio export has no labelled stretch of time.")
    annotations = group_entries(path, entries, options, videos)
    return [replace(annotation, _first_frame=1) for annotation in annotations]


def _with_task_outside(item: Any) -> Any:
    """A storage gets each annotation with its task inside."""
    if isinstance(item.get("task"), dict):
        return {"data": item["task"]["data"], "annotations": [item]}
    return item


def _in_seconds(span: Span, rate: Any, path: Path) -> Span:
    """Label Studio counts frames from 1, at the rate that a task may state."""
    fps = parse_time(json_text(rate), f"{path}, fps")
    return Span(span.name, (span.start - 1) / fps, span.end / fps)


def _results(task: Any, kind: str, path: Path) -> list[tuple[str, Any]] | None:
    """Each region with the name of its control. None for a task that nobody has labelled."""
    if "data" not in task:  # The JSON-MIN export.
        lists = {key: values for key, values in task.items() if isinstance(values, list)}
        return [(key, v) for key, values in lists.items() for v in values if isinstance(v, dict)]
    done = [each for each in task.get(kind) or () if not each.get("was_cancelled")]
    if len(done) > 1:
        video = _video(task["data"]) or "a video"
        raise InputError(f"{path}: {video} has {len(done)} {kind}. Export one for each video.")
    if not done:
        return None
    regions = [region for region in done[0]["result"] if "value" in region]
    return [(json_text(region.get("from_name")), region["value"]) for region in regions]


def _video(data: Any) -> str | None:
    texts = {key: unquote(json_text(text)) for key, text in data.items() if isinstance(text, str)}
    named = [texts[key] for key in _MEDIA_KEYS if key in texts]
    media = [text for text in texts.values() if has_media_ending(text)]
    if "fps" in data and "name" in texts:  # As `procbench discover` exports it.
        return texts["name"]
    return next(iter(named + media), None)

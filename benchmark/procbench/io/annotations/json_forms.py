"""Labels in JSON: ActivityNet's layout and its kin, and which program's file it is otherwise."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from procbench.io.annotations.annotation import Annotation
from procbench.io.annotations.columns import assign_columns, find_columns
from procbench.io.annotations.headers import heading_role
from procbench.io.annotations.json_values import expect_form, json_text
from procbench.io.annotations.label_studio import is_label_studio_task, parse_label_studio
from procbench.io.annotations.options import LabelOptions
from procbench.io.annotations.table_rows import read_rows
from procbench.io.annotations.via import is_via_project, parse_via_project
from procbench.io.documents import read_json
from procbench.io.labels import label_name, merge_names

_VIDEO_LISTS = ("database", "results", "videos")
_LABEL_LISTS = ("annotations", "annotation", "segments", "spans", "steps", "chapters", "labels")
_MAX_KEYS = 100


def read_json_labels(path: Path, options: LabelOptions) -> list[Annotation]:
    content = read_json(path)
    with expect_form(path):
        if is_via_project(content):
            return parse_via_project(content, path, options)
        tasks = content if isinstance(content, list) else [content]
        if tasks and all(map(is_label_studio_task, tasks)):
            return parse_label_studio(tasks, path, options)

        annotations = []
        records = {}
        for video, items in _items_by_video(content).items():
            if items and isinstance(items[0], dict):
                records[video] = items
            else:
                found = _read_list(items, path, options)
                annotations += [replace(each, video=video or each.video) for each in found]
        return annotations + (_read_records(records, path, options) if records else [])


def _items_by_video(content: Any) -> dict[str | None, list[Any]]:
    """Each video's list of spans or labels. The video is None where the file doesn't name it."""
    if isinstance(content, dict):
        key = next((key for key in _VIDEO_LISTS if key in content), None)
        own = _own_list(content)
        # Beside a list of videos, a list of names is that of the classes.
        if own is not None and (key is None or any(isinstance(item, dict) for item in own)):
            return {_own_name(content): own}
        content = content if key is None else content[key]
    if isinstance(content, dict):
        return {json_text(video): _items(value) for video, value in content.items()}
    if not _is_list_of_videos(content):
        return {None: _items(content)}
    videos = {_own_name(video, "id", "name"): _items(video) for video in content}
    if len(videos) < len(content):
        raise ValueError("two of its videos have the same name, or none")
    return videos


def _is_list_of_videos(content: Any) -> bool:
    """A span may have a list of labels too, but it has times beside them."""
    if not content or not isinstance(content[0], dict) or _own_list(content[0]) is None:
        return False
    return "segment" not in content[0] and not {"start", "time"} & {*map(heading_role, content[0])}


def _own_list(video: dict[str, Any]) -> list[Any] | None:
    if isinstance(video.get("sentences"), list):  # ActivityNet Captions
        pairs = zip(video["timestamps"], video["sentences"], strict=True)
        return [{"segment": times, "label": sentence} for times, sentence in pairs]
    return next((video[key] for key in _LABEL_LISTS if isinstance(video.get(key), list)), None)


def _own_name(video: dict[str, Any], *other_keys: str) -> str | None:
    keys = [key for key in video if heading_role(key) in ("video", "recording")]
    names = [video.get(key) for key in (*keys, *other_keys)]
    return next((json_text(name) for name in names if isinstance(name, str | int)), None)


def _items(value: Any) -> list[Any]:
    items = _own_list(value) if isinstance(value, dict) else value
    if not isinstance(items, list):
        raise TypeError("found no list of spans")
    return items


def _read_list(items: list[Any], path: Path, options: LabelOptions) -> list[Annotation]:
    """A list of lists is a table, and any other list has a label for each row."""
    if not items:
        return [Annotation(path, unit="seconds")]
    if isinstance(items[0], list):
        rows = [(line, list(map(json_text, cells))) for line, cells in enumerate(items, 1) if cells]
        return read_rows(find_columns(rows, path, options), options)
    names = [label_name(json_text(name)) for name in items]
    return [Annotation(path, labels=merge_names(names, np.arange(len(names))))]


def _read_records(
    videos: dict[str | None, list[Any]], path: Path, options: LabelOptions
) -> list[Annotation]:
    """The objects of all videos are one table, so that a key means the same in each video."""
    owners = [video for video, records in videos.items() for _ in records]
    cells = [_cells(record) for records in videos.values() for record in records]
    header = list(dict.fromkeys(key for record in cells for key in record))
    if not 0 < len(header) <= _MAX_KEYS:
        raise ValueError(f"the spans have {len(header)} keys")
    rows = [(n, [record.get(key, "") for key in header]) for n, record in enumerate(cells, 1)]
    table = assign_columns(header, rows, path, options)
    if len(videos) > 1 or (None not in videos and "video" not in table.columns):
        for (_, row), video in zip(table.rows, owners, strict=True):
            row.insert(table.width, video or "")
        table.assign("video", table.width)
        table.width += 1
    return read_rows(table, options)


def _cells(record: Any) -> dict[str, str]:
    cells = {}
    for key, value in record.items():
        if key == "segment" and isinstance(value, list):
            cells["start"], cells["end"] = map(json_text, value)
        elif isinstance(value, list) and heading_role(key) == "step":
            cells[key] = " ".join(map(json_text, value))
        elif not isinstance(value, dict | list):
            cells[key] = json_text(value)
    if "label" in cells:
        cells.pop("label_id", None)
    return cells

"""Writes a dataset in the `folder` layout."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import yaml

import procbench
from procbench import Dataset, InputError, Task, Video, io
from procbench_datasets.export.labels import row_names, write_lines
from procbench_datasets.reading.settings import SETTINGS_FILE


def write_folder(root: Path, dataset: Dataset) -> list[str]:
    """Returns a note on anything that the layout can't hold."""
    videos = [video for task in dataset.tasks for video in task.videos]
    fps = _shared([float(video.fps) for video in videos])
    segment_rows = _shared([int(video.segment_rows) for video in videos])
    background = _background_name(dataset)
    for task in dataset.tasks:
        folder = io.named_path(root, task.name)
        folder.mkdir()
        own = task.videos if segment_rows else [_with_superframes(video) for video in task.videos]
        io.write_videos(folder, own)
        for video, names in row_names(task, task.steps, background):
            write_lines(io.named_path(folder / "labels", video.name, ".txt"), names)
    settings = {
        "format_version": 1,
        "fps": fps,
        "segment_rows": segment_rows,
        "features": dataset.features,
        "background": [background],
        "synthetic": dataset.synthetic,
        "supervised_features": dataset.supervised_features,
        "tasks": {task.name: _task_settings(task, with_rates=not fps) for task in dataset.tasks},
    }
    text = yaml.safe_dump(_stated(settings), allow_unicode=True, sort_keys=False)
    (root / SETTINGS_FILE).write_text(text, encoding="utf-8")
    _require_same_truth(root, dataset)
    if any(caption.parsed for video in videos for caption in video.narration):
        return ['The narration\'s "verb object" tokens are written as plain subtitles.']
    return []


def _shared(values: list[float]) -> float | None:
    return values[0] if len(set(values)) == 1 else None


def _stated(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value}


def _background_name(dataset: Dataset) -> str:
    """One that no step has."""
    steps = {step.casefold() for task in dataset.tasks for step in task.steps}
    names = (f"background{number or ''}" for number in count())
    return next(name for name in names if name not in steps)


def _with_superframes(video: Video) -> Video:
    """They hold its segments where the videos have no `segment_rows` in common."""
    return replace(video, superframes=video.bounds[:-1])


def _task_settings(task: Task, *, with_rates: bool) -> dict[str, Any]:
    rates = {video.name: float(video.fps) for video in task.videos}
    return _stated(
        {
            "steps": [str(step) for step in task.steps],
            "groups": {video.name: video.group for video in task.videos if video.group},
            "fps": rates if with_rates else None,
        }
    )


def _require_same_truth(root: Path, dataset: Dataset) -> None:
    """The readers tidy names, such as a step's outer spaces. That must not pass unnoticed."""
    loaded = {task.name: task for task in procbench.load_dataset("folder", root).tasks}
    for task in dataset.tasks:
        if task.name not in loaded or _content(loaded[task.name]) != _content(task):
            raise InputError(
                f"Task {task.name} wouldn't load again as it is, because the folder layout can't "
                "hold the name of the task, a video or a step. Leave it out with --task."
            )


def _content(task: Task) -> list[object]:
    names = np.array([*task.steps, None], dtype=object)
    truth = [names[ids].tolist() for ids in task.truth or ()]
    return [[(video.name, video.rows) for video in task.videos], truth]

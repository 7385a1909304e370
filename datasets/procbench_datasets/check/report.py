"""The content of `data check --json`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from procbench import Dataset, InputError, Task, Video
from procbench_datasets.check.statistics import measure
from procbench_datasets.progress import progress_bar


def build_report(name: str, dataset: Dataset, expected_layout: str) -> dict[str, Any]:
    """Statistics and problems of any adapter's dataset. Every feature file is read, one by one."""
    problems = list(dataset.problems)
    with progress_bar("Reading features", total=len(dataset.tasks)) as advance:
        for task in dataset.tasks:
            problems += _feature_problems(task)
            advance(1)
    return {
        "dataset": name,
        "features": dataset.features,
        "synthetic": dataset.synthetic,
        "supervised_features": dataset.supervised_features,
        "background": list(dataset.background),
        "expected_layout": expected_layout,
        "details": dict(dataset.details),
        "tasks": {task.name: asdict(measure([task])) for task in dataset.tasks},
        "total": asdict(measure(dataset.tasks)),
        "notes": list(dataset.notes),
        "problems": list(dict.fromkeys(problems)),
    }


def _feature_problems(task: Task) -> Iterator[str]:
    first_video_of_width: dict[int, str] = {}
    for video in task.videos:
        if video.read is None:
            continue
        try:
            width = _checked_width(video, task)
        except InputError as error:
            yield str(error)
        else:
            first_video_of_width.setdefault(width, video.name)
    if len(first_video_of_width) > 1:
        found = ", ".join(f"{width:,} in {name}" for width, name in first_video_of_width.items())
        yield f"Task {task.name} has features of several widths: {found}."


def _checked_width(video: Video, task: Task) -> int:
    """Read a video's features, and raise `InputError` unless they are as its adapter said."""
    where = video.sources[0] if video.sources else f"Video {video.name} of {task.name}"
    try:
        features = video.features()
    except InputError:
        raise
    except Exception as error:  # Another adapter's reader may fail in any way.
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error
    if features.ndim != 2 or len(features) != video.rows:
        raise InputError(f"{where}: features of shape {features.shape} for {video.rows:,} rows.")
    if not np.isfinite(features).all():
        raise InputError(f"{where}: the features hold NaN or infinite values.")
    return int(features.shape[1])

"""The content of `data check --json`."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np

import procbench
from procbench import BACKGROUND, Dataset, Floats, FormatSpec, InputError, Task, Video
from procbench_datasets.check.statistics import measure
from procbench_datasets.progress import progress_bar
from procbench_datasets.reading.columns import counting_note

_SPANS_SHOWN = 3


def build_report(name: str, dataset: Dataset, expected_layout: str) -> dict[str, Any]:
    """Statistics and problems of any adapter's dataset. Every feature file is read, one by one."""
    problems = list(dataset.problems)
    notes = list(dataset.notes)
    with progress_bar("Reading features", total=len(dataset.tasks)) as advance:
        for task in dataset.tasks:
            problems += _feature_problems(task, notes)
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
        "first_spans": [_first_spans(task) for task in dataset.tasks if task.truth is not None],
        "unused_files": dict(dataset.unused_files),
        "formats": [
            {"name": s.name, "content": s.content, "suffixes": s.suffixes, "summary": s.summary}
            for s in procbench.available(FormatSpec)
        ],
        "notes": list(dict.fromkeys(notes)),
        "problems": list(dict.fromkeys(problems)),
    }


def _first_spans(task: Task) -> dict[str, Any]:
    """The start of a task's first video, as every method will be scored on it."""
    video, truth = task.videos[0], (task.truth or ())[0]
    starts = np.flatnonzero(np.diff(truth, prepend=BACKGROUND - 1)).tolist()
    runs = [run for run in pairwise([*starts, len(truth)]) if truth[run[0]] != BACKGROUND]
    spans = [
        {
            "step": task.steps[truth[first]],
            "start": first / video.fps,
            "end": stop / video.fps,
            "first_row": first,
            "last_row": stop - 1,
        }
        for first, stop in runs[:_SPANS_SHOWN]
    ]
    return {"task": task.name, "video": video.name, "fps": video.fps, "spans": spans}


def _feature_problems(task: Task, notes: list[str]) -> Iterator[str]:
    """Adds to `notes` what is doubtful but no problem."""
    first_video_of_width: dict[int, str] = {}
    for video in task.videos:
        if video.read is None:
            continue
        try:
            features = _checked_features(video, task)
        except InputError as error:
            yield str(error)
        else:
            first_video_of_width.setdefault(features.shape[1], video.name)
            note = counting_note(features)
            if note is not None:
                notes.append(note)
    if len(first_video_of_width) > 1:
        found = ", ".join(f"{width:,} in {name}" for width, name in first_video_of_width.items())
        yield f"Task {task.name} has features of several widths: {found}."


def _checked_features(video: Video, task: Task) -> Floats:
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
    return features

"""Takes outside predictions from arrays in memory."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from procbench import io
from procbench.api.outside import PredictedTask
from procbench.contracts.data import Task, Video
from procbench.errors import InputError, unknown
from procbench.io.labels import labels_of_array
from procbench.registry.datasets import subset
from procbench.tracks.inputs import true_steps

_OfOneTask = Mapping[str, ArrayLike] | Sequence[ArrayLike]
Arrays = _OfOneTask | Mapping[str, _OfOneTask]
"""By task, and within one by video or in order. A video's name alone will do if it is unique."""


def read_arrays(
    arrays: Arrays, tasks: Sequence[Task], every_task: Sequence[Task]
) -> list[PredictedTask]:
    """Arrays may name any of the dataset's tasks. Only those of `tasks` are read."""
    given = {}
    for task_name, name, array in _named_arrays(arrays, tasks, every_task):
        if (task_name, name) in given:
            raise InputError(f"Video {name} of task {task_name} has two predictions. Keep one.")
        given[task_name, name] = array
    predicted = []
    for task in tasks:
        found = {
            index: _labels(given[task.name, video.name], video)
            for index, video in enumerate(task.videos)
            if (task.name, video.name) in given
        }
        covered = subset(task, list(found))
        if found and true_steps(covered):
            predicted.append(PredictedTask(covered, list(found.values())))
    if not predicted:
        raise InputError("There is no prediction for any video with steps in the chosen tasks.")
    return predicted


def _named_arrays(
    arrays: Arrays, tasks: Sequence[Task], every_task: Sequence[Task]
) -> Iterator[tuple[str, str, Any]]:
    if not isinstance(arrays, Mapping):
        if len(tasks) > 1:
            raise InputError("A list holds one task's predictions. Name that task with `tasks`.")
        yield from _of_one_task(arrays, tasks[0])
        return
    by_name = {task.name: task for task in every_task}
    for name, value in arrays.items():
        if name in by_name and _holds_videos(value):
            yield from _of_one_task(value, by_name[name])
            continue
        owners = _tasks_with(name, tasks) or _tasks_with(name, every_task)[:1]
        if not owners:
            videos = [video.name for task in every_task for video in task.videos]
            if name in by_name:
                raise InputError(f"Task {name} needs an array for each video, in a list or dict.")
            raise unknown("task or video", str(name), [*by_name, *videos])
        if len(owners) > 1:
            raise InputError(
                f"Tasks {owners[0]} and {owners[1]} each have a video {name}. Give the predictions "
                "by task, as {task: {video: array}}."
            )
        yield owners[0], name, value


def _tasks_with(video: str, tasks: Sequence[Task]) -> list[str]:
    return [task.name for task in tasks if any(own.name == video for own in task.videos)]


def _holds_videos(value: Any) -> bool:
    """As opposed to the rows of one video, which may have the name of its task."""
    if isinstance(value, Mapping):
        return True
    return isinstance(value, Sequence | np.ndarray) and len(value) > 0 and np.ndim(value[0]) > 0


def _of_one_task(arrays: Any, task: Task) -> Iterator[tuple[str, str, Any]]:
    names = [video.name for video in task.videos]
    if not isinstance(arrays, Mapping):
        if not _holds_videos(arrays) or len(arrays) != len(names):
            raise InputError(
                f"Task {task.name} needs a list of {len(names)} arrays, one for each video. To "
                "score only some videos, give them by name."
            )
        arrays = dict(zip(names, arrays, strict=True))
    for name, array in arrays.items():
        if name not in names:
            raise unknown(f"video of task {task.name}", str(name), names)
        yield task.name, name, array


def _labels(array: Any, video: Video) -> io.Labels:
    where = f"The prediction for {video.name}"
    try:
        values = np.asarray(array)
    except ValueError:  # Its items differ in length.
        raise InputError(f"{where} must hold one label a row.") from None
    if values.shape != (video.rows,):
        raise InputError(f"{where} has the shape {values.shape}, not its {video.rows:,} rows.")
    # pandas holds text as objects.
    if values.dtype == object and all(isinstance(value, str) for value in values):
        values = values.astype(str)
    return labels_of_array(values, where)

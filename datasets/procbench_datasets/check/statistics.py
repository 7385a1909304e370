"""A dataset's size and density of steps, as in Table 1 of Elhamifar and Naing, ICCV 2019."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from procbench import BACKGROUND, Task


@dataclass(frozen=True)
class TaskStatistics:
    """Of one task or of several together. A figure that needs labels is None without them."""

    videos: int
    groups: int
    rows: int
    steps: float | None
    """The mean number of steps a task."""
    steps_per_video: float | None
    """The mean number of distinct steps that a video shows."""
    foreground_ratio: float | None
    """The share of the rows that belong to a step."""
    mean_seconds: float
    hours: float
    with_features: int
    with_narration: int


def measure(tasks: Sequence[Task]) -> TaskStatistics:
    videos = [video for task in tasks for video in task.videos]
    seconds = sum(video.rows / video.fps for video in videos)

    truths = [truth for task in tasks for truth in task.truth or ()]
    steps = steps_per_video = foreground_ratio = None
    if truths:
        rows_by_step = [np.bincount(truth[truth != BACKGROUND]) for truth in truths]
        steps_shown = sum(int(np.count_nonzero(rows)) for rows in rows_by_step)
        foreground_rows = sum(int(rows.sum()) for rows in rows_by_step)
        steps = sum(len(task.steps) for task in tasks) / len(tasks)
        steps_per_video = steps_shown / len(truths)
        foreground_ratio = foreground_rows / sum(len(truth) for truth in truths)

    return TaskStatistics(
        videos=len(videos),
        groups=len({video.group for video in videos if video.group is not None}),
        rows=sum(video.rows for video in videos),
        steps=steps,
        steps_per_video=steps_per_video,
        foreground_ratio=foreground_ratio,
        mean_seconds=seconds / len(videos) if videos else 0.0,
        hours=seconds / 3600,
        with_features=len([video for video in videos if video.read is not None]),
        with_narration=len([video for video in videos if video.narration]),
    )

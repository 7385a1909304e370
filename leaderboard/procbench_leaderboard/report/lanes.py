"""The truth and the predictions of one task, row by row, as the report and the figures draw them.

A step's *place* is its position in the legend, which gives it its colour and number. Background
and clusters with no step keep their negative ids.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from procbench import BACKGROUND, TRACKS, Floats, Ints, Prediction, Record, Task, Video
from procbench_leaderboard.ranking.steps import UNMATCHED, cluster_steps


@dataclass(frozen=True, eq=False)
class Lane:
    """One bar: the truth, or one method's prediction, for one video."""

    places: Ints
    """For each row."""
    seen: Sequence[float] = ()
    """Where the seen representatives lie, as shares of the video."""
    found: Sequence[float] = ()
    """The same for those that the method chose."""


class Legend:
    """A task's steps, in their usual order where the truth is at hand."""

    def __init__(self, record: Record, task: Task | None) -> None:
        self.order = list(range(len(record.steps))) if task is None else _usual_order(task)
        """The step at each place."""
        self.names = [record.steps[step] for step in self.order]
        # As indices, the two negative ids count from the end, and so give themselves.
        self._places = np.append(np.argsort(self.order), [UNMATCHED, BACKGROUND])

    def places(self, steps: Ints) -> Ints:
        return self._places[steps]


def truth_lanes(task: Task, legend: Legend) -> dict[str, Lane]:
    """By video."""
    return {name: Lane(legend.places(truth)) for name, truth in _truth_by_video(task).items()}


def predicted_lanes(
    record: Record, prediction: Prediction, metric: str, task: Task | None, legend: Legend
) -> dict[str, Lane]:
    """By video. Empty for representatives without the truth, which gives them their steps."""
    if TRACKS[record.track].finds_representatives:
        return {} if task is None else _representative_lanes(record, prediction, task, legend)
    places = legend.places(cluster_steps(record, metric))
    videos = zip(record.videos, prediction.labels, strict=True)
    return {video.name: Lane(places[clusters]) for video, clusters in videos}


def runs(places: Ints) -> tuple[Ints, Ints]:
    """The first row and the length of each stretch of equal values."""
    changes = np.flatnonzero(np.diff(places)) + 1
    starts = np.insert(changes, 0, 0)
    return starts, np.diff(starts, append=len(places))


def _representative_lanes(
    record: Record, prediction: Prediction, task: Task, legend: Legend
) -> dict[str, Lane]:
    """Each segment takes the colour of the step that its representative lies in."""
    videos = {video.name: video for video in task.videos}
    truth = _truth_by_video(task)
    lanes = {}
    for index, scored in enumerate(record.videos):
        video = videos[scored.name]
        representatives = prediction.representatives[index]
        seen = prediction.seen[index]

        steps = _representative_steps(video, truth[video.name], representatives)
        segment_steps = steps[prediction.assignment[index]]
        middles: Floats = (video.bounds[:-1] + video.bounds[1:]) / 2 / video.rows
        lanes[video.name] = Lane(
            places=legend.places(video.expand(segment_steps)),
            seen=middles[seen].tolist(),
            found=middles[np.setdiff1d(representatives, seen)].tolist(),
        )
    return lanes


def _truth_by_video(task: Task) -> dict[str, Ints]:
    names = [video.name for video in task.videos]
    return dict(zip(names, task.truth or (), strict=True))


def _representative_steps(video: Video, truth: Ints, representatives: Ints) -> Ints:
    """For each segment that is a representative, its most common step. Else background."""
    bounds = video.bounds
    steps = np.full(video.segments, BACKGROUND)
    for segment in representatives:
        steps[segment] = mode(truth[bounds[segment] : bounds[segment + 1]].tolist())
    return steps


def _usual_order(task: Task) -> list[int]:
    """The steps, by their mean place in time. Those that these videos lack come last."""
    truth = np.concatenate(task.truth or ())
    time = np.concatenate([np.linspace(0, 1, video.rows) for video in task.videos])

    def mean_time(step: int) -> float:
        times = time[truth == step]
        return float(times.mean()) if times.size else np.inf

    return sorted(range(len(task.steps)), key=mean_time)

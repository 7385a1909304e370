"""Turns the truth and predictions into the lanes that timelines.js draws.

Each function gives one lane for each video, by name. Its `places` say where each step or cluster
stands in the page's legend, which gives it its colour and number.
"""

from statistics import mode
from typing import TypedDict

import numpy as np

from procbench import BACKGROUND, Ints, Prediction, Record, Task, Video
from procbench_leaderboard.report.sampling import evenly_spaced_indices

_MOST_RUNS = 300  # A screen can't show more.


class Lane(TypedDict):
    """One bar: the truth, or one method's prediction, for one video."""

    runs: list[int]
    """A place in the legend and a length, then the next place and length, and so on."""
    seen: list[float]
    """Where the seen representatives lie, in percent of the video."""
    found: list[float]
    """The same for those that the method chose."""


class VideoTimeline(TypedDict):
    video: str
    lanes: list[Lane]


def truth_lanes(task: Task, places: Ints) -> dict[str, Lane]:
    return {name: _lane(places[truth]) for name, truth in _truth_by_video(task).items()}


def cluster_lanes(record: Record, prediction: Prediction, places: Ints) -> dict[str, Lane]:
    videos = zip(record.videos, prediction.labels, strict=True)
    return {video.name: _lane(places[clusters]) for video, clusters in videos}


def representative_lanes(
    record: Record, prediction: Prediction, task: Task, places: Ints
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
        lane = _lane(places[video.expand(segment_steps)])

        middles = (video.bounds[:-1] + video.bounds[1:]) / 2
        percentages = np.round(100 * middles / video.rows, 1)
        lane["seen"] = percentages[seen].tolist()
        lane["found"] = percentages[np.setdiff1d(representatives, seen)].tolist()
        lanes[video.name] = lane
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


def _lane(places: Ints) -> Lane:
    """Run-length encodes the place of each row of a video."""
    if len(_run_starts(places)) > _MOST_RUNS:
        places = places[evenly_spaced_indices(len(places), _MOST_RUNS)]
    starts = _run_starts(places)
    lengths = np.diff(starts, append=len(places))
    runs = np.column_stack([places[starts], lengths])
    return Lane(runs=runs.ravel().tolist(), seen=[], found=[])


def _run_starts(values: Ints) -> Ints:
    changes = np.flatnonzero(np.diff(values)) + 1
    return np.insert(changes, 0, 0)

"""Packs lanes into the JSON that timelines.js draws."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from procbench_leaderboard.report.lanes import Lane, runs
from procbench_leaderboard.report.sampling import evenly_spaced_indices

_MOST_RUNS = 300  # A screen can't show more.


class PackedLane(TypedDict):
    runs: list[int]
    """A place in the legend and a length, then the next place and length, and so on."""
    seen: list[float]
    """Where the seen representatives lie, in percent of the video."""
    found: list[float]
    """The same for those that the method chose."""
    missed: list[int]
    """The places of the video's true steps of which it got no row right."""


class VideoTimeline(TypedDict):
    video: str
    rows: int
    seconds: float | None
    """None without the data, which alone knows the rows' rate."""
    lanes: list[PackedLane]


def video_timeline(
    video: str, lanes: Sequence[Lane], truth: Lane | None, fps: float | None
) -> VideoTimeline:
    rows = len(lanes[0].places)
    seconds = None if fps is None else round(rows / fps, 3)
    packed = [_pack(lane, truth) for lane in lanes]
    return VideoTimeline(video=video, rows=rows, seconds=seconds, lanes=packed)


def _pack(lane: Lane, truth: Lane | None) -> PackedLane:
    places = lane.places
    starts, lengths = runs(places)
    if len(starts) > _MOST_RUNS:
        places = places[evenly_spaced_indices(len(places), _MOST_RUNS)]
        starts, lengths = runs(places)
    return PackedLane(
        runs=np.column_stack([places[starts], lengths]).ravel().tolist(),
        seen=[round(100 * share, 1) for share in lane.seen],
        found=[round(100 * share, 1) for share in lane.found],
        missed=[] if truth is None else _missed(lane, truth),
    )


def _missed(lane: Lane, truth: Lane) -> list[int]:
    in_a_step = truth.places >= 0
    hits = np.bincount(truth.places[in_a_step], weights=(lane.places == truth.places)[in_a_step])
    rows = np.bincount(truth.places[in_a_step])
    return [int(place) for place in np.flatnonzero((rows > 0) & (hits == 0))]

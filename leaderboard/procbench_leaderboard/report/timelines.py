"""One task of one table: its timelines, learned procedures and matchings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

import numpy as np

import procbench.metrics
from procbench import BACKGROUND, InputError, Ints, Prediction, Record, Task, Video
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import BLANK, Cell, Grid, percent
from procbench_leaderboard.report.truth import Labels

UNMATCHED = -2
_MOST_RUNS = 300


class Lane(TypedDict):
    """One bar of a video, as timelines.js reads it. Steps are places in the page's legend."""

    runs: list[int]
    """A step and a length, then the next step and length, and so on."""
    seen: list[float]
    found: list[float]
    """Where representatives lie, in percent of the video."""


class Strip(TypedDict):
    video: str
    lanes: list[Lane]


@dataclass
class TaskView:
    name: str
    steps: list[str] = field(default_factory=list)
    """In their usual order, where the truth is at hand."""
    lanes: list[str] = field(default_factory=list)
    strips: list[Strip] = field(default_factory=list)
    videos: int = 0
    procedures: list[tuple[str, list[int]]] = field(default_factory=list)
    matching: Grid | None = None
    gaps: list[str] = field(default_factory=list)
    """What can't be drawn, and why."""


def task_view(ranking: Ranking, name: str, folder: Path, labels: Labels) -> TaskView:
    """The task under each row's first seed."""
    records = [
        (standing.row.name, units[0])
        for standing in ranking.standings
        if (units := [unit for (task, _), unit in standing.row.units.items() if task == name])
    ]
    view = TaskView(name)
    if not records:
        view.gaps.append("No method finished this task.")
        return view

    first = records[0][1]
    task = None
    try:
        task = labels.task(first)
    except InputError as error:
        view.gaps.append(f"The truth isn't drawn. {error} Point to the data with --data PATH.")
    order = list(range(len(first.steps))) if task is None else _usual_order(task)
    # Indexing with BACKGROUND, which is -1, gives the last item: BACKGROUND again.
    places = np.append(np.argsort(order), BACKGROUND)
    view.steps = [first.steps[step] for step in order]

    names = [video.name for video in first.videos]
    lanes: list[Mapping[str, Lane]] = []
    if task is not None:
        view.lanes.append("Truth")
        lanes.append({name: _lane(places[truth]) for name, (_, truth) in _by_name(task).items()})
    matchings, lost = [], False
    for label, record in records:
        prediction = procbench.read_prediction(folder, record)
        if record.track == "discovery":
            matched = procbench.metrics.match(ranking.metric, record.overlap_counts())
            colours = _colours(record, matched, places)
            matchings.append([Cell(label), *_matching(record, matched, order)])
            if record.procedure:
                view.procedures.append((label, colours[list(record.procedure)].tolist()))
        if prediction is None:
            lost = True
        elif record.track == "discovery":
            view.lanes.append(label)
            pairs = zip(record.videos, prediction.labels, strict=True)
            lanes.append({video.name: _lane(colours[ids]) for video, ids in pairs})
        elif task is not None:
            view.lanes.append(label)
            lanes.append(_completion_lanes(record, prediction, task, places))

    if lost:
        view.gaps.append("Some records have no prediction file beside them, so no timeline.")
    if lanes:
        view.strips = [Strip(video=name, lanes=[it[name] for it in lanes]) for name in names]
    view.videos = len(names)
    if matchings:
        header = ["Method", *(f"Step {place + 1}" for place in range(len(order)))]
        note = "Each step's intersection over union with its cluster, and that cluster's id."
        view.matching = Grid(f"The matching under {ranking.metric}", header, matchings, [note])
    return view


def _by_name(task: Task) -> dict[str, tuple[Video, Ints]]:
    pairs = zip(task.videos, task.truth or (), strict=True)
    return {video.name: (video, truth) for video, truth in pairs}


def _usual_order(task: Task) -> list[int]:
    """The steps, by their mean place in time. Those that these videos lack come last."""
    truth = np.concatenate(task.truth or ())
    time = np.concatenate([np.linspace(0, 1, video.rows) for video in task.videos])
    times = [time[truth == step] for step in range(len(task.steps))]
    means = [it.mean() if it.size else np.inf for it in times]
    return sorted(range(len(means)), key=means.__getitem__)


def _colours(record: Record, matched: Mapping[int, int], places: Ints) -> Ints:
    """For each cluster, its step's place in the legend. The last item is for background."""
    clusters = range(record.clusters)
    colours = [places[matched[it]] if it in matched else UNMATCHED for it in clusters]
    return np.array([*colours, BACKGROUND])


def _matching(record: Record, matched: Mapping[int, int], order: Sequence[int]) -> list[Cell]:
    both = record.overlap_counts().sum(axis=0)
    either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
    cells = {}
    for cluster, step in matched.items():
        overlap = float(both[cluster, step] / max(either[cluster, step], 1))
        cells[step] = Cell(percent(overlap), round(overlap, 4), f"#{cluster}")
    return [cells.get(step, BLANK) for step in order]


def _completion_lanes(
    record: Record, prediction: Prediction, task: Task, places: Ints
) -> dict[str, Lane]:
    """Each segment takes the colour of the step that its representative lies in."""
    lanes, videos = {}, _by_name(task)
    parts = prediction.representatives, prediction.assignment, prediction.seen
    for scored, chosen, assignment, seen in zip(record.videos, *parts, strict=True):
        video, truth = videos[scored.name]
        bounds = video.bounds
        steps = np.full(video.segments, BACKGROUND)
        for segment in chosen:
            rows = truth[bounds[segment] : bounds[segment + 1]]
            steps[segment] = Counter(rows.tolist()).most_common(1)[0][0]
        middles = np.round(50 * (bounds[:-1] + bounds[1:]) / video.rows, 1)
        lanes[video.name] = _lane(places[video.expand(steps[assignment])])
        lanes[video.name]["seen"] = middles[seen].tolist()
        lanes[video.name]["found"] = middles[np.setdiff1d(chosen, seen)].tolist()
    return lanes


def _lane(steps: Ints) -> Lane:
    if np.count_nonzero(np.diff(steps)) >= _MOST_RUNS:  # Finer than a screen can show.
        steps = steps[np.linspace(0, len(steps) - 1, _MOST_RUNS).round().astype(int)]
    starts = np.flatnonzero(np.diff(steps, prepend=steps[0] - 1))
    runs = np.column_stack([steps[starts], np.diff(starts, append=len(steps))])
    return Lane(runs=runs.ravel().tolist(), seen=[], found=[])

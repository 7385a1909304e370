"""One task of one table: its legend, timelines, learned procedures and matchings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

import procbench.metrics
from procbench import BACKGROUND, InputError, Ints, PredictionIndex, Record, Task
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import BLANK, Cell, Grid, percent
from procbench_leaderboard.report import timelines
from procbench_leaderboard.report.timelines import Lane, VideoTimeline
from procbench_leaderboard.report.truth import TruthFinder

UNMATCHED = -2
"""The place in the legend of a cluster with no step."""

_NO_PREDICTION = "Some records have no prediction file beside them, so no timeline."


@dataclass
class ReportTask:
    """Steps are numbered by their place in the legend."""

    name: str
    steps: list[str] = field(default_factory=list)
    """The legend. It follows the steps' usual order, where the truth is at hand."""
    lane_names: list[str] = field(default_factory=list)
    timelines: list[VideoTimeline] = field(default_factory=list)
    videos: int = 0
    """How many it has, whether or not the page has room for their timelines."""
    procedures: list[tuple[str, list[int]]] = field(default_factory=list)
    matching: Grid | None = None
    warnings: list[str] = field(default_factory=list)
    """What can't be drawn, and why."""


def lay_out_task(
    ranking: Ranking, name: str, predictions: PredictionIndex, truth_finder: TruthFinder
) -> ReportTask:
    """The task under each row's first seed."""
    records = _first_records(ranking, name)
    if not records:
        return ReportTask(name, warnings=["No method finished this task."])
    _, example = records[0]
    shown = ReportTask(name, videos=len(example.videos))

    try:
        task = truth_finder.find(example)
        step_order = _usual_order(task)
    except InputError as error:
        task = None
        step_order = list(range(len(example.steps)))
        shown.warnings.append(f"The truth isn't drawn. {error} Point to the data with --data PATH.")
    shown.steps = [example.steps[step] for step in step_order]
    # Indexing with BACKGROUND, which is -1, gives the last item: BACKGROUND again.
    step_places = np.append(np.argsort(step_order), BACKGROUND)

    lanes: list[tuple[str, Mapping[str, Lane]]] = []
    if task is not None:
        lanes.append(("Truth", timelines.truth_lanes(task, step_places)))
    matchings = []
    for row_name, record in records:
        prediction = predictions.read(record)
        if prediction is None and _NO_PREDICTION not in shown.warnings:
            shown.warnings.append(_NO_PREDICTION)

        if ranking.table.track.finds_procedure:
            matching = procbench.metrics.match(ranking.metric, record.overlap_counts())
            matchings.append([Cell(row_name), *_matching_cells(record, matching, step_order)])
            places = _cluster_places(record, matching, step_places)
            if record.procedure:
                shown.procedures.append((row_name, places[list(record.procedure)].tolist()))
            if prediction is not None:
                lanes.append((row_name, timelines.cluster_lanes(record, prediction, places)))
        elif prediction is not None and task is not None:
            by_video = timelines.representative_lanes(record, prediction, task, step_places)
            lanes.append((row_name, by_video))

    if matchings:
        shown.matching = _matching_grid(ranking.metric, matchings, len(step_order))
    if lanes:
        shown.lane_names = [lane_name for lane_name, _ in lanes]
        for video in example.videos:
            video_lanes = [by_video[video.name] for _, by_video in lanes]
            shown.timelines.append(VideoTimeline(video=video.name, lanes=video_lanes))
    return shown


def _first_records(ranking: Ranking, task: str) -> list[tuple[str, Record]]:
    """Each row's name, with its first finished record of the task."""
    found = []
    for row in ranking.rows:
        records = [record for record in row.records.values() if record.task == task]
        if records:
            found.append((row.label, records[0]))
    return found


def _usual_order(task: Task) -> list[int]:
    """The steps, by their mean place in time. Those that these videos lack come last."""
    truth = np.concatenate(task.truth or ())
    time = np.concatenate([np.linspace(0, 1, video.rows) for video in task.videos])

    def mean_time(step: int) -> float:
        times = time[truth == step]
        return float(times.mean()) if times.size else np.inf

    return sorted(range(len(task.steps)), key=mean_time)


def _cluster_places(record: Record, matching: Mapping[int, int], step_places: Ints) -> Ints:
    """For each cluster, its step's place in the legend. The last item is for background."""
    places = np.full(record.clusters + 1, UNMATCHED)
    places[BACKGROUND] = BACKGROUND
    for cluster, step in matching.items():
        places[cluster] = step_places[step]
    return places


def _matching_cells(
    record: Record, matching: Mapping[int, int], step_order: Sequence[int]
) -> list[Cell]:
    intersection = record.overlap_counts().sum(axis=0)  # Clusters x steps.
    cluster_sizes = intersection.sum(axis=1, keepdims=True)
    step_sizes = intersection.sum(axis=0)
    union = cluster_sizes + step_sizes - intersection
    cells = {}
    for cluster, step in matching.items():
        iou = float(intersection[cluster, step] / max(union[cluster, step], 1))
        cells[step] = Cell(percent(iou), value=round(iou, 4), detail=f"#{cluster}")
    return [cells.get(step, BLANK) for step in step_order]


def _matching_grid(metric: str, rows: Sequence[Sequence[Cell]], steps: int) -> Grid:
    return Grid(
        title=f"The matching under {metric}",
        header=["Method", *(f"Step {number}" for number in range(1, steps + 1))],
        rows=rows,
        notes=["Each step's intersection over union with its cluster, and that cluster's id."],
    )

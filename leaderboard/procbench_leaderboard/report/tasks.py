"""One task of one table: its legend, timelines, learned procedures, missed steps and matchings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from procbench import InputError, Ints, PredictionIndex, Record, Task
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.ranking.steps import cluster_steps, confusion, step_ious
from procbench_leaderboard.render.cells import BLANK, Cell, Grid, percent
from procbench_leaderboard.report.lanes import Lane, Legend, predicted_lanes, truth_lanes
from procbench_leaderboard.report.timelines import VideoTimeline, video_timeline
from procbench_leaderboard.report.truth import TruthFinder

MISSED_BELOW = 0.05
"""A step with a lower intersection over union is called missed. Chance gives most steps a few
rows, so zero would name almost none."""

_NO_PREDICTION = "Some records have no prediction file beside them, so no timeline."


@dataclass
class ReportTask:
    """Steps are numbered by their place in the legend."""

    name: str
    steps: list[str] = field(default_factory=list)
    """The legend."""
    lane_names: list[str] = field(default_factory=list)
    has_truth: bool = False
    """Whether the first lane is the truth."""
    timelines: list[VideoTimeline] = field(default_factory=list)
    videos: int = 0
    """How many it has, whether or not the page has room for their timelines."""
    procedures: list[tuple[str, list[int], int]] = field(default_factory=list)
    """Each row's name, its procedure, and how many clusters it used."""
    missed: list[tuple[str, list[int]]] = field(default_factory=list)
    """Each row's name, with the steps that it missed."""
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
    except InputError as error:
        task = None
        shown.warnings.append(f"The truth isn't drawn. {error} Point to the data with --data PATH.")
    legend = Legend(example, task)
    shown.steps = legend.names
    if not ranking.table.track.finds_representatives:
        _add_matchings(shown, records, ranking, legend)

    lanes = []
    for row_name, record in records:
        prediction = predictions.read(record)
        if prediction is not None:
            by_video = predicted_lanes(record, prediction, ranking.metric, task, legend)
            if by_video:
                lanes.append((row_name, by_video))
        elif _NO_PREDICTION not in shown.warnings:
            shown.warnings.append(_NO_PREDICTION)
    _add_timelines(shown, [video.name for video in example.videos], lanes, task, legend)
    return shown


def _first_records(ranking: Ranking, task: str) -> list[tuple[str, Record]]:
    """Each row's name, with its first finished record of the task."""
    found = []
    for row in ranking.rows:
        records = [record for record in row.records.values() if record.task == task]
        if records:
            found.append((row.label, records[0]))
    return found


def _add_timelines(
    shown: ReportTask,
    videos: Sequence[str],
    lanes: Sequence[tuple[str, Mapping[str, Lane]]],
    task: Task | None,
    legend: Legend,
) -> None:
    truth: dict[str, Lane] = {}
    fps: dict[str, float] = {}
    if task is not None:
        truth = truth_lanes(task, legend)
        fps = {video.name: video.fps for video in task.videos}
        lanes = [("Truth", truth), *lanes]
        shown.has_truth = True
    if not lanes:
        return
    shown.lane_names = [name for name, _ in lanes]
    for video in videos:
        own = [by_video[video] for _, by_video in lanes]
        shown.timelines.append(video_timeline(video, own, truth.get(video), fps.get(video)))


def _add_matchings(
    shown: ReportTask, records: Sequence[tuple[str, Record]], ranking: Ranking, legend: Legend
) -> None:
    """All that the records tell without their predictions."""
    # Without a procedure, the predictions name steps, and no cluster was matched.
    has_clusters = ranking.table.track.finds_procedure
    columns = []
    for row_name, record in records:
        steps = cluster_steps(record, ranking.metric)
        ious = step_ious(confusion(record, steps))
        details = _cluster_ids(steps, legend) if has_clusters else {}
        columns.append([_iou_cell(ious.get(step), details.get(step, "")) for step in legend.order])
        missed = np.array([step for step, iou in ious.items() if iou < MISSED_BELOW], dtype=int)
        shown.missed.append((row_name, sorted(legend.places(missed).tolist())))
        if record.procedure:
            procedure = legend.places(steps[list(record.procedure)])
            shown.procedures.append((row_name, procedure.tolist(), record.clusters_used))
    names = [Cell(f"{place}. {name}") for place, name in enumerate(legend.names, start=1)]
    notes = ["Each step's intersection over union. A dash means that these videos lack the step."]
    if has_clusters:
        notes.append("The id of the step's cluster follows it.")
    shown.matching = Grid(
        title=f"The matching under {ranking.metric}" if has_clusters else "Scores by step",
        header=["Step", *(row_name for row_name, _ in records)],
        rows=list(zip(names, *columns, strict=True)),
        notes=notes,
    )


def _cluster_ids(steps_of_clusters: Ints, legend: Legend) -> dict[int, str]:
    """By step."""
    ids = {step: f"#{cluster}" for cluster, step in enumerate(steps_of_clusters.tolist())}
    return {step: ids.get(step, "no cluster") for step in legend.order}


def _iou_cell(iou: float | None, detail: str) -> Cell:
    if iou is None:
        return BLANK
    return Cell(percent(iou), value=round(iou, 4), detail=detail)

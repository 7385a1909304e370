"""Reads predictions that were made elsewhere, and turns their names into ids."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from procbench import io
from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.contracts.data import Task
from procbench.errors import InputError
from procbench.metrics.overlaps import first_rows, joined
from procbench.planning.request import MAX_STEPS
from procbench.registry.datasets import subset
from procbench.tracks.extra_metrics import call_metrics
from procbench.tracks.inputs import true_steps, truth_of


@dataclass(frozen=True)
class PredictedTask:
    """A task cut down to the videos that have a prediction, and those predictions."""

    task: Task
    labels: list[io.Labels]


def read_outside(folder: Path, tasks: Sequence[Task], mismatch: str) -> list[PredictedTask]:
    if not folder.is_dir():
        raise InputError(f"There is no folder of predictions {folder}.")
    files = io.find_predictions(folder, tasks)
    predicted = []
    for task in tasks:
        found = {}
        for index, video in enumerate(task.videos):
            path = files.get((task.name, video.name))
            labels = None if path is None else io.read_prediction(path, video, mismatch=mismatch)
            if labels is not None:
                found[index] = labels
        covered = subset(task, list(found))
        if found and true_steps(covered):
            predicted.append(PredictedTask(covered, list(found.values())))
    if not predicted:
        example = Path(folder, tasks[0].name, f"{tasks[0].videos[0].name}.txt")
        raise InputError(f"{folder} has no prediction for any video. One would be {example}.")
    return predicted


def coverage_notes(predicted: Sequence[PredictedTask], tasks: Sequence[Task]) -> list[str]:
    """What the predictions leave out of the tasks that were asked for."""
    scored, short = 0, 0
    for own in predicted:
        for video, labels in zip(own.task.videos, own.labels, strict=True):
            scored += 1
            if len(labels.ids) != video.rows:
                short += 1
    wanted = sum(len(task.videos) for task in tasks)
    notes = []
    if scored < wanted:
        notes.append(f"The predictions cover {scored} of {wanted} videos.")
    if short:
        notes.append(f"{short} predictions end early; the rest of their rows count as background.")
    return notes


def as_clusters(
    predicted: PredictedTask, background: Collection[str], steps: int | None
) -> tuple[list[Ints], int]:
    """Each video's clusters, numbered by first use, and how many there are."""
    task = predicted.task
    ids: dict[str, int] = {}
    clusters = [
        _numbered(labels, video.rows, ids, background)
        for labels, video in zip(predicted.labels, task.videos, strict=True)
    ]
    if len(ids) > (steps or MAX_STEPS):
        limit = f"--steps is {steps}" if steps else f"the limit is {MAX_STEPS:,}"
        raise InputError(f"The predictions for {task.name} use {len(ids)} clusters, but {limit}.")
    return clusters, len(ids)


def named_scores(
    predicted: Sequence[PredictedTask], background: Collection[str], metrics: Sequence[str]
) -> dict[str, float]:
    """The metrics that compare names, over all videos at once."""
    if not metrics:
        return {}
    step_names = sorted({step for own in predicted for step in own.task.steps})
    ids = {step: index for index, step in enumerate(step_names)}
    truth, prediction = [], []
    for own in predicted:
        for true, labels in zip(truth_of(own.task), own.labels, strict=True):
            truth.append(_numbered(io.Labels(own.task.steps, true), len(true), ids, ()))
            prediction.append(_numbered(labels, len(true), ids, background))
    rows = joined(prediction)
    names_a_step = ((rows >= 0) & (rows < len(step_names))).any()
    if len(ids) > len(step_names) and not names_a_step:
        raise InputError(
            f"{metrics[0]} compares names, but the predictions use none of the steps' names, "
            f"such as {step_names[0]!r}."
        )
    return call_metrics(metrics, truth, prediction)


def _numbered(
    labels: io.Labels, rows: int, ids: dict[str, int], background: Collection[str]
) -> Ints:
    """The rows under `ids`, which gains each new name when it is first used."""
    given = np.full(rows, BACKGROUND)
    given[: len(labels.ids)] = labels.ids[:rows]
    used, first = first_rows(given)
    table = np.full(len(labels.names) + 1, BACKGROUND, dtype=np.int32)
    for index in used[np.argsort(first)].tolist():
        if index != BACKGROUND and labels.names[index].lower() not in background:
            table[index] = ids.setdefault(labels.names[index], len(ids))
    return table.take(given)

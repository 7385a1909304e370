"""Reads predictions that were made elsewhere, and turns their names into ids."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from procbench import io
from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.contracts.data import Dataset, Task
from procbench.contracts.specs import DatasetSpec
from procbench.errors import InputError
from procbench.io.predictions import collect_predictions, fit_prediction
from procbench.metrics.overlaps import first_rows, joined
from procbench.planning.request import MAX_STEPS
from procbench.registry.datasets import subset
from procbench.registry.plugins import find
from procbench.registry.targets import load_target
from procbench.tracks.extra_metrics import call_metrics
from procbench.tracks.inputs import true_steps, truth_of

log = logging.getLogger("procbench")

_PREDICTIONS_ONLY = "predictions."
_UNUSED_NAMED = 20


@dataclass(frozen=True)
class PredictedTask:
    """A task cut down to the videos that have a prediction, and those predictions."""

    task: Task
    labels: list[io.Labels]


def split_options(
    dataset: str | Dataset, options: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The `-o` options that go to the dataset, and those that are only for the predictions."""
    if isinstance(dataset, Dataset):
        return dict(options), {}
    fields = load_target(find(DatasetSpec, dataset).target).model_fields
    for_dataset, for_predictions = {}, {}
    for name, value in options.items():
        is_label_option = name in io.LabelOptions.model_fields
        if name.startswith(_PREDICTIONS_ONLY) or (is_label_option and name not in fields):
            for_predictions[name] = value
        else:
            for_dataset[name] = value
    return for_dataset, for_predictions


def prediction_options(dataset: Dataset, own: Mapping[str, Any]) -> io.LabelOptions:
    """What is stated for the labels holds for predictions too, unless `own` says otherwise."""
    values = dict(dataset.label_options)
    for name in sorted(own, key=lambda name: name.startswith(_PREDICTIONS_ONLY)):
        values[name.removeprefix(_PREDICTIONS_ONLY)] = own[name]
    return io.LabelOptions.parse(values, kind="prediction option")


def read_outside(
    folder: Path, tasks: Sequence[Task], mismatch: str, options: io.LabelOptions
) -> tuple[list[PredictedTask], list[str]]:
    """The predictions in a folder or in one file, and notes on what was assumed in reading them."""
    if not folder.exists():
        raise InputError(f"There is no folder of predictions {folder}.")
    try:
        files = collect_predictions(folder, tasks, options)
    except InputError as error:
        stated = [name for name in ("columns", "unit", "tier") if name in options.changed()]
        if not stated:
            raise
        raise InputError(
            f"{error} It was read with the option {stated[0]}; "
            f"-o {_PREDICTIONS_ONLY}{stated[0]}=none takes that back for predictions."
        ) from None
    predicted = []
    assumed: Counter[str] = Counter()
    for task in tasks:
        found = {}
        for index, video in enumerate(task.videos):
            annotation = files.annotations.get((task.name, video.name))
            if annotation is None:
                continue
            labels, notes = fit_prediction(annotation, video, options, mismatch)
            assumed.update(notes)
            if labels is not None:
                found[index] = labels
        covered = subset(task, list(found))
        if found and true_steps(covered):
            predicted.append(PredictedTask(covered, list(found.values())))
    _name_unused(files.unused)
    if not predicted:
        example = Path(folder, tasks[0].name, f"{tasks[0].videos[0].name}.txt")
        raise InputError(f"{folder} has no prediction for any video. One would be {example}.")
    return predicted, [f"{note} ({count:,} of the predictions)." for note, count in assumed.items()]


def _name_unused(reasons: Mapping[Path, str]) -> None:
    paths_by_reason = defaultdict(list)
    for path, reason in reasons.items():
        paths_by_reason[reason].append(str(path))
    for reason, paths in paths_by_reason.items():
        more = len(paths) - _UNUSED_NAMED
        ending = f" and {more:,} more" if more > 0 else ""
        log.warning("Not used: %s%s (%s).", ", ".join(paths[:_UNUSED_NAMED]), ending, reason)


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

"""Scores discovery predictions that were made elsewhere. It needs no features and no torch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from procbench import io
from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.contracts.data import Task
from procbench.contracts.method import Discovery
from procbench.contracts.specs import MetricSpec
from procbench.errors import InputError
from procbench.metrics.order import usual_order
from procbench.metrics.overlaps import first_rows, joined
from procbench.planning.request import MAX_STEPS, listed, whole_number
from procbench.planning.resolve import choose_data, choose_metrics
from procbench.registry.datasets import subset
from procbench.results.fingerprints import fingerprint
from procbench.results.outcome import Outcome, average
from procbench.results.provenance import score_command
from procbench.results.record import Fingerprint, MethodInfo, Record, Settings
from procbench.tracks.discovery import call_metrics, score_discovery, true_steps, truth_of


def score(
    predictions: str | Path,
    dataset: str,
    *,
    data: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    tasks: str | Sequence[str] | None = None,
    steps: int | None = None,
    metrics: str | Sequence[str] | None = None,
    name: str | None = None,
    out: str | Path = "results",
) -> Outcome:
    """Score a folder of predictions, on the videos that it covers.

    With a `name`, the result is saved in `out` and joins the leaderboard as outside predictions.
    """
    folder = Path(predictions).expanduser()
    steps = None if steps is None else whole_number("--steps", steps, MAX_STEPS)
    extras = choose_metrics(listed(metrics))
    if wrong := [spec.name for spec in extras if spec.track != "discovery"]:
        raise InputError(f"{wrong[0]} is a completion metric, and these are discovery predictions.")
    if name is not None and not name.strip():
        raise InputError("--name must not be empty.")
    chosen = choose_data(dataset, data, options or {})
    asked = chosen.tasks(listed(tasks))
    mismatch = chosen.info.options.get("mismatch", "error")
    covered, labels, notes = _read(folder, asked, mismatch)
    background = {label.lower() for label in (*chosen.dataset.background, *io.DEFAULT_BACKGROUND)}
    background -= {step.lower() for task in asked for step in task.steps}

    shared = Record(
        track="discovery",
        method=MethodInfo(name=name or folder.resolve().name, outside=True),
        dataset=chosen.info.model_copy(update={"notes": (*chosen.info.notes, *notes)}),
        settings=Settings(steps=steps),
        task="",
        seed=0,
        cohort={task.name: Fingerprint(labels=fingerprint(task)) for task in covered},
        pooled_scores=_pooled(covered, labels, background, [s for s in extras if s.named]),
    )
    command = score_command(shared, folder, tuple(spec.name for spec in extras))
    matched = tuple(spec.name for spec in extras if not spec.named)
    records, answers = [], []
    for task, videos in zip(covered, labels, strict=True):
        answer, clusters = _as_clusters(task, videos, background, steps)
        scores, counts = score_discovery(task, answer, clusters, matched)
        fields = {"task": task.name, "steps": task.steps, "clusters": clusters, "command": command}
        fields |= {"scores": scores, "videos": counts, "procedure": answer.procedure}
        records.append(shared.model_copy(update=fields))
        answers.append(answer)
    outcome = Outcome(results=[average(records, list(shared.cohort), 1)], ran=len(records))
    if name is None:
        return outcome
    from procbench.api.submission import save_outside

    return replace(outcome, baselines=save_outside(Path(out), covered, records, answers, matched))


def _read(
    folder: Path, tasks: Sequence[Task], mismatch: str
) -> tuple[list[Task], list[list[io.Labels]], list[str]]:
    """The tasks cut down to the videos that have a prediction, those predictions, and notes."""
    if not folder.is_dir():
        raise InputError(f"There is no folder of predictions {folder}.")
    files = io.find_predictions(folder, tasks)
    covered, labels, uneven = [], [], 0
    for task in tasks:
        found = {}
        for index, video in enumerate(task.videos):
            path = files.get((task.name, video.name))
            if path and (read := io.read_prediction(path, video, mismatch=mismatch)) is not None:
                found[index] = read
                uneven += len(read.ids) != video.rows
        if found and true_steps(part := subset(task, list(found))):
            covered.append(part)
            labels.append(list(found.values()))
    if not covered:
        example = Path(folder, tasks[0].name, f"{tasks[0].videos[0].name}.txt")
        raise InputError(f"{folder} has no prediction for any video. One would be {example}.")
    scored, wanted = (sum(len(task.videos) for task in some) for some in (covered, tasks))
    notes = [f"The predictions cover {scored} of {wanted} videos."] if scored < wanted else []
    if uneven:
        notes.append(f"{uneven} predictions end early; the rest of their rows count as background.")
    return covered, labels, notes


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


def _as_clusters(
    task: Task, videos: Sequence[io.Labels], background: Collection[str], steps: int | None
) -> tuple[Discovery, int]:
    ids: dict[str, int] = {}
    pairs = zip(videos, task.videos, strict=True)
    labels = [_numbered(own, video.rows, ids, background) for own, video in pairs]
    if len(ids) > (steps or MAX_STEPS):
        limit = f"--steps is {steps}" if steps else f"the limit is {MAX_STEPS:,}"
        raise InputError(f"The predictions for {task.name} use {len(ids)} clusters, but {limit}.")
    return Discovery(labels, tuple(usual_order(labels))), steps or len(ids)


def _pooled(
    tasks: Sequence[Task],
    labels: Sequence[Sequence[io.Labels]],
    background: Collection[str],
    specs: Sequence[MetricSpec],
) -> dict[str, float]:
    """The metrics that compare names, over all videos at once."""
    if not specs:
        return {}
    ids = {step: i for i, step in enumerate(sorted({s for task in tasks for s in task.steps}))}
    known, truth, predicted = len(ids), [], []
    for task, videos in zip(tasks, labels, strict=True):
        for true, own in zip(truth_of(task), videos, strict=True):
            truth.append(_numbered(io.Labels(task.steps, true), len(true), ids, ()))
            predicted.append(_numbered(own, len(true), ids, background))
    every = joined(predicted)
    if len(ids) > known and not ((every >= 0) & (every < known)).any():
        raise InputError(
            f"{specs[0].name} compares names, but the predictions use none of the steps' names, "
            f"such as {next(iter(ids))!r}."
        )
    return call_metrics([spec.name for spec in specs], truth, predicted)

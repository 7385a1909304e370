"""Scores discovery predictions that were made elsewhere. It needs no features and no torch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, cast

from procbench import io
from procbench.api.arrays import Arrays, read_arrays
from procbench.api.outside import (
    PredictedTask,
    as_clusters,
    coverage_notes,
    named_scores,
    prediction_options,
    read_outside,
    split_options,
)
from procbench.api.submission import save_baselines, save_submission
from procbench.cache.digest import digest
from procbench.contracts.data import Dataset
from procbench.errors import InputError, require_utf8
from procbench.planning.request import make_request
from procbench.planning.resolve import choose_data, choose_metrics, refuse_foreign_metrics
from procbench.planning.unit import Measurements, finish
from procbench.results.fingerprints import fingerprint
from procbench.results.outcome import Outcome, average
from procbench.results.prediction import Prediction
from procbench.results.provenance import score_command
from procbench.results.record import Fingerprint, MethodInfo, Settings, UnitInfo
from procbench.tracks import DISCOVERY
from procbench.tracks.inputs import Trial
from procbench.tracks.protocol import Answer, Scored

_MAX_SEED = 2**32 - 1


def score(
    predictions: str | Path | Arrays,
    dataset: str | Dataset,
    *,
    data: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    tasks: str | Sequence[str] | None = None,
    steps: int | None = None,
    metrics: str | Sequence[str] | None = None,
    name: str | None = None,
    seed: int | None = None,
    out: str | Path = "results",
) -> Outcome:
    """Score discovery predictions, on the videos that they cover.

    Args:
        predictions: A folder with one file for each video, at `<task>/<video>` or `<video>`,
            or files that hold several videos. Or one such file. Or arrays with a number or name
            for each row: `{task: {video: array}}`, `{video: array}`, or for a task a list in the
            order of its videos.
        dataset: The dataset whose labels are the truth: a registered name, or a `Dataset`.
        data: Its folder. By default, `data_folder(dataset)`.
        options: Its options. Those of `io.LabelOptions` hold for the predictions too, and with
            `predictions.` before their name only for those.
        tasks: Only these tasks.
        steps: Refuse predictions that use more clusters than this on a task.
        metrics: Registered metrics to add to the track's own.
        name: Save the result for the leaderboard under this name. It replaces earlier predictions
            of that name for the same videos.
        seed: Save them as this seed of the name's row, and keep its other seeds.
        out: The results folder, where there is a `name`.

    Returns:
        An outcome with one result and, where there is a `name`, the baselines on the same videos.

    Raises:
        InputError: An argument or a prediction file is wrong.

    Example:
        >>> import pathlib, numpy, procbench
        >>> task = procbench.load_dataset("demo").tasks[0]
        >>> pathlib.Path("perfect").mkdir()
        >>> for video, truth in zip(task.videos, task.truth):
        ...     numpy.save(f"perfect/{video.name}.npy", truth)
        >>> procbench.score("perfect", "demo", tasks=task.name).results[0].metrics["jaccard"]
        1.0
        >>> procbench.score({task.name: task.truth}, "demo").results[0].metrics["jaccard"]
        1.0
    """
    folder = Path(predictions).expanduser() if isinstance(predictions, str | PathLike) else None
    shown_name = name or ("predictions" if folder is None else folder.resolve().name)
    request = make_request(tasks=tasks, steps=steps, metrics=metrics, options=options)
    limit = request.steps[0] if request.steps else None
    if len(request.steps) > 1 or isinstance(limit, str):
        raise InputError(f"--steps takes one number here, not {steps!r}.")
    if name is not None and not name.strip():
        raise InputError("--name must not be empty.")
    require_utf8("The name", shown_name)
    if seed is not None and not (isinstance(seed, Integral) and 0 <= seed <= _MAX_SEED):
        raise InputError(f"--seed takes a whole number from 0 to {_MAX_SEED:,}, not {seed!r}.")
    refuse_foreign_metrics(request.metrics, [DISCOVERY])
    extras = choose_metrics(request.metrics)
    matched = tuple(spec.name for spec in extras if not spec.named)
    named = tuple(spec.name for spec in extras if spec.named)

    data_options, own_options = split_options(dataset, request.options)
    chosen = choose_data(dataset, data, data_options)
    asked = chosen.tasks(request.tasks)
    mismatch = chosen.info.options.get("mismatch", "error")
    label_options = prediction_options(chosen.dataset, own_options)
    reading_notes: list[str] = []
    if folder is None:
        predicted = read_arrays(cast(Arrays, predictions), asked, chosen.dataset.tasks)
    else:
        predicted, reading_notes = read_outside(folder, asked, mismatch, label_options)
    background = {label.lower() for label in (*chosen.dataset.background, *io.DEFAULT_BACKGROUND)}
    background -= {step.lower() for task in asked for step in task.steps}
    scored = [_score_task(own, background, limit, matched) for own in predicted]
    pooled_scores = named_scores(predicted, background, named)

    covered = [own.task for own in predicted]
    cohort = {task.name: Fingerprint(labels=fingerprint(task)) for task in covered}
    notes = (*chosen.info.notes, *reading_notes, *coverage_notes(predicted, asked))
    content = [(labels.names, labels.ids) for own in predicted for labels in own.labels]
    shared = UnitInfo(
        track=DISCOVERY.name,
        method=MethodInfo(name=shown_name, outside=True),
        dataset=chosen.info.model_copy(update={"notes": notes}),
        settings=Settings(steps=limit),
        task=covered[0].name,
        seed=int(seed or 0),
        cohort=cohort,
        submission=digest(cohort, chosen.info.options, content),
    )
    command = ""
    # No command can name arrays, or a dataset that was given as an object.
    if folder is not None and chosen.address is not None:
        command = score_command(shared, folder, [spec.name for spec in extras], own_options, seed)
    submission = []
    for task, scores in zip(covered, scored, strict=True):
        info = replace(shared, task=task.name, command=command)
        submission.append(finish(info, task.steps, scores, Measurements(), pooled_scores))

    records = [unit.record for unit in submission]
    baselines = []
    if name is not None:
        records = save_submission(Path(out), submission, keep_other_seeds=seed is not None)
        baselines = save_baselines(Path(out), covered, records, matched)
    result = average(records, list(cohort), seeds=1)
    return Outcome(results=[result], baselines=baselines, ran=len(records))


def _score_task(
    predicted: PredictedTask, background: Collection[str], limit: int | None, metrics: Sequence[str]
) -> Scored:
    labels, clusters = as_clusters(predicted, background, limit)
    trial = Trial(predicted.task, predicted.task.videos, Settings(steps=limit or clusters), seed=0)
    return DISCOVERY.score(trial, Answer(Prediction(labels)), metrics)

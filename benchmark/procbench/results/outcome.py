"""What a run returns: its records, averaged into rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import Any

from procbench.results.record import Record, Settings


@dataclass(frozen=True, kw_only=True)
class Result:
    """One method under one set of parameters and settings. Scores are fractions.

    Attributes:
        method: The method's name.
        params: Its parameters that differ from the defaults.
        dataset: The dataset's name.
        options: Its options that differ from the defaults.
        synthetic: Whether the data is synthetic.
        supervised_features: Whether the features were trained with labels.
        notes: What a reader of the scores should know about the data.
        track: The name of the `Track`.
        settings: `steps`, `normalize` and `seeds`; in completion also `seen` and `folds`, and in
            recognition `labelled` and `folds`.
        metrics: The mean over tasks and seeds. Empty unless every task has every seed.
        tasks: For each task that has every seed, the mean over them.
        clusters: For each such task, how many clusters hold a row with seed 0.
        procedures: For each such task, the clusters in order with seed 0.
        seconds: The method's time for all tasks, for one seed.
        records: The record of each task and seed.
        search: From `tune`, its `grid`, `metric` and `validation` tasks, and under `choices` each
            task's chosen `params`, the `tasks` that chose them and the scores of all `trials`.
    """

    method: str
    params: dict[str, Any]
    dataset: str
    options: dict[str, Any]
    synthetic: bool
    supervised_features: bool
    notes: list[str]
    track: str
    settings: dict[str, Any]
    metrics: dict[str, float]
    tasks: dict[str, dict[str, float]]
    clusters: dict[str, int]
    procedures: dict[str, list[int]]
    seconds: float
    records: list[Record] = field(repr=False)
    search: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """All that one call of `run`, `tune` or `score` gave.

    Attributes:
        results: One for each method, set of parameters and setting that was asked for.
        skipped: The `method`, `dataset`, `task` and `reason` of what couldn't run.
        failed: The `method`, `params`, `dataset`, `settings`, `task`, `seed` and `error` of each
            unit that failed.
        baselines: The trivial baselines that were saved beside the results.
        ran: How many units called a method.
        reused: How many took a saved prediction instead.
    """

    results: list[Result]
    skipped: list[dict[str, Any]] = field(default_factory=list)
    failed: list[dict[str, Any]] = field(default_factory=list)
    baselines: list[Result] = field(default_factory=list)
    ran: int = 0
    reused: int = 0

    def as_dict(self) -> dict[str, Any]:
        """Give the outcome as `--json` prints it.

        Returns:
            Plain values under `results`, `skipped`, `failed` and `units`, without the records.
        """
        shown = [column.name for column in fields(Result) if column.name != "records"]
        results = [{name: getattr(result, name) for name in shown} for result in self.results]
        units = {"ran": self.ran, "reused": self.reused}
        return {"results": results, "skipped": self.skipped, "failed": self.failed, "units": units}


def average(records: Sequence[Record], tasks: Sequence[str], seeds: int) -> Result:
    """One row's result. `tasks` are all that it should cover."""
    first = records[0]
    complete = {}
    for task in tasks:
        finished = [record for record in records if record.task == task and record.error is None]
        if len(finished) == seeds:
            complete[task] = finished
    by_task = {task: _mean([record.scores for record in own]) for task, own in complete.items()}
    metrics = {}
    if len(complete) == len(tasks):
        metrics = _mean(list(by_task.values())) | first.pooled_scores
    return Result(
        method=first.method.name,
        params=first.method.params,
        dataset=first.dataset.name,
        options=first.dataset.options,
        synthetic=first.dataset.synthetic,
        supervised_features=first.dataset.supervised_features,
        notes=list(first.dataset.notes),
        track=first.track,
        settings=_shown_settings(first.settings, seeds),
        metrics=metrics,
        tasks=by_task,
        clusters={task: own[0].clusters_used for task, own in complete.items()},
        procedures={task: list(own[0].procedure) for task, own in complete.items()},
        seconds=round(sum(record.seconds for record in records) / seeds, 3),
        records=list(records),
        search=_shown_search(records),
    )


def _shown_search(records: Sequence[Record]) -> dict[str, Any] | None:
    search = records[0].method.search
    if search is None:
        return None
    choices = {it.task: it.choice.model_dump(mode="json") for it in records if it.choice}
    return search.model_dump(mode="json") | {"choices": choices}


def _shown_settings(settings: Settings, seeds: int) -> dict[str, Any]:
    shown = {"steps": settings.steps, "normalize": settings.normalize, "seeds": seeds}
    if settings.seen is not None:
        shown["seen"] = int(settings.seen) if settings.seen.isdecimal() else settings.seen
        shown["folds"] = settings.folds
    if settings.labelled is not None:
        shown["labelled"] = settings.labelled
        shown["folds"] = settings.folds
    return shown


def _mean(scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Of the metrics that all have."""
    shared = [name for name in scores[0] if all(name in other for other in scores)]
    return {name: fmean(own[name] for own in scores) for name in shared}

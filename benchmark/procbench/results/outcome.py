"""What a run returns: its records, averaged into rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import TYPE_CHECKING, Any

from procbench.results.notebooks import as_frame, html_paragraph, html_table
from procbench.results.provenance import format_pairs
from procbench.results.record import Record, Settings

if TYPE_CHECKING:
    import pandas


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

    def rows(self) -> list[dict[str, Any]]:
        """List the scores of each task and seed.

        Returns:
            For each record, its `method`, `params`, `tuned`, `dataset`, `options`, `track`, each
            setting, `task`, `seed`, `seconds`, `error`, and each metric. `params` and `options`
            are text, as after `-p` and `-o`; where tuned, `params` includes the chosen ones.
        """
        return [_row(record) for record in self.records]

    def frame(self) -> "pandas.DataFrame":
        """Give `rows` as a frame. It needs pandas.

        Returns:
            A frame with a column for each key of those rows.
        """
        return as_frame(self.rows())

    def _repr_html_(self) -> str:
        lines = [*self.tasks.items(), ("mean" if self.metrics else "incomplete", self.metrics)]
        return html_table(f"{method_label(self)} on {_caption(self)}", "task", lines)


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

    def rows(self) -> list[dict[str, Any]]:
        """List the scores of each result, task and seed.

        Returns:
            The `rows` of all `results`.
        """
        return [row for result in self.results for row in result.rows()]

    def frame(self) -> "pandas.DataFrame":
        """Give `rows` as a frame. It needs pandas.

        Returns:
            A frame with a column for each key of those rows.
        """
        return as_frame(self.rows())

    def _repr_html_(self) -> str:
        # Only results on the same data and settings share a table.
        tables = defaultdict(list)
        for result in self.results:
            data = frozenset((task, it.labels) for task, it in result.records[0].cohort.items())
            tables[_caption(result), data].append((method_label(result), result.metrics))
        parts = [html_table(caption, "method", lines) for (caption, _), lines in tables.items()]
        notes = [note for result in self.results for note in result.notes]
        notes += [f"Skipped {entry['method']}: {entry['reason']}" for entry in self.skipped]
        notes += [f"Failed: {it['method']} on {it['task']}: {it['error']}" for it in self.failed]
        return "".join([*parts, *map(html_paragraph, dict.fromkeys(notes))])


def method_label(result: Result) -> str:
    words = [result.method, *format_pairs(result.params)]
    if result.search is not None:
        words.append("(tuned)")
    return " ".join(words)


def _caption(result: Result) -> str:
    settings = {name: value for name, value in result.settings.items() if value is not None}
    parts = [" ".join([result.dataset, *format_pairs(result.options)]), result.track]
    parts += format_pairs(settings)
    if result.supervised_features:
        parts.append("supervised features")
    if result.synthetic:
        parts.append("SYNTHETIC data")
    return ", ".join(parts)


def _row(record: Record) -> dict[str, Any]:
    chosen = {} if record.choice is None else record.choice.params
    about = {
        "method": record.method.name,
        "params": " ".join(format_pairs(record.method.params | chosen)),
        "tuned": record.choice is not None,
        "dataset": record.dataset.name,
        "options": " ".join(format_pairs(record.dataset.options)),
        "track": record.track,
        **dict(record.settings),
        "task": record.task,
        "seed": record.seed,
        "seconds": record.seconds,
        "error": record.error,
    }
    return about | {name: score for name, score in record.scores.items() if name not in about}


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

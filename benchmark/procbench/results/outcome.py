"""What a run returns: its records, averaged into rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import TYPE_CHECKING, Any

from procbench.results.record import Record

if TYPE_CHECKING:
    from procbench.planning.plan import Plan
    from procbench.planning.unit import Finished


@dataclass(frozen=True, kw_only=True)
class Result:
    """One method under one set of parameters and settings. Scores are fractions."""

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
    """The mean over tasks, then seeds. Empty unless every task has every seed."""
    tasks: dict[str, dict[str, float]]
    """The mean over seeds, for the tasks that have them all."""
    clusters: dict[str, int]
    procedures: dict[str, list[int]]
    """Each task's clusters in order, for seed 0."""
    seconds: float
    """The method's time for all tasks, for one seed."""
    records: list[Record] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    results: list[Result]
    skipped: list[dict[str, Any]] = field(default_factory=list)
    failed: list[dict[str, Any]] = field(default_factory=list)
    baselines: list[Result] = field(default_factory=list)
    """The trivial baselines that were saved beside the results without being asked for."""
    ran: int = 0
    reused: int = 0

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        shown = [column.name for column in fields(Result) if column.name != "records"]
        results = [{name: getattr(result, name) for name in shown} for result in self.results]
        units = {"ran": self.ran, "reused": self.reused}
        return {"results": results, "skipped": self.skipped, "failed": self.failed, "units": units}


def average(records: Sequence[Record], tasks: Sequence[str], seeds: int) -> Result:
    """One row's result. `tasks` are all that it should cover."""
    first = records[0]
    by_task = {task: [r for r in records if r.task == task and r.error is None] for task in tasks}
    whole = {task: own for task, own in by_task.items() if len(own) == seeds}
    scores = {task: _mean([record.scores for record in own]) for task, own in whole.items()}
    metrics = _mean(list(scores.values())) | first.pooled_scores if len(whole) == len(tasks) else {}
    settings = first.settings.model_dump(exclude={"seen", "folds"}) | {"seeds": seeds}
    if (seen := first.settings.seen) is not None:
        settings |= {"seen": int(seen) if seen.isdecimal() else seen, "folds": first.settings.folds}
    return Result(
        method=first.method.name,
        params=first.method.params,
        dataset=first.dataset.name,
        options=first.dataset.options,
        synthetic=first.dataset.synthetic,
        supervised_features=first.dataset.supervised_features,
        notes=list(first.dataset.notes),
        track=first.track,
        settings=settings,
        metrics=metrics,
        tasks=scores,
        clusters={task: own[0].clusters for task, own in whole.items()},
        procedures={task: list(own[0].procedure) for task, own in whole.items()},
        seconds=round(sum(record.seconds for record in records) / seeds, 3),
        records=list(records),
    )


def _mean(scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    shared = [name for name in scores[0] if all(name in other for other in scores)]
    return {name: fmean(own[name] for own in scores) for name in shared}


def summarise(
    plan: "Plan", finished: Mapping[str, "Finished"], *, ran: int, reused: int
) -> Outcome:
    outcome = Outcome(results=[], skipped=plan.skipped, ran=ran, reused=reused)
    for row in plan.rows:
        units = [finished[job.unit.key] for job in row.jobs]
        outcome.failed.extend(_failure(unit) for unit in units if unit.record.error is not None)
        tasks, seeds = [task.name for task in row.tasks], row.jobs[0].unit.record.seeds
        result = average([unit.record for unit in units], tasks, seeds)
        if result.tasks:
            (outcome.results if row.asked else outcome.baselines).append(result)
    return outcome


def _failure(unit: "Finished") -> dict[str, Any]:
    record = unit.record
    return {
        "method": record.method.name,
        "params": record.method.params,
        "dataset": record.dataset.name,
        "settings": record.settings.model_dump(),
        "task": record.task,
        "seed": record.seed,
        "error": f"On {unit.where}: {record.error}" if unit.where else record.error,
    }

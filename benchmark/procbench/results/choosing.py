"""Chooses each task's parameters from the trials of a search, and makes one row of the winners."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from procbench.cache.digest import digest
from procbench.results.record import Choice, Fingerprint, MethodInfo, Record, Search, TrialScore

TaskScores = Mapping[str, Mapping[str, float]]
"""One point's metrics on each task, as means over seeds."""


def choose(
    task: str, points: Sequence[dict[str, Any]], scores: Sequence[TaskScores], metric: str
) -> Choice:
    """The point with the best mean on all scored tasks but this one. The first wins a tie."""
    others = tuple(name for name in scores[0] if name != task)
    trials = [
        TrialScore(params=point, score=fmean(own[name][metric] for name in others))
        for point, own in zip(points, scores, strict=True)
    ]
    best = max(trials, key=lambda trial: trial.score)
    return Choice(params=best.params, tasks=others, trials=tuple(trials))


def tuned_row(
    winners: Sequence[Record],
    search: Search,
    choices: Mapping[str, Choice],
    cohort: Mapping[str, Fingerprint],
    seeds: int,
    command: str,
) -> list[Record]:
    """The records of each task's chosen parameters, as the records of one method."""
    shared = {
        # 0.1.0 would take them for a run with the default parameters.
        "format_version": 2,
        "cohort": dict(cohort),
        "seeds": seeds,
        "command": command,
        "submission": digest(search, cohort, seeds, choices),
        "key": "",
    }
    records = []
    for record in winners:
        method = _without_searched(record.method, search, [other.method for other in winners])
        own = {"method": method, "choice": choices[record.task]}
        records.append(record.model_copy(update=shared | own))
    return records


def _without_searched(method: MethodInfo, search: Search, row: Sequence[MethodInfo]) -> MethodInfo:
    """The same for every task, whatever was chosen for it."""
    update = {
        "search": search,
        "params": {name: it for name, it in method.params.items() if name not in search.grid},
        "defaults": {name: it for name, it in method.defaults.items() if name not in search.grid},
        "files": _one_hash({other.files for other in row}),
        "variant": _one_hash({other.variant for other in row}),
    }
    return method.model_copy(update=update)


def _one_hash(hashes: set[str | None]) -> str | None:
    if len(hashes) == 1:
        return next(iter(hashes))
    return digest(sorted(each or "" for each in hashes))

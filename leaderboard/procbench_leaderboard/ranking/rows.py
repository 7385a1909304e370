"""A row: one method with one set of parameters, over all tasks and seeds of a table."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, TypeVar

from procbench import Record

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
_AGREEMENT = 1e-6
_NAMED = 3


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    """The method, with the parameters that differ from its defaults."""
    example: Record
    """One of its records, for what they all share."""
    tasks: tuple[str, ...]
    seeds: tuple[int, ...]
    units: Mapping[tuple[str, int], Record]
    """The finished records, by task and seed."""
    problems: tuple[str, ...]
    """Why it has no mean and no rank."""
    commands: tuple[str, ...]

    def score(self, metric: str, task: str | None = None) -> float | None:
        """The mean over seeds, for one task or all. None unless every unit has the metric."""
        values = self._by_seed(metric, task)
        return fmean(values) if values else None

    def spread(self, metric: str, task: str | None = None) -> float | None:
        """The standard deviation over seeds."""
        values = self._by_seed(metric, task)
        return stdev(values) if len(values) > 1 else None

    @property
    def seconds(self) -> float | None:
        """The time for all tasks with one seed."""
        if self.problems or self.example.method.outside:
            return None
        return fmean(record.seconds for record in self.units.values()) * len(self.tasks)

    @property
    def metrics(self) -> set[str]:
        return {name for unit in self.units.values() for name in unit.scores | unit.pooled_scores}

    def _by_seed(self, metric: str, task: str | None) -> list[float]:
        if self.problems and task is None:
            return []
        means = []
        for seed in self.seeds:
            values = []
            for name in self.tasks if task is None else (task,):
                record = self.units.get((name, seed))
                if record is None:
                    return []
                # A pooled score covers its whole run, so it says nothing of any other set of tasks.
                whole = task is None and set(record.cohort) == set(self.tasks)
                scores = record.scores | record.pooled_scores if whole else record.scores
                if metric not in scores:
                    return []
                values.append(scores[metric])
            means.append(fmean(values))
        return means


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def value_text(value: Any) -> str:
    if value is None or value == []:
        return "none"
    if isinstance(value, list):
        return ",".join(map(value_text, value))
    return value if isinstance(value, str) else canonical(value)


def pairs(values: Mapping[str, Any]) -> list[str]:
    """Parameters or options, as they are typed after -p or -o."""
    return [f"{name}={value_text(values[name])}" for name in sorted(values)]


def some(names: Sequence[object]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(map(str, names[:_NAMED])) + more


def make_rows(records: Iterable[Record], tasks: tuple[str, ...]) -> tuple[Row, ...]:
    """The rows that records of one table make. Their order and repeats don't matter."""
    methods = grouped(
        records, lambda it: (it.method.name, canonical(it.method.params), it.method.outside)
    )
    return tuple(_row(methods[key], tasks) for key in sorted(methods))


def _row(records: list[Record], tasks: tuple[str, ...]) -> Row:
    records = sorted(records, key=_preference)
    copies = grouped(records, lambda record: (record.task, record.seed))
    chosen = [_standing(copies[unit]) for unit in sorted(copies)]
    finished = [record for record in records if record.error is None]
    seeds = sorted({*range(max(record.seeds for record in records)), *(seed for _, seed in copies)})

    problems = _failures(chosen) + _gaps(copies, tasks, seeds)
    if not all(record.videos for record in finished):
        problems.append("a record has no videos")
    if len({record.method.source for record in finished}) > 1:
        problems.append("its records come from different versions of its code")
    elif any(_disagree(record, copies[record.task, record.seed][0]) for record in finished):
        problems.append("two records of the same task and seed disagree")

    method = records[0].method
    return Row(
        name=f"{method.name} ({', '.join(pairs(method.params))})" if method.params else method.name,
        example=records[0],
        tasks=tasks,
        seeds=tuple(seeds),
        units={(record.task, record.seed): record for record in chosen if record.error is None},
        problems=tuple(problems),
        commands=_commands(chosen),
    )


def _preference(record: Record) -> tuple[Any, ...]:
    """Among copies of a unit: a finished one, the fullest, and then any fixed choice."""
    return (
        record.error is not None,
        -len(record.scores) - len(record.pooled_scores),
        -record.seeds,
        -len(record.cohort),
        record.command,
        record.seconds,
        record.model_dump_json(exclude={"videos", "cohort"}),
    )


def _standing(copies: list[Record]) -> Record:
    """A finished record supersedes a failure only of the same code: other code is the newer."""
    failures = (it for it in copies if it.error and it.method.source != copies[0].method.source)
    return next(failures, copies[0])


def _failures(records: list[Record]) -> list[str]:
    failed = [record for record in records if record.error is not None]
    if not failed:
        return []
    reason = (failed[0].error or "").strip().partition("\n")[0][:200]
    return [f"failed on {some(sorted({record.task for record in failed}))} ({reason})"]


def _gaps(units: Iterable[tuple[str, int]], tasks: Sequence[str], seeds: list[int]) -> list[str]:
    present = grouped(units, lambda unit: unit[0])
    absent = [task for task in tasks if task not in present]
    short = [task for task in tasks if 0 < len(present.get(task, ())) < len(seeds)]
    gaps = [f"no result for {some(absent)}"] if absent else []
    return gaps + ([f"fewer than its {len(seeds)} seeds for {some(short)}"] if short else [])


def _disagree(one: Record, other: Record) -> bool:
    shared = one.scores.keys() & other.scores.keys()
    return any(abs(one.scores[name] - other.scores[name]) > _AGREEMENT for name in shared)


def _commands(records: list[Record]) -> tuple[str, ...]:
    """One command, unless the row was put together from runs on different tasks."""
    commands: list[str] = []
    covered: set[tuple[str, int]] = set()
    for record in sorted(records, key=lambda it: (-it.seeds * len(it.cohort), _preference(it))):
        if (record.task, record.seed) not in covered and record.command not in ("", *commands):
            commands.append(record.command)
            covered.update((task, seed) for task in record.cohort for seed in range(record.seeds))
    return tuple(commands)

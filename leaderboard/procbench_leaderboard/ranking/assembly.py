"""Assembles a table's records into rows, and finds what keeps a row from being ranked."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from procbench import Record
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow, TaskAndSeed
from procbench_leaderboard.text import canonical_json, first_few, format_pairs

_SCORE_TOLERANCE = 1e-6
_LONGEST_REASON = 200


def make_rows(records: Iterable[Record], tasks: tuple[str, ...]) -> tuple[MethodRow, ...]:
    """The rows that the records of one table make. Their order and repeats don't matter."""
    by_row = group_by(records, _row_key)
    return tuple(_make_row(by_row[key], tasks) for key in sorted(by_row))


def _row_key(record: Record) -> tuple[str, str, bool]:
    method = record.method
    return method.name, canonical_json(method.params), method.outside


def _make_row(records: list[Record], tasks: tuple[str, ...]) -> MethodRow:
    records = sorted(records, key=_preference)
    copies = group_by(records, _task_and_seed)
    chosen = [_choose_copy(copies[unit]) for unit in sorted(copies)]
    seeds = _expected_seeds(records)
    problems = [*_failures(chosen), *_missing_results(copies, tasks, seeds), *_conflicts(records)]
    return MethodRow(
        name=_name(records[0]),
        example=records[0],
        tasks=tasks,
        seeds=seeds,
        records={_task_and_seed(record): record for record in chosen if record.error is None},
        problems=tuple(problems),
        commands=_commands(chosen),
    )


def _name(record: Record) -> str:
    method = record.method
    if not method.params:
        return method.name
    return f"{method.name} ({', '.join(format_pairs(method.params))})"


def _task_and_seed(record: Record) -> TaskAndSeed:
    return record.task, record.seed


def _expected_seeds(records: Sequence[Record]) -> tuple[int, ...]:
    """Those that a run asked for, and any others that have a record."""
    asked = range(max(record.seeds for record in records))
    found = {record.seed for record in records}
    return tuple(sorted(found.union(asked)))


def _preference(record: Record) -> tuple[Any, ...]:
    """Sorts copies of a unit: finished ones first, then the fullest, then in any fixed order."""
    return (
        record.error is not None,
        -(len(record.scores) + len(record.pooled_scores)),
        -record.seeds,
        -len(record.cohort),
        record.command,
        record.seconds,
        record.model_dump_json(exclude={"videos", "cohort"}),
    )


def _choose_copy(copies: Sequence[Record]) -> Record:
    """The preferred copy, unless other code failed on this unit.

    A unit that finishes deletes its failure, so a failure of other code is the newer of the two.
    """
    preferred = copies[0]
    for record in copies:
        if record.error and record.method.source != preferred.method.source:
            return record
    return preferred


def _failures(records: Sequence[Record]) -> list[str]:
    errors = [record.error for record in records if record.error is not None]
    if not errors:
        return []
    tasks = sorted({record.task for record in records if record.error is not None})
    first_line = errors[0].strip().partition("\n")[0]
    return [f"failed on {first_few(tasks)} ({first_line[:_LONGEST_REASON]})"]


def _missing_results(
    units: Iterable[TaskAndSeed], tasks: Sequence[str], seeds: Sequence[int]
) -> list[str]:
    seeds_found = Counter(task for task, _ in units)
    absent = [task for task in tasks if seeds_found[task] == 0]
    partial = [task for task in tasks if 0 < seeds_found[task] < len(seeds)]
    problems = []
    if absent:
        problems.append(f"no result for {first_few(absent)}")
    if partial:
        problems.append(f"fewer than its {len(seeds)} seeds for {first_few(partial)}")
    return problems


def _conflicts(records: Sequence[Record]) -> list[str]:
    """Why the finished records can't be averaged."""
    finished = [record for record in records if record.error is None]
    problems = []
    if not all(record.videos for record in finished):
        problems.append("a record has no videos")
    if len({record.method.source for record in finished}) > 1:
        problems.append("its records come from different versions of its code")
    elif any(_scores_differ(copies) for copies in group_by(finished, _task_and_seed).values()):
        problems.append("two records of the same task and seed disagree")
    return problems


def _scores_differ(copies: Sequence[Record]) -> bool:
    preferred, *others = copies
    for other in others:
        for metric in preferred.scores.keys() & other.scores.keys():
            if abs(preferred.scores[metric] - other.scores[metric]) > _SCORE_TOLERANCE:
                return True
    return False


def _commands(records: Sequence[Record]) -> tuple[str, ...]:
    """One command, unless the row was put together from runs on different tasks."""

    def widest_run_first(record: Record) -> tuple[Any, ...]:
        return -record.seeds * len(record.cohort), _preference(record)

    commands: list[str] = []
    covered: set[TaskAndSeed] = set()
    for record in sorted(records, key=widest_run_first):
        if _task_and_seed(record) in covered or not record.command:
            continue
        if record.command not in commands:
            commands.append(record.command)
            covered.update(product(record.cohort, range(record.seeds)))
    return tuple(commands)

"""Assembles a table's records into rows."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from procbench import Record, Track
from procbench_leaderboard.ranking import problems
from procbench_leaderboard.ranking.code_versions import same_code, with_code_versions
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow, TaskAndSeed, task_and_seed
from procbench_leaderboard.ranking.scorers import Scorer, choose_scorer, metrics_scored_differently
from procbench_leaderboard.text import SHORT_HASH_DIGITS, canonical_json, short_hash


def make_rows(
    records: Sequence[Record], tasks: tuple[str, ...], track: Track
) -> tuple[MethodRow, ...]:
    """The rows that the records of one table make. Their order and repeats don't matter."""
    scorer = choose_scorer(records, track)
    by_method = group_by(records, _method_key)
    rows = []
    for key in sorted(by_method):
        submissions = group_by(by_method[key], _submission)
        for submission, members in sorted(submissions.items()):
            qualifiers = []
            variant = members[0].method.variant
            if variant is not None:
                qualifiers.append(f"variant {variant[:SHORT_HASH_DIGITS]}")
            is_tuned = members[0].method.search is not None
            if is_tuned:
                qualifiers.append("tuned")
            if len(submissions) > 1:
                kind = "search" if is_tuned else "submission"
                qualifiers.append(f"{kind} {submission[:SHORT_HASH_DIGITS]}")
            rows.append(_make_row(members, qualifiers, tasks, scorer))
    return tuple(with_code_versions(rows))


def row_key(record: Record) -> tuple[object, ...]:
    """The same for the records that make one row of a table."""
    return _method_key(record), _submission(record)


def _method_key(record: Record) -> tuple[str, str, str, bool, bool]:
    method = record.method
    params, is_tuned = canonical_json(method.params), method.search is not None
    return method.name, params, method.variant or "", method.outside, is_tuned


def _submission(record: Record) -> str:
    """The same for the records of one submission or one search. Empty for a plain run."""
    if record.submission is not None:
        return record.submission
    if not record.method.outside:
        return ""
    # Records from 0.1.0 name no submission. Only the data that each one covered tells them apart.
    return short_hash({task: data.labels for task, data in record.cohort.items()})


def _make_row(
    records: Sequence[Record], qualifiers: Sequence[str], tasks: tuple[str, ...], scorer: Scorer
) -> MethodRow:
    records = sorted(_without_rescored(records, scorer), key=_preference)
    copies = group_by(records, task_and_seed)
    chosen = [_choose_copy(copies[unit]) for unit in sorted(copies)]
    seeds = _expected_seeds(records)
    other_scorer = problems.other_scorer(records, scorer)
    found = [
        *problems.failures(chosen),
        *problems.missing_results(copies, tasks, seeds),
        *problems.conflicts(records),
        *other_scorer,
    ]
    return MethodRow(
        example=records[0],
        qualifiers=tuple(qualifiers),
        tasks=tasks,
        seeds=seeds,
        records={task_and_seed(record): record for record in chosen if record.error is None},
        problems=tuple(found),
        commands=_commands(chosen),
        other_scorer=bool(other_scorer),
    )


def _without_rescored(records: Sequence[Record], scorer: Scorer) -> list[Record]:
    """Leave out a record of another scorer, if its unit also has a record of this one."""
    kept = [record for record in records if not metrics_scored_differently(record, scorer)]
    rescored = {task_and_seed(record) for record in kept if record.error is None}
    for record in records:
        if metrics_scored_differently(record, scorer) and task_and_seed(record) not in rescored:
            kept.append(record)
    return kept


def _expected_seeds(records: Sequence[Record]) -> tuple[int, ...]:
    """Those that a run asked for, and any others that have a record."""
    widest = max(records, key=lambda record: record.seeds)
    found = {record.seed for record in records}
    return tuple(sorted(found.union(_seeds_of_command(widest))))


def _seeds_of_command(record: Record) -> Sequence[int]:
    """Outside predictions are scored one seed at a time, and their seeds may be any numbers."""
    return (record.seed,) if record.method.outside else range(record.seeds)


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
    """The preferred copy, unless the unit failed with other code or other files.

    A unit that finishes deletes its failure, so such a failure is the newer of the two.
    """
    preferred = copies[0]
    for record in copies:
        same_files = record.method.files == preferred.method.files
        unchanged = same_files and same_code([record, preferred])
        if record.error and not unchanged:
            return record
    return preferred


def _commands(records: Sequence[Record]) -> tuple[str, ...]:
    """One command, unless the row was put together from runs on different tasks."""

    def widest_run_first(record: Record) -> tuple[Any, ...]:
        return -record.seeds * len(record.cohort), _preference(record)

    commands: list[str] = []
    covered: set[TaskAndSeed] = set()
    for record in sorted(records, key=widest_run_first):
        if task_and_seed(record) in covered or not record.command:
            continue
        if record.command not in commands:
            commands.append(record.command)
            covered.update(product(record.cohort, _seeds_of_command(record)))
    return tuple(commands)

"""Tells the tasks whose scores chose a method's defaults from those that were held out."""

from collections import defaultdict
from collections.abc import Sequence

from procbench import Record
from procbench_leaderboard.ranking.rows import MethodRow


def tuned_tasks(row: MethodRow) -> list[str]:
    """Those of the row's tasks on which its method was tuned."""
    dataset = row.example.dataset.name.lower()
    named = _named(row.example)
    return [task for task in row.tasks if named & {dataset, f"{dataset}/{task.lower()}"}]


def is_held_out(rows: Sequence[MethodRow]) -> bool:
    """Whether more of these methods were tuned on the dataset's other tasks than on these.

    It takes a majority, so that one method that was tuned here doesn't change it for the others.
    """
    here = set()
    elsewhere = set()
    for row in rows:
        if tuned_tasks(row):
            here.add(row.example.method.name)
        elif _named_tasks(row.example):
            elsewhere.add(row.example.method.name)
    return len(elsewhere) > len(here)


def with_named_tasks(records: Sequence[Record]) -> list[Record]:
    """Let records of 0.1.0 take their `tuned_on` from later records of the same method.

    That release could only name a whole dataset, even where some of its tasks were held out.
    """
    stated: dict[tuple[str, str], set[str]] = defaultdict(set)
    for record in records:
        stated[record.method.name, record.dataset.name].update(_named_tasks(record))

    updated = []
    for record in records:
        tasks = stated[record.method.name, record.dataset.name]
        is_from_first_release = record.scoring_code is None
        if tasks and is_from_first_release and record.dataset.name.lower() in _named(record):
            method = record.method.model_copy(update={"tuned_on": tuple(sorted(tasks))})
            updated.append(record.model_copy(update={"method": method}))
        else:
            updated.append(record)
    return updated


def _named(record: Record) -> set[str]:
    return {name.lower() for name in record.method.tuned_on}


def _named_tasks(record: Record) -> set[str]:
    """The entries of `tuned_on` that name a task of the record's dataset."""
    prefix = f"{record.dataset.name.lower()}/"
    return {name for name in _named(record) if name.startswith(prefix)}

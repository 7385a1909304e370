"""Tells the tasks whose scores chose a method's defaults from those that were held out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from procbench import Record
from procbench_leaderboard.bundled import bundled_spec
from procbench_leaderboard.ranking.rows import MethodRow


class Split(Enum):
    """What a set of tasks is to the methods' defaults."""

    DEVELOPMENT = auto()
    """Also where no method names any task of the dataset."""
    HELD_OUT = auto()
    MIXED = auto()


def development_tasks(records: Iterable[Record]) -> set[str]:
    """Of one dataset, in lower case: those named by at least half of the methods that name any."""
    by_method: dict[str, set[str]] = defaultdict(set)
    for record in records:
        by_method[record.method.name].update(_named_tasks(record))
    naming = [names for names in by_method.values() if names]
    votes = Counter(name for names in naming for name in names)
    return {name.partition("/")[2] for name, count in votes.items() if 2 * count >= len(naming)}


def split_of(tasks: Sequence[str], development: set[str]) -> Split:
    others = [task for task in tasks if task.lower() not in development]
    if not development or not others:
        return Split.DEVELOPMENT
    return Split.HELD_OUT if len(others) == len(tasks) else Split.MIXED


def split_of_rows(rows: Sequence[MethodRow]) -> Split:
    """For the rows of tables on the same tasks."""
    if is_held_out(rows):
        return Split.HELD_OUT
    development = development_tasks(row.example for row in rows)
    if split_of(rows[0].tasks, development) is Split.MIXED:
        return Split.MIXED
    return Split.DEVELOPMENT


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
    """Let records of 0.1.0 take their `tuned_on` from the same method as it is today.

    That release could only name a whole dataset, even where some of its tasks were held out. The
    tasks come from the method's later records, or else from its description if it is bundled.
    """
    stated: dict[tuple[str, str], set[str]] = defaultdict(set)
    for record in records:
        stated[record.method.name, record.dataset.name].update(_named_tasks(record))

    updated = []
    for record in records:
        tasks = stated[record.method.name, record.dataset.name] or _bundled_tasks(record)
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
    return _tasks_of(record.dataset.name, record.method.tuned_on)


def _bundled_tasks(record: Record) -> set[str]:
    spec = bundled_spec(record)
    return set() if spec is None else _tasks_of(record.dataset.name, spec.tuned_on)


def _tasks_of(dataset: str, tuned_on: Iterable[str]) -> set[str]:
    names = {name.lower() for name in tuned_on}
    return {name for name in names if name.startswith(f"{dataset.lower()}/")}

"""Chooses the one table and task that a figure shows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from procbench import InputError, Record
from procbench_leaderboard.paper.naming import in_asked_order
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import Section, make_sections
from procbench_leaderboard.ranking.standings import choose_metric, scores_best_first
from procbench_leaderboard.ranking.tables import Table
from procbench_leaderboard.selection import Selection, names_row, not_found

log = logging.getLogger("procbench")

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Subject:
    section: Section
    table: Table
    task: str
    metric: str
    """The one that ranks the table, whose matching the figure follows."""
    records: dict[MethodRow, list[Record]]
    """The task's, for each row that has some. In the order asked for, or else best first."""

    @property
    def example(self) -> Record:
        return next(iter(self.records.values()))[0]

    @property
    def title(self) -> str:
        return f"{self.section.title}. {self.table.title}. {self.task}"


def choose_subject(selection: Selection, videos: Sequence[str] = ()) -> Subject:
    """The first task that has all of the methods and videos that were named."""
    subjects = []
    for section in make_sections(selection.records):
        for table in section.tables:
            subjects += _subjects(section, table, selection.methods)
    if not subjects:
        raise InputError("No task has finished results of all these methods under one setting.")

    known = {video.name for subject in subjects for video in subject.example.videos}
    for video in videos:
        if video not in known:
            raise not_found("video", video, known)
    fitting = [it for it in subjects if {video.name for video in it.example.videos} >= set(videos)]
    if not fitting:
        raise InputError("A figure shows one task, but these videos belong to several.")
    return first_of(fitting, fitting[0].title, "--dataset, --task, --track or a setting")


def first_of(candidates: Sequence[_Item], title: str, flags: str) -> _Item:
    """It never chooses in silence."""
    if len(candidates) > 1:
        log.warning("Showing the first of %d: %s. Choose with %s.", len(candidates), title, flags)
    return candidates[0]


def _subjects(section: Section, table: Table, methods: Sequence[str]) -> list[Subject]:
    metric = choose_metric(table)
    best_first = dict.fromkeys([*scores_best_first(table.rows, metric), *table.rows])
    subjects = []
    for task in table.tasks:
        records = {}
        for row in in_asked_order(best_first, methods):
            own = [record for record in row.records.values() if record.task == task]
            if own:
                records[row] = own
        if records and all(any(names_row(name, row) for row in records) for name in methods):
            subjects.append(Subject(section, table, task, metric, records))
    return subjects

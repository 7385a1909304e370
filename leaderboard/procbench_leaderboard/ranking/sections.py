"""Gathers the tables of one set of data under a title, and puts everything in a fixed order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from procbench import TRACKS, Record
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.tables import Table, make_tables
from procbench_leaderboard.ranking.tuning import Split, split_of_rows
from procbench_leaderboard.text import counted, first_few, format_pairs, short_hash


@dataclass(frozen=True, eq=False)
class Section:
    """The tables of one video set with one feature set."""

    title: str
    tables: tuple[Table, ...]

    @property
    def example(self) -> Record:
        """One of its records, for the dataset."""
        return self.tables[0].example

    @property
    def has_features(self) -> bool:
        return bool(self.tables[0].features)

    @property
    def rows(self) -> list[MethodRow]:
        return [row for table in self.tables for row in table.rows]

    @cached_property
    def split(self) -> Split:
        return split_of_rows(self.rows)

    @cached_property
    def videos(self) -> int | None:
        """None unless every task has a finished record that tested all its videos."""
        by_task = {}
        for row in self.rows:
            for record in row.records.values():
                if record.settings.folds is None:
                    by_task[record.task] = len(record.videos)
        if len(by_task) < len(self.tables[0].tasks):
            return None
        return sum(by_task.values())

    @property
    def marks(self) -> list[str]:
        """Why its scores may be higher than on other data."""
        marks = []
        if self.example.dataset.synthetic:
            marks.append("synthetic")
        if self.has_features and self.example.dataset.supervised_features:
            marks.append("supervised features")
        return marks

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the data."""
        notes = []
        if self.example.dataset.synthetic:
            notes.append("Synthetic data: these scores say nothing about real video.")
        for table in self.tables:
            notes.extend(table.example.dataset.notes)
        # The records of outside predictions also say which videos they cover.
        for table in self.tables:
            for row in table.rows:
                if row.example.method.outside:
                    notes.extend(row.example.dataset.notes)
        return list(dict.fromkeys(notes))


def make_sections(records: Iterable[Record]) -> list[Section]:
    """Every table that the records make, in an order that doesn't depend on theirs."""
    tables = sorted(make_tables(records), key=_table_order)
    by_data = group_by(tables, _section_order)
    sections = [_titled(by_data[key]) for key in sorted(by_data)]
    sections.sort(key=lambda section: section.split is Split.HELD_OUT)
    by_title = group_by(sections, lambda section: section.title)
    return [_with_unique_title(section, by_title[section.title]) for section in sections]


def setting_order(table: Table) -> tuple[Any, ...]:
    """Sorts the tables of one track."""
    settings = table.example.settings
    varied = (settings.seen, settings.labelled, settings.steps)
    return table.track.describe_fixed(settings), *map(_value_order, varied), table.title


def _table_order(table: Table) -> tuple[Any, ...]:
    return list(TRACKS).index(table.track.name), table.other_settings, setting_order(table)


def _value_order(value: int | str | None) -> tuple[int, int]:
    """The default, then counts, then percentages, each in numeric order, and last any word."""
    if value is None:
        return 0, 0
    text = str(value)
    number = text.removesuffix("%")
    if not number.isdecimal():
        return 3, 0
    return (2 if text.endswith("%") else 1), int(number)


def _section_order(table: Table) -> tuple[Any, ...]:
    """Real data comes first, and data with features before labels alone."""
    dataset = table.example.dataset
    return (
        dataset.synthetic,
        not table.features,
        dataset.name,
        tuple(format_pairs(dataset.options)),
        tuple(sorted(table.labels)),
        tuple(sorted(table.features)),
    )


def _titled(tables: Sequence[Table]) -> Section:
    section = Section("", tuple(tables))
    dataset = section.example.dataset
    tasks = tables[0].tasks
    parts = [dataset.name, *format_pairs(dataset.options)]
    if not section.has_features:
        parts.append("labels only")
    elif dataset.features:
        parts.append(dataset.features)
    if len(tasks) < dataset.tasks:
        parts.append(f"{len(tasks)} of {dataset.tasks} tasks ({first_few(tasks)})")
    if section.videos is not None:
        parts.append(counted(section.videos, "video"))
    parts += section.marks
    if section.split is Split.HELD_OUT:
        parts.append("held out")
    return replace(section, title=", ".join(parts))


def _with_unique_title(section: Section, same_title: Sequence[Section]) -> Section:
    """Add the fingerprint that differs, where nothing else in a title does."""
    title = section.title
    table = section.tables[0]
    if any(other.tables[0].labels != table.labels for other in same_title):
        title += f", labels {short_hash(sorted(table.labels))}"
    if any(other.tables[0].features != table.features for other in same_title):
        title += f", features {short_hash(sorted(table.features))}"
    return replace(section, title=title)

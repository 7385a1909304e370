"""Gathers the tables of one set of data under a title, and puts everything in a fixed order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from procbench import TRACKS, Record
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.tables import Table, make_tables
from procbench_leaderboard.text import counted, first_few, format_pairs, short_hash


@dataclass(frozen=True, eq=False)
class Section:
    """The tables of one video set with one feature set."""

    title: str
    tables: tuple[Table, ...]

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the data."""
        notes = []
        if self.tables[0].example.dataset.synthetic:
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
    sections = [Section(_title(by_data[key]), tuple(by_data[key])) for key in sorted(by_data)]
    by_title = group_by(sections, lambda section: section.title)
    return [_with_unique_title(section, by_title[section.title]) for section in sections]


def _table_order(table: Table) -> tuple[Any, ...]:
    settings = table.example.settings
    return (
        list(TRACKS).index(table.track.name),
        table.other_settings,
        _seen_order(settings.seen),
        settings.steps or 0,
        table.title,
    )


def _seen_order(seen: str | None) -> tuple[bool, float]:
    """Counts come before percentages, and each in numeric order."""
    if seen is None:
        return False, 0
    return seen.endswith("%"), float(seen.removesuffix("%"))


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


def _title(tables: Sequence[Table]) -> str:
    first = tables[0]
    dataset = first.example.dataset
    parts = [dataset.name, *format_pairs(dataset.options)]
    if not first.features:
        parts.append("labels only")
    elif dataset.features:
        parts.append(dataset.features)
    if len(first.tasks) < dataset.tasks:
        parts.append(f"{len(first.tasks)} of {dataset.tasks} tasks ({first_few(first.tasks)})")
    videos = _count_videos(tables)
    if videos is not None:
        parts.append(counted(videos, "video"))
    if dataset.synthetic:
        parts.append("synthetic")
    if first.features and dataset.supervised_features:
        parts.append("supervised features")
    return ", ".join(parts)


def _count_videos(tables: Sequence[Table]) -> int | None:
    """None unless every task has a finished record that tested all its videos."""
    by_task = {}
    for table in tables:
        if table.example.settings.folds is not None:
            continue
        for row in table.rows:
            for record in row.records.values():
                by_task[record.task] = len(record.videos)
    if len(by_task) < len(tables[0].tasks):
        return None
    return sum(by_task.values())


def _with_unique_title(section: Section, same_title: Sequence[Section]) -> Section:
    """Add the fingerprint that differs, where nothing else in a title does."""
    title = section.title
    table = section.tables[0]
    if any(other.tables[0].labels != table.labels for other in same_title):
        title += f", labels {short_hash(sorted(table.labels))}"
    if any(other.tables[0].features != table.features for other in same_title):
        title += f", features {short_hash(sorted(table.features))}"
    return replace(section, title=title)

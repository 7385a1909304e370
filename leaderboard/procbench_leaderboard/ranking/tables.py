"""Sorts records into tables, so that only results on the same data and settings meet."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from procbench import Record
from procbench_leaderboard.ranking.rows import Row, canonical, grouped, make_rows, pairs, some

Prints = frozenset[tuple[str, str]]
"""A fingerprint for each task."""


@dataclass(frozen=True, eq=False)
class Table:
    """One track with one protocol setting, on one video set with one feature set."""

    example: Record
    """One of its records, for the track, the dataset and the settings."""
    labels: Prints
    features: Prints
    """Empty where no row read a feature."""
    rows: tuple[Row, ...]
    suite_metric: str | None
    """The metric by which the suite that made it ranks."""

    @property
    def tasks(self) -> tuple[str, ...]:
        return self.rows[0].tasks

    @property
    def normalize(self) -> str | None:
        return self.example.settings.normalize if self.features else None

    @property
    def swept(self) -> str:
        """The setting that the track's paper varies."""
        steps, seen = self.example.settings.steps, self.example.settings.seen
        if self.example.track == "completion":
            return f"{seen} seen"
        return "true K" if steps is None else f"K = {steps}"

    @property
    def fixed(self) -> tuple[str, ...]:
        """The other settings, where they aren't the usual ones."""
        settings, parts = self.example.settings, []
        if self.example.track == "completion" and settings.steps is not None:
            parts.append(f"K = {settings.steps}")
        if self.normalize not in (None, "center"):
            parts.append(f"normalize {self.normalize}")
        if settings.folds is not None:
            parts.append(f"only {count(settings.folds, 'fold')}")
        return tuple(parts)

    @property
    def title(self) -> str:
        return ", ".join([self.example.track.capitalize(), self.swept, *self.fixed])


@dataclass(frozen=True, eq=False)
class Section:
    """The tables of one video set with one feature set."""

    title: str
    tables: tuple[Table, ...]

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the data."""
        records = [table.example for table in self.tables]
        rows = [row for table in self.tables for row in table.rows]
        records += [row.example for row in rows if row.example.method.outside]
        notes = [note for record in records for note in record.dataset.notes]
        if records[0].dataset.synthetic:
            notes.insert(0, "Synthetic data: these scores say nothing about real video.")
        return list(dict.fromkeys(notes))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def make_sections(records: Iterable[Record]) -> list[Section]:
    """Every table that the records make, in an order that doesn't depend on theirs."""
    tables = sorted(_tables(records), key=_table_order)
    groups = grouped(tables, _data_order)
    sections = [Section(_title(groups[key]), tuple(groups[key])) for key in sorted(groups)]
    namesakes = grouped(sections, lambda section: section.title)
    return [_told_apart(section, namesakes[section.title]) for section in sections]


def _labels(record: Record) -> Prints:
    return frozenset((task, prints.labels) for task, prints in record.cohort.items())


def _features(record: Record) -> Prints:
    return frozenset((task, it.features) for task, it in record.cohort.items() if it.features)


def _largest(cohorts: Iterable[Prints]) -> list[Prints]:
    distinct = set(cohorts)
    return [cohort for cohort in distinct if not any(cohort < other for other in distinct)]


def _protocol(record: Record) -> tuple[Any, ...]:
    settings = record.settings
    return record.track, record.dataset.name, settings.steps, settings.seen, settings.folds


def _options(record: Record) -> str:
    return canonical(record.dataset.options)


def _tables(records: Iterable[Record]) -> Iterator[Table]:
    # Whole runs decide which tables exist. A record joins each that has its own task's data, as it
    # may have served several runs and names only one.
    by_labels: dict[tuple[Any, Prints], list[Record]] = {}
    for (protocol, _), alike in grouped(records, lambda it: (_protocol(it), _options(it))).items():
        for labels in _largest(map(_labels, alike)):
            members = [it for it in alike if (it.task, it.cohort[it.task].labels) in labels]
            by_labels.setdefault((protocol, labels), []).extend(members)

    # What read no feature holds for every feature set and normalisation, so it joins them all.
    for (_, labels), members in by_labels.items():
        featureless = [record for record in members if not _features(record)]
        variants = grouped(
            filter(_features, members), lambda it: (_options(it), it.settings.normalize)
        )
        tables = []
        for variant in variants.values():
            for features in _largest(_features(it) for it in variant if _labels(it) <= labels):
                own = [it for it in variant if (it.task, it.cohort[it.task].features) in features]
                tables.append(_table(own, featureless, labels, features))
        yield from tables or [_table(featureless, [], labels, frozenset())]


def _table(own: list[Record], guests: list[Record], labels: Prints, features: Prints) -> Table:
    tasks = tuple(sorted(task for task, _ in labels))
    asked = {(it.rank_by, it.method.name) for it in own if it.rank_by}
    votes = Counter(sorted(metric for metric, _ in asked))
    native = [record for record in own if _labels(record) <= labels]
    example = min(
        native, key=lambda it: (-len(it.cohort), _options(it), it.dataset.model_dump_json())
    )
    return Table(
        example=example,
        labels=labels,
        features=features,
        rows=make_rows(own + guests, tasks),
        suite_metric=votes.most_common(1)[0][0] if votes else None,
    )


def _table_order(table: Table) -> tuple[Any, ...]:
    settings = table.example.settings
    seen = settings.seen or ""
    # Shorter numerals are smaller, so 10 comes after 2.
    by_seen = ("%" in seen, len(seen.partition(".")[0].rstrip("%")), seen)
    return (
        table.example.track != "discovery",
        table.fixed,
        by_seen,
        settings.steps or 0,
        table.title,
    )


def _data_order(table: Table) -> tuple[Any, ...]:
    """Real data comes first, and data with features before labels alone."""
    dataset = table.example.dataset
    return (
        dataset.synthetic,
        not table.features,
        dataset.name,
        tuple(pairs(dataset.options)),
        tuple(sorted(table.labels)),
        tuple(sorted(table.features)),
    )


def _title(tables: list[Table]) -> str:
    first = tables[0]
    dataset = first.example.dataset
    parts = [dataset.name, *pairs(dataset.options)]
    if not first.features:
        parts.append("labels only")
    elif dataset.features:
        parts.append(dataset.features)
    if len(first.tasks) < dataset.tasks:
        parts.append(f"{len(first.tasks)} of {dataset.tasks} tasks ({some(first.tasks)})")
    videos = {
        record.task: len(record.videos)
        for table in tables
        if table.example.settings.folds is None
        for row in table.rows
        for record in row.units.values()
    }
    if len(videos) == len(first.tasks):
        parts.append(count(sum(videos.values()), "video"))
    if dataset.synthetic:
        parts.append("synthetic")
    if first.features and dataset.supervised_features:
        parts.append("supervised features")
    return ", ".join(parts)


def _told_apart(section: Section, namesakes: list[Section]) -> Section:
    """Add the fingerprint that differs, where nothing else in a title does."""
    title = section.title
    for kind in ("labels", "features"):
        if len({getattr(other.tables[0], kind) for other in namesakes}) > 1:
            prints = canonical(sorted(getattr(section.tables[0], kind)))
            title += f", {kind} {hashlib.sha256(prints.encode()).hexdigest()[:6]}"
    return replace(section, title=title)

"""Sorts records into tables, so that only results on the same data and settings meet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from procbench import TRACKS, Record, Track
from procbench_leaderboard.ranking.assembly import make_rows
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.placement import (
    group_by_protocol,
    with_derived_scores,
)
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.tuning import (
    development_tasks,
    split_of,
    with_named_tasks,
)
from procbench_leaderboard.text import canonical_json

DEFAULT_NORMALIZE = "center"

Fingerprints = frozenset[tuple[str, str]]
"""Pairs of a task and the fingerprint of its labels, or of its features."""


@dataclass(frozen=True, eq=False)
class Table:
    """One track with one protocol setting, on one video set with one feature set."""

    example: Record
    """One of its records, for the track, the dataset and the settings."""
    labels: Fingerprints
    features: Fingerprints
    """Empty where no row read a feature."""
    rows: tuple[MethodRow, ...]
    suite_metrics: tuple[str, ...]
    """The metrics by which suites asked to rank it. That of the most methods comes first."""

    @property
    def track(self) -> Track:
        return TRACKS[self.example.track]

    @property
    def default_metric(self) -> str:
        return self.track.ranking_metric(self.example.settings)

    @property
    def rankable(self) -> tuple[str, ...]:
        """The metrics that can rank it, with the default first."""
        return tuple(dict.fromkeys([self.default_metric, *self.track.rankable]))

    @property
    def tasks(self) -> tuple[str, ...]:
        return self.rows[0].tasks

    @property
    def normalize(self) -> str | None:
        return self.example.settings.normalize if self.features else None

    @property
    def varied_setting(self) -> str:
        """The value of the setting that the track's experiments vary, such as "K = 7"."""
        return self.track.describe_varied(self.example.settings)

    @property
    def other_settings(self) -> tuple[str, ...]:
        """The other settings, where they aren't the defaults."""
        described = self.track.describe_fixed(self.example.settings)
        if self.normalize in (None, DEFAULT_NORMALIZE):
            return described
        return (*described, f"normalize {self.normalize}")

    @property
    def setting(self) -> str:
        """All of the track's settings. Normalisation isn't one: it belongs to the data."""
        return ", ".join([self.varied_setting, *self.track.describe_fixed(self.example.settings)])

    @property
    def title(self) -> str:
        return ", ".join([self.track.name.capitalize(), self.varied_setting, *self.other_settings])

    def on_task(self, task: str) -> Self:
        """The same rows, scored on one of its tasks alone."""
        rows = []
        for row in self.rows:
            records = {unit: it for unit, it in row.records.items() if it.task == task}
            rows.append(replace(row, tasks=(task,), records=records))
        return replace(self, rows=tuple(rows))


def make_tables(records: Iterable[Record]) -> Iterator[Table]:
    """Every table that the records make.

    Whole runs decide which tables exist. A record then joins each table that has its own task's
    data, because it may have served several runs and names only one.
    """
    prepared = with_named_tasks([with_derived_scores(record) for record in records])
    by_dataset = group_by(prepared, lambda record: record.dataset.name)
    for of_dataset in by_dataset.values():
        development = development_tasks(of_dataset)
        for protocol in group_by_protocol(of_dataset):
            for table in _tables_of_protocol(protocol.records, development):
                yield replace(table, example=protocol.describing(table.example))


def _tables_of_protocol(records: Sequence[Record], development: set[str]) -> Iterator[Table]:
    for labels, members in _group_by_labels(records, development).items():
        # What read no feature holds for every feature set and normalisation, so it joins them all.
        featureless = [record for record in members if not _run_features(record)]
        feature_sets = list(_group_by_features(members, labels))
        for features, own in feature_sets:
            yield _make_table(labels, features, own, shared=featureless)
        if not feature_sets:
            yield _make_table(labels, frozenset(), featureless, shared=[])


def _group_by_labels(
    records: Sequence[Record], development: set[str]
) -> dict[Fingerprints, list[Record]]:
    """The records on each set of labels, whatever options loaded those."""
    groups = defaultdict(list)
    for candidates in group_by(records, _options).values():
        for labels in _label_sets(candidates, development):
            for record in candidates:
                if _belongs_with(record, labels):
                    groups[labels].append(record)
    return groups


def _belongs_with(record: Record, labels: Fingerprints) -> bool:
    if (record.task, record.cohort[record.task].labels) not in labels:
        return False
    validation = _validation_tasks(record)
    return not validation or not any(task in validation for task, _ in labels)


def _validation_tasks(record: Record) -> tuple[str, ...]:
    """Those that its search used up, and on which it can have no score."""
    search = record.method.search
    return () if search is None else search.validation


def _label_sets(records: Sequence[Record], development: set[str]) -> list[Fingerprints]:
    """The widest runs. One on all tasks leaves development and held-out their own tables."""
    runs = {_run_labels(record) for record in records}
    by_split = group_by(runs, lambda labels: split_of([task for task, _ in labels], development))
    widest = [labels for members in by_split.values() for labels in _maximal_sets(members)]
    # So does a search that used up some tasks, as it can't be ranked on all.
    validated = {_run_labels(record) for record in records if _validation_tasks(record)}
    return [*widest, *validated.difference(widest)]


def _group_by_features(
    records: Sequence[Record], labels: Fingerprints
) -> Iterator[tuple[Fingerprints, list[Record]]]:
    """The records of each feature set with each normalisation."""
    with_features = [record for record in records if _run_features(record)]
    variants = group_by(with_features, lambda record: (_options(record), record.settings.normalize))
    for candidates in variants.values():
        on_these_labels = _run_within(candidates, labels)
        for features in _maximal_sets(_run_features(record) for record in on_these_labels):
            members = [
                record
                for record in candidates
                if (record.task, record.cohort[record.task].features) in features
            ]
            yield features, members


def _make_table(
    labels: Fingerprints, features: Fingerprints, own: list[Record], shared: list[Record]
) -> Table:
    """Only the table's `own` records describe it. The `shared` ones may be in other tables too."""

    def widest_run_first(record: Record) -> tuple[int, str, str]:
        return -len(record.cohort), _options(record), record.dataset.model_dump_json()

    tasks = tuple(sorted(task for task, _ in labels))
    example = min(_run_within(own, labels), key=widest_run_first)
    same_options = [record for record in shared if _options(record) == _options(example)]
    return Table(
        example=example,
        labels=labels,
        features=features,
        rows=make_rows(own + shared, tasks, TRACKS[example.track]),
        suite_metrics=_suite_metrics(own + same_options),
    )


def _suite_metrics(records: Sequence[Record]) -> tuple[str, ...]:
    requests = {(record.rank_by, record.method.name) for record in records if record.rank_by}
    if requests:
        # A suite that names none asks for the default. Or one record could re-rank all the others.
        for record in records:
            if record.suite is not None and record.rank_by is None:
                default = TRACKS[record.track].ranking_metric(record.settings)
                requests.add((default, record.method.name))
    # Sorted, so that equal counts come in the same order for any order of the records.
    methods_asking = Counter(sorted(metric for metric, _ in requests))
    return tuple(metric for metric, _ in methods_asking.most_common())


def _options(record: Record) -> str:
    return canonical_json(record.dataset.options)


def _run_labels(record: Record) -> Fingerprints:
    return frozenset((task, data.labels) for task, data in record.cohort.items())


def _run_features(record: Record) -> Fingerprints:
    return frozenset((task, data.features) for task, data in record.cohort.items() if data.features)


def _run_within(records: Iterable[Record], labels: Fingerprints) -> list[Record]:
    """The records whose whole run used only these labels."""
    return [record for record in records if _run_labels(record) <= labels]


def _maximal_sets(sets: Iterable[Fingerprints]) -> list[Fingerprints]:
    """Those that no other one contains."""
    distinct = set(sets)
    return [one for one in distinct if not any(one < other for other in distinct)]

"""From the names of datasets and metrics to the things themselves."""

import csv
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from procbench.cache.code import source_digest
from procbench.cache.digest import digest
from procbench.contracts.data import Dataset, Task
from procbench.contracts.specs import DatasetSpec, MetricSpec
from procbench.errors import InputError, unknown
from procbench.registry.datasets import in_name_order, load_dataset, make_adapter
from procbench.registry.plugins import find
from procbench.registry.targets import load_target
from procbench.results.fingerprints import feature_fingerprint, fingerprint
from procbench.results.record import DatasetInfo, Fingerprint
from procbench.results.scrubbing import scrub_text, scrub_values
from procbench.tracks import TRACKS
from procbench.tracks.protocol import TrackProtocol


@dataclass(frozen=True)
class DataAddress:
    """How another process finds a dataset."""

    name: str
    data: str | None
    options: Mapping[str, Any]


@dataclass(frozen=True)
class ChosenData:
    dataset: Dataset
    info: DatasetInfo
    address: DataAddress | None
    reader: str | None
    """A hash of the adapter's code and options. None where its code can't be known."""
    _fingerprints: dict[tuple[str, bool], Fingerprint] = field(default_factory=dict)

    def tasks(self, wanted: str | Sequence[str]) -> list[Task]:
        """The named tasks in any letter case, or all of them. Text is a list with commas."""
        names = self._split(wanted) if isinstance(wanted, str) else wanted
        chosen = set()
        for name in names:
            matches = self._matching(name)
            if not matches:
                raise unknown("task", name, (task.name for task in self.dataset.tasks))
            chosen.update(matches)
        return [task for task in self.dataset.tasks if not names or task.name in chosen]

    def fingerprint(self, task: Task, *, features: bool) -> Fingerprint:
        key = task.name, features
        if key not in self._fingerprints:
            self._fingerprints[key] = Fingerprint(
                labels=fingerprint(task),
                features=feature_fingerprint(task, self.reader) if features else None,
            )
        return self._fingerprints[key]

    def _split(self, text: str) -> list[str]:
        """A name that holds a comma may stand alone, or in double quotes among others."""
        rows = csv.reader(text.splitlines(), skipinitialspace=True)
        names = [name.strip() for row in rows for name in row if name.strip()]
        if not all(map(self._matching, names)) and self._matching(text):
            return [text]
        return names

    def _matching(self, name: str) -> list[str]:
        known = [task.name for task in self.dataset.tasks]
        if name in known:
            return [name]
        return [other for other in known if other.strip().lower() == name.strip().lower()]


def choose_data(
    dataset: str | Dataset, data: str | Path | None, options: Mapping[str, Any]
) -> ChosenData:
    name, changed, address, reader = "python", {}, None, None
    if isinstance(dataset, str):
        spec = find(DatasetSpec, dataset)
        adapter = make_adapter(spec, options)
        name, changed = spec.name, adapter.changed()
        folder = None if data is None else str(Path(data).expanduser().resolve())
        address = DataAddress(name, folder, dict(options))
        source = source_digest(type(adapter))
        reader = None if source is None else digest(source, changed)
        dataset = load_dataset(name, data, options=options)
    elif data is not None or options:
        raise InputError("A Dataset object takes neither a data folder nor options.")
    else:
        dataset = in_name_order(dataset)
    info = DatasetInfo(
        name=name,
        options=scrub_values(changed),
        features=dataset.features,
        synthetic=dataset.synthetic,
        supervised_features=dataset.supervised_features,
        notes=tuple(map(scrub_text, dataset.notes)),
        tasks=len(dataset.tasks),
    )
    return ChosenData(dataset, info, address, reader)


def choose_metrics(wanted: Sequence[str]) -> list[MetricSpec]:
    """Those of the named metrics that aren't computed in any case."""
    always = {metric for track in TRACKS.values() for metric in track.metrics}
    asked = dict.fromkeys(name.lower() for name in wanted)
    specs = [find(MetricSpec, name) for name in asked if name not in always]
    for spec in specs:
        load_target(spec.target)  # Fail now, not after the method's work.
    return specs


def refuse_foreign_metrics(wanted: Sequence[str], tracks: Collection[TrackProtocol]) -> None:
    """A metric that none of the tracks can give would otherwise be missing without a word."""
    for name in map(str.lower, wanted):
        owners = [track for track in TRACKS.values() if name in track.metrics]
        if not owners:
            spec = find(MetricSpec, name)
            owners = [TRACKS[spec.track], *(track for track in tracks if track.can_add(spec))]
        if not any(owner in tracks for owner in owners):
            raise InputError(
                f"{name} is a {owners[0].name} metric, and there are no such results to score."
            )

"""From the names of methods, parameters, datasets and metrics to the things themselves."""

import csv
import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from procbench.cache.code import source_digest
from procbench.cache.digest import content_digest, digest, file_stamp
from procbench.contracts.data import Dataset, Task
from procbench.contracts.method import CompletionMethod, DiscoveryMethod, Method
from procbench.contracts.specs import DatasetSpec, MethodSpec, MetricSpec
from procbench.errors import InputError, require_utf8, unknown
from procbench.registry.datasets import in_name_order, load_dataset, make_adapter
from procbench.registry.plugins import find, names
from procbench.registry.targets import load_target
from procbench.results.fingerprints import feature_fingerprint, fingerprint
from procbench.results.record import DatasetInfo, Fingerprint, MethodInfo
from procbench.results.scrubbing import scrub_text, scrub_values
from procbench.tracks import TRACKS
from procbench.tracks.protocol import TrackProtocol

_NEEDS = ("features", "narration")


@dataclass(frozen=True)
class ChosenMethod:
    spec: MethodSpec
    kind: type[DiscoveryMethod] | type[CompletionMethod]
    address: str | None
    """How another process finds it. None for an object, which runs in this one."""
    params: Mapping[str, Any]
    """What an object was built with."""

    @property
    def track(self) -> TrackProtocol:
        return TRACKS[self.spec.track]

    def build(self, params: Mapping[str, Any]) -> Method:
        return self.kind.parse({**self.params, **params}, kind=f"{self.spec.name} parameter")

    def describe(self, method: Method) -> MethodInfo:
        source = source_digest(self.kind)
        # A file that a parameter names, such as a checkpoint, counts as part of the method.
        files = [value for _, value in method if isinstance(value, Path) and value.is_file()]
        if source and files:
            source = digest(source, [content_digest(file_stamp(file)) for file in files])
        return MethodInfo(
            name=self.spec.name,
            params=scrub_values(method.changed()),
            source=source,
            told=self.track.told,
            needs=self.spec.needs,
            baseline=self.spec.baseline,
            tuned_on=self.spec.tuned_on,
        )


def choose_method(method: str | Method | type[Method]) -> ChosenMethod:
    """A registered name, "path/to/file.py:Class", a class or an instance."""
    spec, address, params = None, None, {}
    if not isinstance(method, str):
        kind = method if isinstance(method, type) else type(method)
        if isinstance(method, Method):
            params = method.model_dump(exclude_unset=True)
        name = kind.__name__
    elif ".py" in method.lower() and method.lower() not in names(MethodSpec):
        file, _, attribute = method.rpartition(":")
        if not file.endswith(".py"):
            raise InputError(f"Name the class too, as in --method {method}:MyMethod.")
        path = Path(file).expanduser()
        require_utf8("The method's file name", path.name)
        kind, name = load_target(method), f"{path.name}:{attribute}"
        address = f"{path.resolve()}:{attribute}"
    else:
        spec = find(MethodSpec, method)
        kind, name, address = load_target(spec.target), spec.name, spec.name
    return ChosenMethod(_checked_spec(spec, kind, name), kind, address, params)


def _checked_spec(registered: MethodSpec | None, kind: Any, name: str) -> MethodSpec:
    """The description of a method class, with what the class says of itself."""
    tracks = [
        track
        for track in TRACKS.values()
        if isinstance(kind, type) and issubclass(kind, track.method_class)
    ]
    if not tracks:
        classes = " or ".join(track.method_class.__name__ for track in TRACKS.values())
        raise InputError(f"{name} must subclass procbench.{classes}.")
    if inspect.isabstract(kind):
        raise InputError(f"{name} must define {', '.join(kind.__abstractmethods__)}().")
    spec = registered or MethodSpec(name=name, target="", track=tracks[0].name)
    if spec.track not in [track.name for track in tracks]:
        raise InputError(
            f"{name} is a {tracks[0].name} method, but is registered for {spec.track}."
        )
    if not isinstance(kind.needs, tuple | list) or not set(kind.needs) <= set(_NEEDS):
        raise InputError(f"The `needs` of {name} must be a tuple of {' or '.join(_NEEDS)}.")
    if spec.needs == MethodSpec.needs:
        return replace(spec, needs=tuple(kind.needs))
    return spec


def share_params(
    methods: Sequence[ChosenMethod], params: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """A bare name goes to each method that has it, and "method.name" to that one, which wins."""
    shares: list[dict[str, Any]] = [{} for _ in methods]
    for key in sorted(params, key=lambda key: "." in key):
        owner, _, name = key.rpartition(".")
        named = [m for m in methods if owner.lower() in ("", m.spec.name.lower())]
        if not named:
            raise unknown("method in this run", owner, (m.spec.name for m in methods))
        known = {field for method in named for field in method.kind.model_fields}
        if name not in known:
            raise unknown(
                f"{named[0].spec.name} parameter" if len(named) == 1 else "parameter", name, known
            )
        for method, share in zip(methods, shares, strict=True):
            if method in named and name in method.kind.model_fields:
                share[name] = params[key]
    return shares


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
    """A hash of the adapter's code and options."""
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
        reader = digest(source_digest(type(adapter)), changed)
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
        owners = owners or [TRACKS[find(MetricSpec, name).track]]
        if not any(owner in tracks for owner in owners):
            raise InputError(
                f"{name} is a {owners[0].name} metric, and there are no such results to score."
            )

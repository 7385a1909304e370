"""From requests to the units that answer them. All wrong input is refused here, before any work."""

import logging
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from procbench.cache.digest import digest
from procbench.cache.steps import library_versions
from procbench.contracts.data import Task
from procbench.contracts.specs import MethodSpec, Track
from procbench.errors import InputError
from procbench.planning.request import Request
from procbench.planning.resolve import (
    ChosenData,
    ChosenMethod,
    choose_data,
    choose_method,
    choose_metrics,
    share_params,
)
from procbench.planning.unit import Unit
from procbench.registry import plugins as registry
from procbench.results.fingerprints import feature_fingerprint, fingerprint
from procbench.results.provenance import portable, run_command
from procbench.results.record import Fingerprint, Record, Settings
from procbench.tracks.discovery import true_steps
from procbench.tracks.folds import FOLDS, deal_folds

log = logging.getLogger("procbench")

_NO_FEATURES = "it needs features, and the data has only labels"


@dataclass(frozen=True)
class Job:
    """One task and seed: a unit, or in completion the folds and the unit that pools them."""

    unit: Unit
    folds: tuple[Unit, ...] = ()


@dataclass(frozen=True)
class Row:
    """One method under one set of parameters and settings: a line of the results table."""

    jobs: tuple[Job, ...]
    tasks: tuple[Task, ...]
    asked: bool
    """False for a baseline that only stands beside the methods asked for."""


@dataclass
class Plan:
    skipped: list[dict[str, Any]] = field(default_factory=list)
    _rows: dict[tuple[str, ...], Row] = field(default_factory=dict)
    _data: dict[object, ChosenData] = field(default_factory=dict)
    _prints: dict[tuple[Task, bool], Fingerprint] = field(default_factory=dict)

    def data_for(self, request: Request) -> ChosenData:
        if (key := (request.dataset, repr((request.data, request.options)))) not in self._data:
            self._data[key] = choose_data(request.dataset, request.data, request.options)
        return self._data[key]

    def fingerprint(self, data: ChosenData, task: Task, features: bool) -> Fingerprint:
        if (task, features) not in self._prints:
            read = feature_fingerprint(task, data.reader) if features else None
            self._prints[task, features] = Fingerprint(labels=fingerprint(task), features=read)
        return self._prints[task, features]

    def add(self, rows: Iterable[Row]) -> None:
        """Keep one of rows that are the same work: the first, unless a later has more metrics."""
        for row in rows:
            kept = self._rows.setdefault(key := tuple(job.unit.key for job in row.jobs), row)
            if row.asked and set(row.jobs[0].unit.metrics) > set(kept.jobs[0].unit.metrics):
                self._rows[key] = row

    @property
    def rows(self) -> list[Row]:
        return list(self._rows.values())

    def skip(self, method: str, dataset: str, reason: str, task: str | None = None) -> None:
        entry = {"method": method, "dataset": dataset, "task": task, "reason": reason}
        if entry not in self.skipped:
            self.skipped.append(entry)


def make_plan(requests: Sequence[Request], *, device: str, baselines: bool) -> Plan:
    plan = Plan()
    for request in requests:
        plan.data_for(request)  # Missing data is the likeliest fault, and the quickest to find.
    chosen = [_choose_methods(plan, request) for request in requests]
    every_method = [method for methods in chosen for method in methods]
    _refuse_namesakes(every_method)
    overrides = iter(share_params(every_method, requests[0].overrides))
    for request, methods in zip(requests, chosen, strict=True):
        _warn_of_unused(request, {method.spec.track for method in methods})
        for method, params in zip(methods, share_params(methods, request.params), strict=True):
            params |= next(overrides)
            if not request.only or method.spec.name.lower() in request.only:
                plan.add(_rows(plan, request, method, params, device, asked=True))
    if not plan.rows and (lacking := [s for s in plan.skipped if s["reason"] == _NO_FEATURES]):
        raise InputError(
            f"{lacking[0]['method']} can't run on {lacking[0]['dataset']}: {_NO_FEATURES}.\n"
            f"`procbench data check {lacking[0]['dataset']}` shows where features belong, and "
            "`procbench data extract` makes them from videos."
        )
    if baselines and plan.rows:
        for request, methods in zip(requests, chosen, strict=True):
            for floor in free_baselines({method.spec.track for method in methods}):
                plan.add(_rows(plan, request, floor, {}, device, asked=False))
    return plan


def free_baselines(tracks: set[Track]) -> list[ChosenMethod]:
    """The trivial baselines that cost next to nothing, as they need no features."""
    return [
        choose_method(spec.name)
        for spec in registry.uncontested(MethodSpec)
        if spec.baseline and not spec.needs and spec.track in tracks
    ]


def _choose_methods(plan: Plan, request: Request) -> list[ChosenMethod]:
    if not request.methods:
        raise InputError("Name a method with --method. `procbench list methods` shows them.")
    methods = []
    for method in request.methods:
        if not (isinstance(method, str) and method.lower() == "all"):
            methods.append(choose_method(method))
            continue
        for spec in registry.available(MethodSpec):
            try:
                methods.append(choose_method(spec.name))
            except InputError as error:
                plan.skip(spec.name, plan.data_for(request).info.name, str(error))
    return methods


def _refuse_namesakes(methods: Sequence[ChosenMethod]) -> None:
    addresses: dict[str, str] = {}
    for method in methods:
        name, address = method.spec.name, method.address
        if address and addresses.setdefault(name, address) != address:
            raise InputError(f"{addresses[name]} and {address} would both be {name}. Rename one.")


def _warn_of_unused(request: Request, tracks: set[Track]) -> None:
    if request.suite is None and "completion" not in tracks and (request.seen or request.folds):
        log.warning("--seen and --folds apply to completion methods, and this run has none.")
    for spec in choose_metrics(request.metrics):
        if spec.named:
            raise InputError(f"{spec.name} needs predictions with step names: use procbench score.")
        if request.suite is None and spec.track not in tracks:
            raise InputError(
                f"{spec.name} is a {spec.track} metric, and this run has no such method."
            )


def _settings(request: Request, track: Track) -> Iterator[Settings]:
    completing = track == "completion"
    every_seen = (request.seen or ("2",)) if completing else (None,)
    folds = request.folds if completing and request.folds != FOLDS else None
    for steps, seen in product(request.steps or (None,), every_seen):
        yield Settings(steps=steps, normalize=request.normalize, seen=seen, folds=folds)


def _rows(
    plan: Plan,
    request: Request,
    chosen: ChosenMethod,
    params: dict[str, Any],
    device: str,
    *,
    asked: bool,
) -> Iterator[Row]:
    spec, method, data = chosen.spec, chosen.build(params), plan.data_for(request)
    info = chosen.describe(method)
    tasks, runnable = [], []
    for task in data.tasks(request.tasks):
        unfit, unable = _unfit(task, spec.track), _unable(task, spec)
        if (reason := unfit or unable) and asked:
            plan.skip(spec.name, data.info.name, reason, task.name)
        tasks += [] if unfit else [task]
        runnable += [] if reason else [task]
    if not runnable:
        return
    # Completion reads features even for a method that doesn't, to link its representatives.
    reads = "features" in spec.needs or spec.track == "completion"
    cohort = {t.name: plan.fingerprint(data, t, reads and _has_features(t)) for t in tasks}
    metrics = tuple(m.name for m in choose_metrics(request.metrics) if m.track == spec.track)
    for settings in _settings(request, spec.track):
        shared = Record(
            track=spec.track,
            method=info,
            dataset=data.info,
            settings=settings,
            task="",
            seed=0,
            cohort=cohort,
            seeds=request.seeds,
            suite=request.suite,
            rank_by=request.rank_by,
        )
        if chosen.address and data.address:
            command = run_command(shared, _portable_address(chosen.address), metrics)
            shared = shared.model_copy(update={"command": command})
        jobs = []
        for seed, task in product(range(request.seeds), runnable):
            record = shared.model_copy(update={"task": task.name, "seed": seed})
            unit = Unit(
                keyed(record, request.trace),
                chosen.address or method,
                params,
                data.address or task,
                device,
                metrics,
                request.trace,
            )
            jobs.append(Job(unit, _folds(unit, task) if spec.track == "completion" else ()))
        yield Row(tuple(jobs), tuple(tasks), asked)


def _has_features(task: Task) -> bool:
    return all(video.read is not None for video in task.videos)


def _unfit(task: Task, track: Track) -> str | None:
    """Why no method of this track can be scored on the task."""
    if not true_steps(task):
        return "its labels hold only background"
    if track == "completion" and len(task.videos) < 2:
        return "completion needs two videos"
    return None


def _unable(task: Task, spec: MethodSpec) -> str | None:
    if "features" in spec.needs and not _has_features(task):
        return _NO_FEATURES
    if "narration" in spec.needs and not any(video.narration for video in task.videos):
        return "it needs narration, and the data has none"
    return None


def _portable_address(address: str) -> str:
    file, colon, name = address.rpartition(".py:")
    return f"{portable(Path(f'{file}.py'))}:{name}" if colon else address


def keyed(record: Record, trace: bool = False) -> Record:
    """With the key under which it is reused."""
    key = digest(
        # Code with no source file, as in a notebook, may have changed: never reuse it.
        (record.method.name, record.method.source or secrets.token_hex(), record.method.params),
        (record.dataset.name, record.dataset.options, record.task, record.cohort[record.task]),
        (record.settings, record.seed, record.fold, library_versions()),
    )
    return record.model_copy(update={"key": f"{key}+trace" if trace else key})


def _folds(unit: Unit, task: Task) -> tuple[Unit, ...]:
    # A fold is the same work however many of the others are tested, and whatever K links them.
    settings = unit.record.settings.model_copy(update={"folds": None, "steps": None})
    records = (
        unit.record.model_copy(update={"fold": fold, "settings": settings})
        for fold in range(len(deal_folds(task.videos)[: unit.record.settings.folds]))
    )
    return tuple(replace(unit, record=keyed(record, unit.trace), metrics=()) for record in records)

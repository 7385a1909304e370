"""From requests to the units that answer them. All wrong input is refused here, before any work."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from procbench.cache.step_files import watching_steps
from procbench.contracts.data import Task
from procbench.contracts.specs import MethodSpec
from procbench.errors import InputError
from procbench.planning.keys import with_key
from procbench.planning.methods import ChosenMethod, choose_method, share_params, told_apart
from procbench.planning.needs import NO_FEATURES, has_features, unmet_need
from procbench.planning.request import Request
from procbench.planning.resolve import (
    ChosenData,
    choose_data,
    choose_metrics,
    refuse_foreign_metrics,
)
from procbench.planning.unit import Unit
from procbench.registry.plugins import available, uncontested
from procbench.results.merging import is_narrower
from procbench.results.provenance import run_command
from procbench.results.record import Settings, UnitInfo
from procbench.tracks import TRACKS
from procbench.tracks.protocol import TrackProtocol

log = logging.getLogger("procbench")


@dataclass(frozen=True)
class PlannedResult:
    """The units of one method under one set of parameters and settings."""

    keys: tuple[str, ...]
    tasks: tuple[Task, ...]
    """All that the result should cover, including those that the method must skip."""
    seeds: int
    asked: bool
    """False for a baseline that only stands beside the methods asked for."""


@dataclass
class Plan:
    units: dict[str, Unit] = field(default_factory=dict)
    """By key. Several results may share one."""
    results: list[PlannedResult] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)
    asked_metrics: list[str] = field(default_factory=list)
    """All that the requests name, including those that are computed in any case."""

    def add(self, units: Sequence[Unit], tasks: Sequence[Task], *, asked: bool) -> None:
        for unit in units:
            planned = self.units.get(unit.key)
            self.units[unit.key] = unit if planned is None else _serving_both(planned, unit)
        keys = tuple(unit.key for unit in units)
        if not any(result.keys == keys for result in self.results):
            self.results.append(PlannedResult(keys, tuple(tasks), units[0].info.seeds, asked))

    def only_baselines(self) -> "Plan":
        """The part of it that wasn't asked for."""
        results = [result for result in self.results if not result.asked]
        return Plan({key: self.units[key] for it in results for key in it.keys}, results)

    def skip(self, method: str, dataset: str, reason: str, task: str | None = None) -> None:
        entry = {"method": method, "dataset": dataset, "task": task, "reason": reason}
        if entry not in self.skipped:
            self.skipped.append(entry)


def _serving_both(first: Unit, second: Unit) -> Unit:
    """One unit for two entries of a suite that ask for the same work."""
    widest = second if is_narrower(first.info, second.info) else first
    metrics = tuple(dict.fromkeys([*first.metrics, *second.metrics]))
    return _with_command(replace(widest, metrics=metrics, trace=first.trace or second.trace))


def make_plan(
    requests: Sequence[Request], *, device: str, baselines: bool, flags_checked: bool = False
) -> Plan:
    """`baselines` adds the trivial baselines of each track that the requests use.

    `flags_checked` says that an earlier plan has already warned of flags that don't apply.
    """
    planner = _Planner(device)
    # Missing data is the likeliest fault, and the quickest to find.
    for request in requests:
        planner.data_for(request)
    chosen = [planner.methods_of(request) for request in requests]
    every_method = [method for methods in chosen for method in methods]
    _refuse_equal_names(every_method)
    _check_rank_by(requests[0], _tracks_of(every_method))
    overrides = iter(share_params(every_method, requests[0].overrides))
    for request, methods in zip(requests, chosen, strict=True):
        if not flags_checked:
            _check_flags_apply(request, _tracks_of(methods))
        planner.plan.asked_metrics += request.metrics
        for method, params in zip(methods, share_params(methods, request.params), strict=True):
            params |= next(overrides)
            if not request.only or method.spec.name.lower() in request.only:
                planner.add(request, method, params, asked=True)
    if not planner.plan.results:
        _refuse_lack_of_features(planner.plan)
    elif baselines:
        for request, methods in zip(requests, chosen, strict=True):
            for baseline in free_baselines(_tracks_of(methods)):
                planner.add(request, baseline, {}, asked=False)
    return planner.plan


def free_baselines(tracks: Collection[TrackProtocol]) -> list[ChosenMethod]:
    """The trivial baselines that cost next to nothing, as they need no features."""
    return [
        choose_method(spec.name).on(track)
        for spec in uncontested(MethodSpec)
        for track in tracks
        if spec.baseline and not spec.needs
        if spec.track == track.name or spec.name in track.baselines
    ]


@dataclass
class _Planner:
    device: str
    plan: Plan = field(default_factory=Plan)
    _data: dict[object, ChosenData] = field(default_factory=dict)

    def data_for(self, request: Request) -> ChosenData:
        key = request.dataset, repr((request.data, request.options))
        if key not in self._data:
            self._data[key] = choose_data(request.dataset, request.data, request.options)
        return self._data[key]

    def methods_of(self, request: Request) -> list[ChosenMethod]:
        if not request.methods:
            raise InputError("Name a method with --method. `procbench list methods` shows them.")
        methods = []
        for method in request.methods:
            if isinstance(method, str) and method.lower() == "all":
                methods += self._every_method(request)
            else:
                methods.append(choose_method(method))
        for track in TRACKS.values():
            if track.is_asked_for(request):
                methods = [method.on(track) for method in methods]
        return told_apart(methods)

    def _every_method(self, request: Request) -> list[ChosenMethod]:
        methods = []
        for spec in available(MethodSpec):
            try:
                method = choose_method(spec.name)
                _require_params(method, {**request.params, **request.overrides})
                methods.append(method)
            except InputError as error:
                self.plan.skip(spec.name, self.data_for(request).info.name, str(error))
        return methods

    def add(
        self, request: Request, chosen: ChosenMethod, params: dict[str, Any], *, asked: bool
    ) -> None:
        """Plan one method's result for each of the request's settings."""
        track, data = chosen.track, self.data_for(request)
        with watching_steps() as step_paths:
            method = chosen.build(params)
        every_settings = self._settings(request, chosen, report_skips=asked)
        if not every_settings:
            return
        scorable, runnable = self._tasks(request, chosen, report_skips=asked)
        if not runnable:
            return
        reads_features = "features" in chosen.spec.needs or track.scoring_reads_features
        cohort = {
            task.name: data.fingerprint(task, features=reads_features and has_features(task))
            for task in scorable
        }
        extras = choose_metrics(request.metrics)
        metrics = tuple(spec.name for spec in extras if track.can_add(spec))
        described = chosen.describe(
            method, in_this_process=data.address is None, step_paths=step_paths
        )
        input_code = track.input_code
        for settings in every_settings:
            method_info = described.model_copy(update={"told": track.told(chosen.kind, settings)})
            units = []
            for seed, task in product(range(request.seeds), runnable):
                info = UnitInfo(
                    track=track.name,
                    method=method_info,
                    dataset=data.info,
                    settings=settings,
                    task=task.name,
                    seed=seed,
                    cohort=cohort,
                    seeds=request.seeds,
                    suite=request.suite,
                    rank_by=request.rank_by if request.rank_by in track.rankable else None,
                )
                folds = [
                    replace(info, fold=fold, settings=track.fold_settings(settings))
                    for fold in track.folds(task, settings)
                ]
                unit = Unit(
                    info=with_key(info, input_code),
                    folds=tuple(with_key(fold, input_code) for fold in folds),
                    method=chosen.address or method,
                    params=params,
                    code=chosen.code,
                    data=data.address or task,
                    device=self.device,
                    metrics=metrics,
                    trace=request.trace,
                    input_code=input_code,
                )
                units.append(_with_command(unit))
            self.plan.add(units, scorable, asked=asked)

    def _settings(
        self, request: Request, method: ChosenMethod, *, report_skips: bool
    ) -> list[Settings]:
        """Those of the request's settings under which the method can run."""
        possible = []
        for settings in method.track.settings(request):
            reason = method.track.refusal(method.kind, settings)
            if reason is None:
                possible.append(settings)
            elif report_skips:
                self.plan.skip(method.spec.name, self.data_for(request).info.name, reason)
        return possible

    def _tasks(
        self, request: Request, method: ChosenMethod, *, report_skips: bool
    ) -> tuple[list[Task], list[Task]]:
        """The tasks that the method's track can score, and those of them that it can run on."""
        data = self.data_for(request)
        scorable, runnable = [], []
        for task in data.tasks(request.tasks):
            reason = method.track.unfit(task)
            if reason is None:
                scorable.append(task)
                reason = unmet_need(task, method.spec.needs)
            if reason is None:
                runnable.append(task)
            elif report_skips:
                self.plan.skip(method.spec.name, data.info.name, reason, task.name)
        return scorable, runnable


def _require_params(method: ChosenMethod, given: Collection[str]) -> None:
    """Among all methods, one with a parameter that has no default runs only if it is given."""
    names = {name.lower().removeprefix(f"{method.spec.name.lower()}.") for name in given}
    for name, parameter in method.kind.model_fields.items():
        if parameter.is_required() and name.lower() not in names:
            raise InputError(f"it needs -p {name}=...")


def _with_command(unit: Unit) -> Unit:
    """No command can name a method or dataset that was given as an object."""
    if not isinstance(unit.method, str) or isinstance(unit.data, Task):
        return unit
    command = run_command(unit.info, unit.method, unit.metrics)
    return replace(unit, info=replace(unit.info, command=command))


def _tracks_of(methods: Sequence[ChosenMethod]) -> list[TrackProtocol]:
    return list(dict.fromkeys(method.track for method in methods))


def _refuse_equal_names(methods: Sequence[ChosenMethod]) -> None:
    addresses: dict[str, str] = {}
    for method in methods:
        name, address = method.spec.name, method.address
        if address and addresses.setdefault(name, address) != address:
            raise InputError(f"{addresses[name]} and {address} would both be {name}. Rename one.")


def _check_rank_by(request: Request, tracks: list[TrackProtocol]) -> None:
    """In a suite of several tracks, it ranks the tables of those that have the metric."""
    if request.rank_by is None:
        return
    lacking = [track for track in tracks if request.rank_by not in track.rankable]
    for track in lacking:
        cause = f"The suite {request.suite} can't rank {track.name} by {request.rank_by}"
        if lacking == tracks:
            raise InputError(f"{cause}. Choose from: {', '.join(track.rankable)}.")
        log.warning("%s, so %s is ranked by %s.", cause, track.name, track.ranked_by)


def _check_flags_apply(request: Request, tracks: Sequence[TrackProtocol]) -> None:
    for spec in choose_metrics(request.metrics):
        if spec.named and not any(track.can_add(spec) for track in tracks):
            raise InputError(
                f"{spec.name} needs predictions with step names: use procbench score or --labelled."
            )
    # A flag beside a suite needn't fit each of its runs.
    if request.suite is not None:
        return
    refuse_foreign_metrics(request.metrics, tracks)
    for flag in dict.fromkeys(flag for track in TRACKS.values() for flag in track.own_flags):
        readers = [track for track in TRACKS.values() if flag in track.own_flags]
        if getattr(request, flag) and not any(track in tracks for track in readers):
            names = " and ".join(track.name for track in readers)
            log.warning("--%s applies to %s, and this run has none.", flag, names)
    settings = [settings for track in tracks for settings in track.settings(request)]
    if request.steps and all(each.steps is None for each in settings):
        log.warning("--steps doesn't apply with labelled videos, which come with their steps.")


def _refuse_lack_of_features(plan: Plan) -> None:
    for skipped in plan.skipped:
        if skipped["reason"] == NO_FEATURES:
            raise InputError(
                f"{skipped['method']} can't run on {skipped['dataset']}: {NO_FEATURES}.\n"
                f"`procbench data check {skipped['dataset']}` shows where features belong, and "
                "`procbench data extract` makes them from videos."
            )

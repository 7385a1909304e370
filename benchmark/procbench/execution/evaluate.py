"""Runs a unit: loads what it names, hides the truth, and calls the method."""

import traceback
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import isfinite
from typing import Any

from procbench.cache.steps import library_versions, stopwatch
from procbench.contracts.data import Task
from procbench.contracts.method import (
    CompletionMethod,
    CompletionTask,
    DiscoveryTask,
    Epoch,
    Method,
)
from procbench.errors import InputError, explain
from procbench.execution.grading import (
    Curves,
    blind_videos,
    rescore,
    score_clusters,
    score_fold,
    steps_to_find,
)
from procbench.execution.machine import peak_memory_mb, reset_peak_memory, resolve_device
from procbench.planning.resolve import ChosenData, ChosenMethod, choose_data, choose_method
from procbench.planning.unit import Finished, Status, Unit
from procbench.registry.datasets import subset
from procbench.results.fingerprints import feature_fingerprint, fingerprint
from procbench.results.record import Fingerprint
from procbench.tracks import completion, discovery
from procbench.tracks.folds import deal_folds, reveal


@dataclass
class Workbench:
    """Runs units, and keeps the datasets and methods that they have loaded."""

    _data: dict[str, ChosenData] = field(default_factory=dict)
    _prints: dict[tuple[Task, bool], Fingerprint] = field(default_factory=dict)
    _methods: dict[str, ChosenMethod] = field(default_factory=dict)

    def run(self, unit: Unit, status: Status) -> Finished:
        try:
            task = self._task(unit)
            method = None if unit.parts else self._method(unit)
            device = resolve_device(unit.device)
        except Exception as error:
            return unit.failure(
                f"The worker can't start this unit. {error}", traceback.format_exc()
            )
        try:
            status("")
            if method is None:
                return rescore(unit, task)
            return _predict(unit, task, method, device, status)
        except (Exception, SystemExit) as error:
            return unit.failure(explain(error), traceback.format_exc())

    def _task(self, unit: Unit) -> Task:
        if isinstance(unit.data, Task):
            return unit.data
        if (key := repr(unit.data)) not in self._data:
            self._data = {key: choose_data(unit.data.name, unit.data.data, unit.data.options)}
            self._prints = {}
        data, wanted = self._data[key], unit.record.cohort[unit.record.task]
        (task,) = data.tasks([unit.record.task])
        if (use := (task, wanted.features is not None)) not in self._prints:
            features = feature_fingerprint(task, data.reader) if wanted.features else None
            self._prints[use] = Fingerprint(labels=fingerprint(task), features=features)
        if self._prints[use] != wanted:
            del self._data[key]
            raise InputError(f"Its data for {task.name} differs from what the run began with.")
        return task

    def _method(self, unit: Unit) -> Method:
        if not isinstance(unit.method, str):
            return unit.method.model_copy(deep=True)
        wanted = unit.record.method.source
        if (key := f"{unit.method}@{wanted}") not in self._methods:
            chosen = choose_method(unit.method)
            if wanted and chosen.describe(chosen.build(unit.params)).source != wanted:
                raise InputError(f"Its code for {unit.method} differs from the run's.")
            # Only the last is kept: loading a file's method unloads another's neighbours.
            self._methods = {key: chosen}
        return self._methods[key].build(unit.params)


@dataclass
class _Listener:
    """Takes a method's reports. It holds no truth: answers by epoch are scored afterwards."""

    status: Status
    check: Callable[[Any], Any] | None
    curves: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    answers: list[tuple[str, int, Any]] = field(default_factory=list)

    def __call__(self, epoch: Epoch) -> None:
        self.status(f"{epoch.stage} {epoch.number}/{epoch.total}")
        if epoch.loss is not None and isfinite(epoch.loss):
            self.curves[f"{epoch.stage}/loss"][int(epoch.number)] = float(f"{epoch.loss:.6g}")
        if self.check and epoch.predict:
            self.answers.append((epoch.stage, int(epoch.number), self.check(epoch.predict())))

    def scored(self, score: Callable[[Any], dict[str, float]]) -> Curves:
        for stage, number, answer in self.answers:
            for name, value in score(answer).items():
                self.curves[f"{stage}/{name}"][number] = value
        return {name: tuple(points.items()) for name, points in self.curves.items()}


def _predict(unit: Unit, task: Task, method: Method, device: str, status: Status) -> Finished:
    record, name = unit.record, unit.record.method.name
    videos = blind_videos(record, task, features="features" in record.method.needs)
    common: dict[str, Any] = {"name": task.name, "seed": record.seed, "device": device}
    reset_peak_memory()
    if isinstance(method, CompletionMethod):
        tested = deal_folds(videos)[record.fold or 0]
        summaries = [
            reveal(video, truth, record.settings.seen or "", task.name, record.seed)
            for video, truth in zip(videos, discovery.truth_of(task), strict=True)
        ]
        test = tuple(summaries[index] for index in tested)
        train = tuple(summary for summary in summaries if summary not in test)
        task = subset(task, tested)
        check: Callable[[Any], Any] = partial(completion.check_completions, test=test, method=name)
        listener = _Listener(status, check if unit.trace else None)
        with stopwatch() as watch:
            answer = check(
                method.complete(CompletionTask(**common, report=listener, train=train, test=test))
            )
        score: Callable[[Unit, Task, Any], Finished] = score_fold
    else:
        steps = steps_to_find(record, task)
        check = partial(discovery.check_discovery, videos=videos, steps=steps, method=name)
        listener = _Listener(status, check if unit.trace else None)
        with stopwatch() as watch:
            answer = check(
                method.discover(
                    DiscoveryTask(**common, report=listener, videos=videos, steps=steps)
                )
            )
        score = score_clusters
    facts = {
        "seconds": round(watch.seconds, 4),
        "peak_memory_mb": peak_memory_mb(),
        "device": device,
        "versions": library_versions(),
        "curves": listener.scored(lambda earlier: score(unit, task, earlier).record.scores),
    }
    return score(replace(unit, record=record.model_copy(update=facts)), task, answer)

"""Runs a unit in this process, once what it names is loaded and is what the planner saw."""

import logging
import traceback
from bdb import BdbQuit
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from procbench.cache.imports import UNKNOWN
from procbench.cache.named_files import named_files_digest, named_paths
from procbench.cache.steps import forcing
from procbench.contracts.copies import own_copy
from procbench.contracts.data import Task
from procbench.contracts.method import Method
from procbench.errors import InputError, explain
from procbench.execution import operations
from procbench.execution.devices import choose_device
from procbench.planning.methods import ChosenMethod, choose_method
from procbench.planning.resolve import ChosenData, choose_data
from procbench.planning.unit import Finished, Pool, Rescore, Status, Unit
from procbench.results.record import MethodInfo

log = logging.getLogger("procbench")


@dataclass
class Evaluator:
    """Runs units, and keeps the last dataset and method that they loaded."""

    is_worker: bool = False
    """Whether the process is the harness's own, so that it may be moved to another GPU."""
    _data: dict[str, ChosenData] = field(default_factory=dict)
    _methods: dict[str, ChosenMethod] = field(default_factory=dict)
    _same_files: dict[str, bool] = field(default_factory=dict)

    def run(self, unit: Unit, status: Status) -> Finished:
        """Any error is the unit's failure, except `BdbQuit`: the user has quit a debugger."""
        with forcing(unit.force_id):
            return self._run(unit, status)

    def _run(self, unit: Unit, status: Status) -> Finished:
        try:
            operation = self._prepare(unit, status)
        except BdbQuit:
            raise
        except Exception as error:
            message = f"The worker can't start this unit. {error}"
            return unit.failure(message, traceback.format_exc())
        try:
            status("")
            return operation()
        except BdbQuit:
            raise
        except (Exception, SystemExit) as error:
            return unit.failure(explain(error), traceback.format_exc())

    def _prepare(self, unit: Unit, status: Status) -> Callable[[], Finished]:
        task = self._task(unit)
        if isinstance(unit.operation, Pool):
            return partial(operations.pool, unit, task, unit.operation.folds)
        if isinstance(unit.operation, Rescore):
            return partial(operations.rescore, unit, task, unit.operation.saved)
        if unit.input_code and unit.track.input_code != unit.input_code:
            raise InputError("Its copy of procbench differs from the run's.")
        if isinstance(unit.method, str):
            chosen = self._load(unit.method, unit.code.source)
            unit, method = replace(unit, code=chosen.code), chosen.build(unit.params)
        else:
            method = own_copy(unit.method)
        if not self._has_planned_files(method, unit.info.method):
            unit = _never_reused(unit)
        device = choose_device(unit.device, spread=self.is_worker)
        return partial(operations.predict, unit, task, method, device, status)

    def _task(self, unit: Unit) -> Task:
        if isinstance(unit.data, Task):
            return unit.data
        key = repr(unit.data)
        if key not in self._data:
            self._data = {key: choose_data(unit.data.name, unit.data.data, unit.data.options)}
        data, planned = self._data[key], unit.info.cohort[unit.info.task]
        (task,) = data.tasks([unit.info.task])
        if data.fingerprint(task, features=planned.features is not None) != planned:
            del self._data[key]
            raise InputError(f"Its data for {task.name} differs from what the run began with.")
        return task

    def _load(self, address: str, planned_source: str | None) -> ChosenMethod:
        key = f"{address}@{planned_source}"
        if key not in self._methods:
            chosen = choose_method(address)
            if planned_source and chosen.code.source != planned_source:
                raise InputError(f"Its code for {address} differs from the run's.")
            # Only the last is kept: loading a file's method unloads another's neighbours.
            self._methods = {key: chosen}
        return self._methods[key]

    def _has_planned_files(self, method: Method, planned: MethodInfo) -> bool:
        """Another file is an error. Another folder isn't, as the method may be writing to it."""
        if planned.files is None:
            return True
        if planned.files not in self._same_files:
            same = named_files_digest(method) == planned.files
            if not same and not any(path.is_dir() for path in named_paths(method)):
                raise InputError(f"A file that {planned.name} names differs from the run's.")
            if not same:
                log.warning("A folder that %s names has changed since the run began.", planned.name)
            self._same_files[planned.files] = same
        return self._same_files[planned.files]


def _never_reused(unit: Unit) -> Unit:
    method = unit.info.method.model_copy(update={"imports": {"named folders": UNKNOWN}})
    return replace(unit, info=replace(unit.info, method=method))

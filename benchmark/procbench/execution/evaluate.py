"""Runs a unit in this process, once what it names is loaded and is what the planner saw."""

import traceback
from bdb import BdbQuit
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from procbench.contracts.data import Task
from procbench.contracts.method import Method
from procbench.errors import InputError, explain
from procbench.execution import operations
from procbench.execution.machine import resolve_device
from procbench.planning.resolve import ChosenData, ChosenMethod, choose_data, choose_method
from procbench.planning.unit import Finished, Pool, Rescore, Status, Unit


@dataclass
class Evaluator:
    """Runs units, and keeps the last dataset and method that they loaded."""

    _data: dict[str, ChosenData] = field(default_factory=dict)
    _methods: dict[str, ChosenMethod] = field(default_factory=dict)

    def run(self, unit: Unit, status: Status) -> Finished:
        """Any error is the unit's failure, except `BdbQuit`: the user has quit a debugger."""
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
        method, device = self._method(unit), resolve_device(unit.device)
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

    def _method(self, unit: Unit) -> Method:
        if not isinstance(unit.method, str):
            return unit.method.model_copy(deep=True)
        planned = unit.info.method.source
        key = f"{unit.method}@{planned}"
        if key not in self._methods:
            chosen = choose_method(unit.method)
            if planned and chosen.describe(chosen.build(unit.params)).source != planned:
                raise InputError(f"Its code for {unit.method} differs from the run's.")
            # Only the last is kept: loading a file's method unloads another's neighbours.
            self._methods = {key: chosen}
        return self._methods[key].build(unit.params)

"""Works through a plan: reuses what is stored, runs the rest, and saves each unit as it ends."""

import logging
import uuid
from collections import deque
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from procbench.contracts.data import Task
from procbench.errors import InputError
from procbench.execution import executors
from procbench.execution.devices import choose_device
from procbench.execution.reuse import reuse
from procbench.planning.plan import Plan
from procbench.planning.unit import Finished, Pool, Rescore, Unit
from procbench.results import store
from procbench.results.outcome import Outcome, average

log = logging.getLogger("procbench")

MAX_JOBS = 1024

Progress = Callable[[int, int, str], None]
"""Hears the units done, the units in all, and what is running."""


@dataclass(frozen=True, kw_only=True)
class Execution:
    """Where and how units run. None of it changes a score."""

    out: Path | None = None
    force: bool = False
    jobs: int = 1
    scheduler: str | None = None
    timeout: float | None = None
    in_process: bool = False
    """Run the units one at a time in this process, where a debugger works. It overrides `jobs`."""
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def force_id(self) -> str | None:
        """What marks the cached steps of a run with `force`, which may reuse no others."""
        return self.run_id if self.force else None

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise InputError(f"--jobs must be at least 1, not {self.jobs}.")
        if self.jobs > MAX_JOBS:
            raise InputError(f"--jobs must be at most {MAX_JOBS:,}, not {self.jobs:,}.")
        if self.in_process and (self.scheduler is not None or self.timeout is not None):
            raise InputError("Units in this process can have neither a scheduler nor a timeout.")
        if self.timeout is not None and not 0 < self.timeout < 1e9:
            raise InputError(f"--timeout must be a positive number of seconds, not {self.timeout}.")


def execute(plan: Plan, how: Execution, progress: Progress | None = None) -> Outcome:
    executor = _choose_executor(plan.units.values(), how)
    if how.out is not None and plan.units:
        store.prepare_folder(how.out)
    queue = _WorkQueue(how, progress)
    # Traced units come first, so that a fold which others share with them is traced.
    for unit in sorted(plan.units.values(), key=lambda unit: not unit.trace):
        queue.add(replace(unit, force_id=how.force_id))
    if queue.waiting:
        with executor as started:
            queue.work(started)
    return _summarise(plan, queue.finished, ran=queue.ran, reused=queue.reused)


def _choose_executor(
    units: Collection[Unit], how: Execution
) -> AbstractContextManager[executors.Executor]:
    if how.scheduler is None and any(unit.device == "cuda" for unit in units):
        choose_device("cuda")
    if how.in_process:
        return executors.this_process()
    if any(not isinstance(unit.method, str) or isinstance(unit.data, Task) for unit in units):
        if how.jobs > 1 or how.scheduler or how.timeout:
            raise InputError(
                "Objects run in this process. For jobs, a scheduler or a timeout, give the dataset "
                'by name, and the method by name or as "file.py:Class".'
            )
        return executors.this_process()
    if how.scheduler is None:
        return executors.local_workers(how.jobs, how.timeout)
    from procbench.execution.cluster import dask_cluster

    return dask_cluster(how.scheduler, how.timeout)


@dataclass
class _WorkQueue:
    """What is finished and what is waiting, by each unit's key."""

    how: Execution
    progress: Progress | None
    finished: dict[str, Finished] = field(default_factory=dict)
    waiting: deque[Unit] = field(default_factory=deque)
    awaited_by: dict[str, list[Unit]] = field(default_factory=dict)
    """For each unfinished fold, the units that will pool it."""
    ran: int = 0
    reused: int = 0
    to_run: int = 0

    def add(self, unit: Unit) -> None:
        saved = self._saved(unit)
        if saved is not None:
            self.reused += len(unit.folds) or 1
        if isinstance(saved, Finished):
            self._remember(unit, saved)
        elif isinstance(saved, Unit):
            self.waiting.append(saved)
        elif unit.folds:
            for fold in unit.fold_units():
                self._add_fold(fold, unit)
            self._pool_if_ready(unit)
        else:
            self.waiting.append(unit)
            self.to_run += 1

    def work(self, executor: executors.Executor) -> None:
        running: dict[Future[Finished], Unit] = {}
        while self.waiting or running:
            while self.waiting and len(running) < executor.capacity:
                unit = self.waiting.popleft()
                running[executor.submit(unit, partial(self._show_progress, unit))] = unit
            done = wait(running, return_when=FIRST_COMPLETED).done
            # Results are saved first: an error, such as a lost scheduler, ends the run.
            for future in sorted(done, key=lambda future: future.exception() is not None):
                unit = running.pop(future)
                if unit.runs_method:
                    self.ran += 1
                self._finish(unit, future.result())
                self._show_progress(unit, "")

    def _saved(self, unit: Unit) -> Finished | Unit | None:
        if self.how.out is None:
            return None
        if self.how.force:
            # A record of a later release is refused before the work, not after it.
            store.read_record(store.record_path(self.how.out, unit.info), quiet=True)
            return None
        return reuse(self.how.out, unit)

    def _add_fold(self, fold: Unit, pooling: Unit) -> None:
        if fold.key in self.awaited_by:
            self.awaited_by[fold.key].append(pooling)
            return
        saved = self._saved(fold)
        if isinstance(saved, Finished):
            self._remember(fold, saved)
            self.reused += 1
        else:
            self.awaited_by[fold.key] = [pooling]
            self.waiting.append(fold)
            self.to_run += 1

    def _pool_if_ready(self, unit: Unit) -> None:
        if any(fold.key in self.awaited_by for fold in unit.folds):
            return
        folds = tuple(self.finished[fold.key] for fold in unit.folds)
        failed = next((fold for fold in folds if fold.record.error is not None), None)
        if failed is None:
            self.waiting.appendleft(replace(unit, operation=Pool(folds)))
        else:
            failure = unit.failure(f"Fold {failed.record.fold}: {failed.record.error}")
            self._finish(unit, replace(failure, where=failed.where))

    def _finish(self, unit: Unit, finished: Finished) -> None:
        record = finished.record
        if finished.traceback:
            log.debug("%s failed on %s:\n%s", record.method.name, record.task, finished.traceback)
        unchanged = isinstance(unit.operation, Rescore) and record == unit.operation.saved.record
        if self.how.out is not None and not unchanged:
            store.save_unit(self.how.out, record, finished.prediction)
        self._remember(unit, finished)
        for pooling in self.awaited_by.pop(unit.key, ()):
            self._pool_if_ready(pooling)

    def _remember(self, unit: Unit, finished: Finished) -> None:
        # Only folds are needed again, and all predictions together might not fit in memory.
        if unit.info.fold is None:
            finished = replace(finished, prediction=None)
        self.finished[unit.key] = finished

    def _show_progress(self, unit: Unit, text: str) -> None:
        if self.progress is not None:
            doing = f"{unit.info.method.name}: {unit.info.task} {text}"
            self.progress(self.reused + self.ran, self.reused + self.to_run, doing)


def _summarise(plan: Plan, finished: Mapping[str, Finished], *, ran: int, reused: int) -> Outcome:
    results, baselines = [], []
    for planned in plan.results:
        records = [finished[key].record for key in planned.keys]
        result = average(records, [task.name for task in planned.tasks], planned.seeds)
        if not result.tasks:
            continue
        if planned.asked:
            results.append(result)
        else:
            baselines.append(result)
    units = [finished[key] for key in plan.units]
    failed = [_failure(unit) for unit in units if unit.record.error is not None]
    return Outcome(
        results=results,
        baselines=baselines,
        skipped=plan.skipped,
        failed=failed,
        ran=ran,
        reused=reused,
    )


def _failure(unit: Finished) -> dict[str, Any]:
    record = unit.record
    return {
        "method": record.method.name,
        "params": record.method.params,
        "dataset": record.dataset.name,
        "settings": record.settings.model_dump(),
        "task": record.task,
        "seed": record.seed,
        "error": f"On {unit.where}: {record.error}" if unit.where else record.error,
    }

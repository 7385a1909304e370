"""Works through a plan: reuses what is stored, runs the rest, and saves each unit as it ends."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from procbench.contracts.data import Task
from procbench.errors import InputError
from procbench.execution import executors
from procbench.execution.machine import resolve_device
from procbench.planning.plan import Job, Plan
from procbench.planning.unit import Finished, Unit
from procbench.results import store
from procbench.results.merging import refreshed
from procbench.results.outcome import Outcome, summarise

log = logging.getLogger("procbench")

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

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise InputError(f"--jobs must be at least 1, not {self.jobs}.")
        if self.timeout is not None and not 0 < self.timeout < 1e9:
            raise InputError(f"--timeout must be a positive number of seconds, not {self.timeout}.")


def execute(plan: Plan, how: Execution, progress: Progress = lambda *_: None) -> Outcome:
    jobs = list({job.unit.key: job for row in plan.rows for job in row.jobs}.values())
    place = _choose_executor([job.unit for job in jobs], how)
    if how.out is not None and jobs:
        store.prepare_folder(how.out)
    ledger = _Ledger(how, progress)
    for job in jobs:
        ledger.add(job)
    if ledger.waiting:
        with place as executor:
            ledger.work(executor)
    return summarise(plan, ledger.finished, ran=ledger.ran, reused=ledger.reused)


def _choose_executor(
    units: list[Unit], how: Execution
) -> AbstractContextManager[executors.Executor]:
    if how.scheduler is None:
        for device in {unit.device for unit in units} & {"cuda"}:
            resolve_device(device)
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
class _Ledger:
    """What is finished and what is waiting, by each unit's key."""

    how: Execution
    progress: Progress
    finished: dict[str, Finished] = field(default_factory=dict)
    waiting: deque[Unit] = field(default_factory=deque)
    poolers: dict[str, list[Job]] = field(default_factory=dict)
    """For each unfinished fold, the jobs that wait for it."""
    ran: int = 0
    reused: int = 0
    total: int = 0

    def add(self, job: Job) -> None:
        unit = job.unit
        stored = self._stored(unit, whole=bool(unit.metrics))
        if stored is not None and not unit.metrics:
            self.finished[unit.key] = replace(stored, prediction=None)
            self.reused += len(job.folds) or 1
        elif stored is not None:
            # Metrics on request aren't in the key: they are taken anew from the prediction.
            self.waiting.append(replace(unit, record=stored.record, parts=(stored,)))
            self.reused += len(job.folds) or 1
        elif job.folds:
            for fold in job.folds:
                self._add_fold(fold, job)
            self._pool_if_ready(job)
        else:
            self.waiting.append(unit)
            self.total += 1

    def _add_fold(self, fold: Unit, job: Job) -> None:
        key = fold.key
        if key in self.poolers:
            self.poolers[key].append(job)
        elif (stored := self._stored(fold, whole=True)) is not None:
            self.finished[key] = stored
            self.reused += 1
        else:
            self.poolers[key] = [job]
            self.waiting.append(fold)
            self.total += 1

    def _pool_if_ready(self, job: Job) -> None:
        if not all(fold.key in self.finished for fold in job.folds):
            return
        parts = tuple(self.finished[fold.key] for fold in job.folds)
        if failed := next((part for part in parts if part.record.error is not None), None):
            failure = job.unit.failure(f"Fold {failed.record.fold}: {failed.record.error}")
            self._keep(job.unit, replace(failure, where=failed.where))
        else:
            self.waiting.appendleft(replace(job.unit, parts=parts))

    def _stored(self, unit: Unit, *, whole: bool) -> Finished | None:
        """The saved unit, if it is the same work. `whole` asks for its prediction too."""
        if self.how.out is None:
            return None
        path = store.record_path(self.how.out, unit.record)
        record = store.read_record(path)
        if record is None or self.how.force or not record.key.startswith(unit.key):
            return None
        if unit.device not in ("auto", record.device):
            return None
        prediction = store.prediction_at(path.with_suffix(".npz"), record)
        # A record may be shared without its prediction, but a damaged one is made again.
        if prediction is None and (whole or path.with_suffix(".npz").exists()):
            return None
        if record.fold is None and (current := refreshed(record, unit.record)) != record:
            store.write_record(self.how.out, record := current)
        store.forget_failure(path)
        return Finished(record, prediction)

    def work(self, executor: executors.Executor) -> None:
        running: dict[Future[Finished], Unit] = {}
        while self.waiting or running:
            while self.waiting and len(running) < executor.capacity:
                unit = self.waiting.popleft()
                running[executor.submit(unit, partial(self._tell, unit))] = unit
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                unit = running.pop(future)
                self.ran += not unit.parts
                self._keep(unit, future.result())
                self._tell(unit, "")

    def _tell(self, unit: Unit, text: str) -> None:
        doing = f"{unit.record.method.name}: {unit.record.task} {text}"
        self.progress(self.reused + self.ran, self.reused + self.total, doing)

    def _keep(self, unit: Unit, finished: Finished) -> None:
        record = finished.record
        if finished.traceback:
            log.debug("%s failed on %s:\n%s", record.method.name, record.task, finished.traceback)
        if self.how.out is not None and record != unit.record:
            store.save_unit(self.how.out, record, finished.prediction)
        # Only folds are needed again, and all predictions together might not fit in memory.
        kept = replace(finished, prediction=None) if record.fold is None else finished
        self.finished[unit.key] = kept
        for job in self.poolers.pop(unit.key, ()):
            self._pool_if_ready(job)

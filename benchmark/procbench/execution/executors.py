"""The places where units can run: this process, local workers, or a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue

from procbench.execution.evaluate import Evaluator
from procbench.execution.machine import limited_threads
from procbench.execution.worker import Worker
from procbench.planning.unit import Finished, Status, Unit


@dataclass(frozen=True)
class Executor:
    """Takes units, and gives the future result of each."""

    submit: Callable[[Unit, Status], Future[Finished]]
    capacity: int
    """How many units to have under way at once."""


@contextmanager
def this_process() -> Iterator[Executor]:
    """Each unit runs as it is submitted. Nothing limits its time, or survives its crash."""
    evaluator = Evaluator()

    def submit(unit: Unit, status: Status) -> Future[Finished]:
        future: Future[Finished] = Future()
        future.set_result(evaluator.run(unit, status))
        return future

    with limited_threads():
        yield Executor(submit, 1)


@contextmanager
def local_workers(jobs: int, timeout: float | None) -> Iterator[Executor]:
    """Up to `jobs` child processes. One is added only when a unit finds all the others busy."""
    workers: list[Worker] = []
    idle: SimpleQueue[Worker] = SimpleQueue()
    threads = ThreadPoolExecutor(jobs)

    def run(worker: Worker, unit: Unit, status: Status) -> Finished:
        try:
            return worker.run(unit, timeout, status)
        finally:
            idle.put(worker)

    def submit(unit: Unit, status: Status) -> Future[Finished]:
        if idle.empty():
            worker = Worker()
            workers.append(worker)
        else:
            worker = idle.get()
        return threads.submit(run, worker, unit, status)

    with threads:
        try:
            yield Executor(submit, jobs)
        finally:
            for worker in workers:
                worker.close()

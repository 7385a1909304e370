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
    submit: Callable[[Unit, Status], "Future[Finished]"]
    capacity: int
    """How many units to have under way at once."""


@contextmanager
def this_process() -> Iterator[Executor]:
    evaluator = Evaluator()

    def submit(unit: Unit, status: Status) -> "Future[Finished]":
        future: Future[Finished] = Future()
        future.set_result(evaluator.run(unit, status))
        return future

    with limited_threads():
        yield Executor(submit, 1)


@contextmanager
def local_workers(jobs: int, timeout: float | None) -> Iterator[Executor]:
    workers = [Worker() for _ in range(jobs)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(unit: Unit, status: Status) -> Finished:
        worker = idle.get()
        try:
            return worker.run(unit, timeout, status)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield Executor(lambda unit, status: threads.submit(run, unit, status), jobs)
        finally:
            for worker in workers:
                worker.close()

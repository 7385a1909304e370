"""Runs units on Dask distributed. Workers only compute; the client writes every result."""

import logging
import pickle
import socket
import sys
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from procbench.errors import InputError
from procbench.execution.executors import Executor
from procbench.execution.worker import Worker
from procbench.planning.unit import Finished, Status, Unit

log = logging.getLogger("procbench")

# Child processes of this Dask worker, kept between units with their imports and data.
_idle: list[Worker] = []


def _run_remotely(message: bytes, timeout: float | None) -> Finished:
    """As a local run does, in a child process: the same threads, timeouts and crash safety."""
    from distributed import get_worker

    unit: Unit = pickle.loads(message)
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    try:
        finished = worker.run(unit, timeout, lambda text: None)
    finally:
        _idle.append(worker)
    if finished.record.error is None:
        return finished
    return replace(finished, where=f"worker {get_worker().name} on {socket.gethostname()}")


@contextmanager
def dask_cluster(address: str, timeout: float | None) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In a clone of procbench: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Can't reach a Dask scheduler at {address}: {error}") from error
    # Dask cancels a task once nothing refers to its future.
    under_way = set()

    def submit(unit: Unit, status: Status) -> "Future[Finished]":
        future: Future[Finished] = Future()

        def settle(remote: Any) -> None:
            try:
                future.set_result(remote.result())
            except BaseException as error:
                future.set_result(unit.failure(f"The cluster lost this unit: {error!r}"))
            under_way.discard(remote)

        remote = client.submit(_run_remotely, pickle.dumps(unit), timeout, pure=False)
        under_way.add(remote)
        remote.add_done_callback(settle)
        return future

    with client:
        _check_installed(client)
        yield Executor(submit, sys.maxsize)


def _check_installed(client: Any) -> None:
    found = client.run(find_spec, "procbench")
    if not found:
        log.warning("The scheduler has no workers yet; waiting for some.")
    # The scheduler unpacks each task, so it needs the package too.
    found["the scheduler"] = client.run_on_scheduler(find_spec, "procbench")
    if lacking := [str(name) for name, spec in found.items() if spec is None]:
        raise InputError(f"procbench is not installed on {', '.join(lacking)}.")

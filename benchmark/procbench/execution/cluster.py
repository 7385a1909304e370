"""Runs units on Dask distributed. Workers only compute; the client writes every result."""

import pickle
import sys
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing, contextmanager
from queue import SimpleQueue
from typing import Any

from procbench.execution.client import cluster_client
from procbench.execution.cluster_worker import run_unit
from procbench.execution.executors import Executor
from procbench.planning.unit import Finished, Status, Unit


@contextmanager
def dask_cluster(address: str, timeout: float | None) -> Iterator[Executor]:
    """Units go to the scheduler at `address`. If it is lost, they raise `ConnectionError`."""
    # Closing the client cancels the units that are under way.
    with (
        cluster_client(address) as client,
        closing(_Submitter(client, address, timeout)) as submitter,
    ):
        yield Executor(submitter.submit, sys.maxsize)


class _Submitter:
    """Sends the units of one run to the scheduler, and collects what comes back."""

    def __init__(self, client: Any, address: str, timeout: float | None) -> None:
        self._client = client
        self._address = address
        self._timeout = timeout
        self._run_id = uuid.uuid4().hex
        # By Dask's future, which must be kept: Dask cancels a task that nothing refers to.
        self._under_way: dict[Any, tuple[Unit, Future[Finished]]] = {}
        self._done: SimpleQueue[Any] = SimpleQueue()
        # A daemon, unlike the thread of Dask's callbacks: fetching a result never returns once
        # the client is closed, and that must not keep the process alive.
        threading.Thread(target=self._collect, daemon=True).start()

    def submit(self, unit: Unit, status: Status) -> Future[Finished]:
        future: Future[Finished] = Future()
        arguments = (pickle.dumps(unit), self._run_id, self._timeout)
        try:
            remote = self._client.submit(run_unit, *arguments, pure=False)
        except Exception:
            if self._client.status == "running":
                raise
            future.set_exception(self._lost_scheduler())
            return future
        self._under_way[remote] = (unit, future)
        remote.add_done_callback(self._done.put)
        return future

    def close(self) -> None:
        self._done.put(None)

    def _collect(self) -> None:
        for remote in iter(self._done.get, None):
            unit, future = self._under_way.pop(remote)
            try:
                future.set_result(remote.result())
            except BaseException as error:
                if self._is_disconnection(remote, error):
                    future.set_exception(self._lost_scheduler())
                else:
                    future.set_result(unit.failure(f"The cluster lost this unit: {error!r}"))

    def _is_disconnection(self, remote: Any, error: BaseException) -> bool:
        # The task's own error, such as that every worker that tried it was killed.
        if remote.status == "error":
            return False
        return self._client.status != "running" or isinstance(error, OSError | CancelledError)

    def _lost_scheduler(self) -> ConnectionError:
        return ConnectionError(
            f"Lost the Dask scheduler at {self._address}. "
            "Run again to go on from the units that were saved."
        )

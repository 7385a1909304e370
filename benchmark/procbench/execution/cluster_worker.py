"""What a Dask worker does with a unit: it runs it in a child process, as a local run does.

A child serves only the run that started it, so every run loads its code and data anew.
"""

import pickle
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from procbench.execution.worker import Worker
from procbench.planning.unit import Finished, Unit

# A client that is killed can't say that its run is over, so an idle child ends by itself.
_IDLE_SECONDS = 10
_POLL_SECONDS = 0.1


@dataclass(eq=False)
class _IdleChild:
    run_id: str
    child: Worker


_idle: list[_IdleChild] = []
_idle_lock = threading.Lock()


def run_unit(pickled_unit: bytes, run_id: str, timeout: float | None) -> Finished:
    """The Dask task. It ends early once no client wants its result."""
    from distributed import Reschedule, Status, get_worker

    unit: Unit = pickle.loads(pickled_unit)
    dask_worker = get_worker()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]

    def is_unwanted() -> bool:
        # Dask can't interrupt a task. It only marks it, when its client cancels it or is gone.
        return task.state == "cancelled" or dask_worker.status in (Status.closing, Status.closed)

    child = _take_child(run_id)
    with _close_when(is_unwanted, child) as cancelled:
        finished = child.run(unit, timeout, lambda text: None)
    if cancelled.is_set():
        # Should the scheduler want the task again, it must not get the killed child's failure.
        raise Reschedule
    _keep_child(run_id, child)
    if finished.record.error is None:
        return finished
    return replace(finished, where=f"worker {dask_worker.name} on {socket.gethostname()}")


@contextmanager
def _close_when(condition: Callable[[], bool], child: Worker) -> Iterator[threading.Event]:
    """Watch a condition from another thread. The event says whether the child was closed."""
    closed = threading.Event()
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            if condition():
                closed.set()
                child.close()
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield closed
    finally:
        done.set()
        watcher.join()


def _take_child(run_id: str) -> Worker:
    with _idle_lock:
        for entry in _idle:
            if entry.run_id == run_id:
                _idle.remove(entry)
                return entry.child
    return Worker()


def _keep_child(run_id: str, child: Worker) -> None:
    """Keep a child, with its imports and data, for the run's next unit."""
    entry = _IdleChild(run_id, child)
    with _idle_lock:
        _idle.append(entry)
    timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [entry])
    timer.daemon = True
    timer.start()


def _close_if_idle(entry: _IdleChild) -> None:
    with _idle_lock:
        if entry not in _idle:
            return
        _idle.remove(entry)
    entry.child.close()

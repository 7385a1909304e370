"""A child process that runs units, so that a crash or a timeout costs only the unit at hand.

Messages are pickles on pipes that only the two processes hold. None is ever stored.
"""

import ctypes
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from procbench.execution.evaluate import Evaluator
from procbench.execution.machine import thread_variables
from procbench.planning.unit import Finished, Status, Unit
from procbench.registry.targets import own_import_path

# The parent's import path comes first, so that both see the same plugins.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from procbench.execution.worker import serve; serve()"
)
_CLOSED = object()
_PR_SET_PDEATHSIG = 1


class Worker:
    """The parent's handle. The process starts on first use, and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._lock = threading.Lock()
        self._closed = False

    def run(self, unit: Unit, timeout: float | None, status: Status) -> Finished:
        with self._lock:
            if self._closed:
                return unit.failure("The run was stopped.")
            if self._process is None or self._process.poll() is not None:
                self._process = self._start()
            process = self._process
        assert process.stdin is not None
        with suppress(BrokenPipeError):  # It died just now, which the inbox will tell.
            _send(process.stdin, unit)
        deadline = None
        while True:
            try:
                left = None if deadline is None else max(0, deadline - time.monotonic())
                message = self._inbox.get(timeout=left)
            except Empty:
                _kill(process)
                return unit.failure(f"It was stopped after the timeout of {timeout:g} s.")
            if isinstance(message, Finished):
                return message
            if message is _CLOSED:
                return unit.failure(f"Its process {_cause_of_death(_kill(process))}.")
            # The clock starts with the method: imports and loading labels aren't its fault.
            if deadline is None and timeout is not None and unit.runs_method:
                deadline = time.monotonic() + timeout
            status(message)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process is not None:
                _kill(self._process)

    def _start(self) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            [sys.executable, "-c", _START, *own_import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | thread_variables(),
            # Ctrl-C then reaches only the parent, which ends the child and all that it started.
            start_new_session=True,
        )
        self._inbox = SimpleQueue()
        threading.Thread(target=_forward, args=(process.stdout, self._inbox), daemon=True).start()
        threading.Thread(target=_mourn, args=(process, self._inbox), daemon=True).start()
        return process


def _mourn(process: "subprocess.Popen[bytes]", inbox: SimpleQueue[Any]) -> None:
    """A process that the method forked can keep the pipe open after the worker has died."""
    process.wait()
    inbox.put(_CLOSED)


def _kill(process: "subprocess.Popen[bytes]") -> int:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    if process.stdin is not None:
        with suppress(OSError):
            process.stdin.close()
    return process.wait()


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    hint = ", as happens when memory runs out" if -status == signal.SIGKILL else ""
    return f"died of signal {-status} ({signal.strsignal(-status)}){hint}"


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _forward(pipe: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(pipe))


def serve() -> None:
    """The child's side."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a method prints or reads must not touch the pipes, nor the output of --json.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    logging.basicConfig(format="%(levelname)s: %(message)s")
    # The parent has already warned of broken plugins.
    logging.getLogger("procbench.plugins").setLevel(logging.ERROR)
    if sys.platform == "linux":
        # Die with the parent, even inside native code that would starve the thread below.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    units: SimpleQueue[Unit] = SimpleQueue()

    def listen() -> None:
        try:
            _forward(requests, units)
        finally:
            # The parent is gone, even if by SIGKILL, so nobody wants the unit at hand.
            if sys.platform != "win32":
                os.killpg(os.getpid(), signal.SIGKILL)
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    evaluator = Evaluator()
    while True:
        _send(replies, evaluator.run(units.get(), lambda text: _send(replies, text)))

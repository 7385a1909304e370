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
from bdb import BdbQuit
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from procbench.execution.evaluate import Evaluator
from procbench.execution.machine import thread_variables
from procbench.planning.unit import Finished, Status, Unit
from procbench.registry.targets import own_import_path

# The parent's import path comes first, so that both see the same plugins.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_EXITED = object()
_PR_SET_PDEATHSIG = 1


class Worker:
    """The parent's handle. The process starts on first use, and again after it has died.

    The process keeps the code and data that it has loaded, so a worker serves only one run.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._lock = threading.Lock()
        self._closed = False

    def run(self, unit: Unit, timeout: float | None, status: Status) -> Finished:
        """Run a unit and wait for it. A crash or a timeout is returned as its failure."""
        with self._lock:
            if self._closed:
                return unit.failure("The run was stopped.")
            if self._process is None or self._process.poll() is not None:
                self._process = self._start()
            process = self._process
        assert process.stdin is not None
        # If the process has just died, the inbox will say so.
        with suppress(BrokenPipeError):
            _send(process.stdin, unit)
        deadline = None
        while True:
            try:
                message = self._inbox.get(timeout=_seconds_until(deadline))
            except Empty:
                _kill(process)
                return unit.failure(f"It was stopped after the timeout of {timeout:g} s.")
            if isinstance(message, Finished):
                return message
            if message is _EXITED:
                exit_status = _kill(process)
                return unit.failure(f"Its process {_describe_exit(exit_status)}.")
            # The first message says that the method starts. Imports and loading aren't timed.
            if deadline is None and timeout is not None and unit.runs_method:
                deadline = time.monotonic() + timeout
            status(message)

    def close(self) -> None:
        """End the process and all that it started. Any thread may call this."""
        with self._lock:
            self._closed = True
            if self._process is not None:
                _kill(self._process)

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-c", _START, *own_import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | thread_variables(),
            # Ctrl-C then reaches only the parent, which ends the child and all that it started.
            start_new_session=True,
        )
        inbox = self._inbox = SimpleQueue()
        threading.Thread(target=_forward, args=(process.stdout, inbox), daemon=True).start()
        threading.Thread(target=_report_exit, args=(process, inbox), daemon=True).start()
        return process


def _seconds_until(deadline: float | None) -> float | None:
    if deadline is None:
        return None
    return max(0, deadline - time.monotonic())


def _report_exit(process: subprocess.Popen[bytes], inbox: SimpleQueue[Any]) -> None:
    """The end of the pipe is no sign: a process that the method forked can keep it open."""
    process.wait()
    inbox.put(_EXITED)


def _kill(process: subprocess.Popen[bytes]) -> int:
    """End a worker's process and its descendants. Returns its exit status."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    if process.stdin is not None:
        with suppress(OSError):
            process.stdin.close()
    return process.wait()


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    number = -status
    description = f"died of signal {number} ({signal.strsignal(number)})"
    if number == signal.SIGKILL:
        description += ", as happens when memory runs out"
    return description


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _forward(pipe: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """Move messages from the pipe to the inbox until the pipe closes."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(pipe))


def serve() -> None:
    """The child's side: run each unit that the parent sends, until the parent is gone."""
    requests, replies = _take_pipes()
    logging.basicConfig(format="%(levelname)s: %(message)s")
    # The parent has already warned of broken plugins.
    logging.getLogger("procbench.plugins").setLevel(logging.ERROR)
    if sys.platform == "linux":
        # End with the parent, even inside native code that never lets the thread below run.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    units: SimpleQueue[Unit] = SimpleQueue()
    threading.Thread(target=_receive_units, args=(requests, units), daemon=True).start()

    def send_status(text: str) -> None:
        _send(replies, text)

    evaluator = Evaluator(is_worker=True)
    while True:
        unit = units.get()
        try:
            finished = evaluator.run(unit, send_status)
        except BdbQuit:
            # A debugger quits at once here, where it has nothing to read.
            finished = unit.failure("A debugger needs --debug, without --timeout or --scheduler.")
        _send(replies, finished)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off standard input and output, where a method could read or print."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _receive_units(requests: IO[bytes], units: SimpleQueue[Unit]) -> None:
    try:
        _forward(requests, units)
    finally:
        # The parent is gone, even if by SIGKILL, so nobody wants the unit at hand.
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)

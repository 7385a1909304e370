"""The threads and memory of the process that runs a unit."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from procbench.errors import InputError


def unit_threads() -> int:
    """One by default: sums then run in one order, so scores don't depend on `--jobs`."""
    threads = os.environ.get("PROCBENCH_THREADS") or "1"
    if not threads.isdecimal() or int(threads) == 0:
        raise InputError(f"PROCBENCH_THREADS must be a positive whole number, not {threads!r}.")
    return int(threads)


def thread_variables() -> dict[str, str]:
    """The environment that limits the threads of a new process."""
    libraries = ("OMP", "OPENBLAS", "MKL", "NUMBA")
    variables = [*(f"{library}_NUM_THREADS" for library in libraries), "VECLIB_MAXIMUM_THREADS"]
    return dict.fromkeys(variables, str(unit_threads()))


@contextmanager
def limited_threads() -> Iterator[None]:
    """What `thread_variables` does for a new process, for libraries already loaded in this one."""
    from threadpoolctl import threadpool_limits

    with ExitStack() as stack:
        torch = sys.modules.get("torch")
        if torch is not None:
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(unit_threads())
        stack.enter_context(threadpool_limits(unit_threads()))
        yield


def reset_peak_memory() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory_mb() -> float | None:
    """Since the last reset on Linux, since the process began on macOS, and unknown elsewhere."""
    if sys.platform == "darwin":
        import resource

        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)
    try:
        status = Path("/proc/self/status").read_bytes()
    except OSError:
        return None
    peak = re.search(rb"VmHWM:\s*(\d+) kB", status)
    if peak is None:
        return None
    return round(int(peak[1]) * 1024 / 1e6, 1)

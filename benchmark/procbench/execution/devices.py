"""Chooses the device for methods and extractors."""

import getpass
import logging
import shutil
import tempfile
import threading
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from procbench.errors import InputError, unknown

log = logging.getLogger("procbench")

DEVICES = ("auto", "cpu", "cuda")

# Without it, threads that start together would each take a place, and so a GPU of their own.
_place_lock = threading.Lock()


def check_device(device: str) -> str:
    """The value of `--device` in lower case, or an error."""
    if device.lower() == "mps":
        raise InputError(
            "Apple's MPS is not supported: it has no float64, which some methods need, and plugins "
            "are written for cpu and cuda. Use --device cpu."
        )
    if device.lower() not in DEVICES:
        raise unknown("device", device, DEVICES)
    return device.lower()


def choose_device(device: str = "auto", *, spread: bool = False) -> str:
    """Decide what a value of `--device` means on this machine.

    A GPU counts only if a small operation on it works.

    Args:
        device: "auto", "cpu" or "cuda".
        spread: For one of several worker processes: give each the next of the machine's GPUs, as
            the calling thread's current one.

    Returns:
        "cpu" or "cuda".

    Raises:
        InputError: The name is unknown, or "cuda" was asked for and doesn't work.

    Example:
        >>> import procbench
        >>> procbench.choose_device("CPU")
        'cpu'
    """
    device = check_device(device)
    if device == "cpu":
        return "cpu"
    if _has_driver():
        import torch

        # GPUs are counted even under a driver that is too old for torch to choose one.
        gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
        if spread and gpus > 1:
            with _place_lock:
                place, _ = _place_on_machine()
            torch.cuda.set_device(place % gpus)
        problem = _cuda_problem()
    else:
        problem = "this machine has no NVIDIA driver"
    if problem is None:
        return "cuda"
    if device == "cuda":
        raise InputError(f"--device cuda was asked for, but {problem}.")
    return "cpu"


def _has_driver() -> bool:
    """Looking for one spares machines without it the import of torch."""
    # ROCm builds of torch also call their device "cuda".
    signs = (Path("/proc/driver/nvidia"), Path("/dev/kfd"))
    return any(sign.exists() for sign in signs) or shutil.which("nvidia-smi") is not None


@cache
def _cuda_problem() -> str | None:
    import torch

    if not torch.cuda.is_available():
        return "torch finds no CUDA device"
    try:
        # A GPU that is too old for this build of torch is listed, and fails on first use.
        torch.ones(2, device="cuda").sum().item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        problem = f"this build of torch can't use the GPU ({cause})"
        log.warning("The GPU is left unused: %s.", problem)
        return problem
    return None


@cache
def _place_on_machine() -> tuple[int, BaseFileLock]:
    """The lowest number that no other process holds, and the lock that holds it until this ends.

    So the workers of `--jobs`, of Dask and of separate commands all take turns.
    """
    for place in count():
        name = f"procbench-{getpass.getuser()}-gpu{place}.lock"
        lock = FileLock(Path(tempfile.gettempdir()) / name, thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    return place, lock

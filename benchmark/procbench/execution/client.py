"""The connection to a Dask scheduler."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from procbench.errors import InputError

log = logging.getLogger("procbench")

_CONNECT_SECONDS = 10


@contextmanager
def cluster_client(address: str) -> Iterator[Any]:
    """Connect to a Dask scheduler as `--scheduler` does, for a plugin's command that has that flag.

    Args:
        address: Such as "tcp://node1:8786".

    Yields:
        A `distributed.Client`. Leaving the block cancels its tasks.

    Raises:
        InputError: Dask is not installed, the scheduler doesn't answer, or it or a worker lacks
            procbench.
        ConnectionError: The scheduler was lost inside the block.

    Example:
        >>> import procbench
        >>> with procbench.cluster_client("no such protocol://") as client:
        ...     client.submit(sum, [1, 2]).result()
        Traceback (most recent call last):
        procbench.errors.InputError: Can't reach a Dask scheduler at no such protocol://...
    """
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In a clone of procbench: pip install ".[cluster]"'
        ) from None
    with _quiet_client():
        try:
            # A client that fails on a malformed address delays the exit, and prints a traceback.
            get_address_host(address)
            client = Client(address, set_as_default=False, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"Can't reach a Dask scheduler at {address}: {error}") from error
        with client:
            _check_installed(client)
            try:
                yield client
            except CancelledError as error:
                raise ConnectionError(
                    f"Lost the Dask scheduler at {address}. Run again to go on from what was saved."
                ) from error


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Dask logs a lost connection many times over, with tracebacks. Only --debug shows them."""
    with ExitStack() as stack:
        if not log.isEnabledFor(logging.DEBUG):
            for name in ("distributed", "distributed.client"):
                dask_log = logging.getLogger(name)
                stack.callback(dask_log.setLevel, dask_log.level)
                dask_log.setLevel(logging.CRITICAL)
        yield


def _check_installed(client: Any) -> None:
    found = client.run(find_spec, "procbench")
    if not found:
        log.warning("The scheduler has no workers yet; waiting for some.")
    # The scheduler unpacks each task, so it needs the package too.
    found["the scheduler"] = client.run_on_scheduler(find_spec, "procbench")
    lacking = [str(name) for name, spec in found.items() if spec is None]
    if lacking:
        raise InputError(f"procbench is not installed on {', '.join(lacking)}.")

"""Repeats a transfer for as long as it gets further."""

import logging
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError

RETRY_PAUSES = (0.5, 2, 8)
"""The seconds before each retry. The count starts anew whenever an attempt gets further."""
TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 15 * 60
"""A server that asks for a longer wait ends the transfer."""

_TEMPORARY_CLIENT_ERRORS = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)

log = logging.getLogger("procbench")


class PermanentError(OSError):
    """A failure that another attempt wouldn't mend."""


class MoreToCome(OSError):
    """A reply ended without an error, but not at the end of the file as far as we know."""


def with_retries(
    attempt: Callable[[], None], received: Callable[[], int], stop: threading.Event
) -> None:
    """Call `attempt` until it returns. `received` gives the number of bytes that have arrived."""
    most_received = received()
    retries = 0
    while True:
        try:
            attempt()
            return
        except (OSError, HTTPException) as error:
            if _is_permanent(error):
                raise
            if received() > most_received:
                most_received = received()
                retries = 0
                if isinstance(error, MoreToCome):
                    continue
            if retries == len(RETRY_PAUSES):
                raise OSError(f"{error}, after {retries} retries") from error
            if stop.wait(_pause_after(error, RETRY_PAUSES[retries])):
                raise PermanentError("stopped") from error
            retries += 1


def _is_permanent(error: Exception) -> bool:
    if not isinstance(error, HTTPError):
        return isinstance(error, PermanentError)
    is_server_error = error.code >= HTTPStatus.INTERNAL_SERVER_ERROR
    return not is_server_error and error.code not in _TEMPORARY_CLIENT_ERRORS


def _pause_after(error: Exception, usual: float) -> float:
    if not isinstance(error, HTTPError):
        return usual
    asked = _retry_after(error.headers.get("Retry-After", ""))
    if asked <= usual:
        return usual
    if asked > LONGEST_WAIT_SECONDS:
        raise PermanentError(f"{error}. The server asks to wait {asked / 60:,.0f} minutes")
    log.warning("%s: waiting %.0f s, as the server asks.", error.url, asked)
    return asked


def _retry_after(header: str) -> float:
    """The header's wait in seconds, which it gives as a number or as a date. 0 if it is neither."""
    try:
        if header.strip().isdecimal():
            return float(header)
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return 0

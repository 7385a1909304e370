"""Names and times out of JSON whose form is only expected."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from procbench.errors import InputError
from procbench.io.spans import Span, parse_time
from procbench.io.text import composed


@contextmanager
def expect_form(path: Path) -> Iterator[None]:
    """Report it as an unknown form if the block meets values of another shape or type."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:100]
        if isinstance(error, AttributeError):
            cause = "found a name or a list in place of an object"
        raise InputError(
            f"{path}: not labels as ActivityNet, COIN, Label Studio or VIA write them, nor a list "
            f"of objects with step, start and end ({cause})."
        ) from None


def json_text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise TypeError("found a list or an object in place of a name or a time")
    text = "" if value is None else " ".join(composed(str(value)).split())
    text.encode()  # JSON can spell half a character, which no record could hold.
    return text


def json_span(name: Any, start: Any, end: Any, path: Path) -> Span:
    times = [parse_time(json_text(time), str(path)) for time in (start, end)]
    return Span(json_text(name), *times)

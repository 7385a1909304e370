"""The errors that a user is meant to read."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave is wrong. The command line prints it and exits with 2."""


class MethodError(RuntimeError):
    """A method broke the protocol, such as by returning too many clusters."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that doesn't exist, with the nearest one that does."""
    choices = sorted(known)
    close = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Known: {', '.join(choices) or 'none'}.")


def require_utf8(what: str, name: str) -> None:
    """Refuse a name that no record or page could hold, such as a file's name in Latin-1."""
    try:
        name.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} {name!r} is not valid UTF-8.") from None


@contextmanager
def wrap_plugin_errors(action: str, error_type: type[Exception]) -> Iterator[None]:
    """Raise `error_type` for whatever a plugin's code raises, saying that `action` failed."""
    try:
        yield
    except (InputError, MethodError):
        raise
    except Exception as error:
        raise error_type(f"{action} failed. {explain(error)}") from error


def explain(error: BaseException) -> str:
    """One line for an error that a plugin raised, with its file and line if unexpected."""
    if isinstance(error, InputError | MethodError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"

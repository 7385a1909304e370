"""One `procbench run`, or one entry of a suite, with its values checked."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from procbench.contracts.data import Dataset
from procbench.contracts.method import Method
from procbench.errors import InputError
from procbench.tracks.folds import FOLDS, parse_seen
from procbench.tracks.inputs import check_mode

MAX_STEPS = 10_000
_MAX_SEEDS = 10_000


@dataclass(frozen=True, kw_only=True)
class Request:
    methods: tuple[str | Method | type[Method], ...]
    only: tuple[str, ...] = ()
    """Methods named beside a suite. Where there are any, its others don't run."""
    dataset: str | Dataset
    data: str | Path | None = None
    tasks: tuple[str, ...] = ()
    steps: tuple[int, ...] = ()
    seen: tuple[str, ...] = ()
    seeds: int = 1
    folds: int | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Parameters given beside a suite. They beat its own, and needn't fit all of its runs."""
    options: Mapping[str, Any] = field(default_factory=dict)
    normalize: str = "center"
    metrics: tuple[str, ...] = ()
    trace: bool = False
    suite: str | None = None
    rank_by: str | None = None


def listed(values: Any) -> tuple[Any, ...]:
    """One value, several, or text with commas, as a tuple without repeats."""
    if values is None:
        return ()
    if isinstance(values, str):
        values = [part.strip() for part in values.split(",") if part.strip()]
    elif isinstance(values, Method) or not isinstance(values, Iterable):
        values = [values]
    unique: list[Any] = []
    for value in values:
        if value not in unique:
            unique.append(value)
    return tuple(unique)


def whole_number(flag: str, value: Any, most: int) -> int:
    text = str(value).strip()
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise InputError(f"{flag} takes a whole number from 1 to {most:,}, not {value!r}.")
    return int(text)


def checked(**values: Any) -> dict[str, Any]:
    """The fields of a `Request` from loose values. Those that are None are left out."""
    readers: dict[str, Callable[[Any], Any]] = {
        "methods": listed,
        "tasks": lambda tasks: tuple(map(str, listed(tasks))),
        "metrics": listed,
        "steps": lambda steps: listed(whole_number("--steps", k, MAX_STEPS) for k in listed(steps)),
        "seen": lambda seen: listed(map(parse_seen, listed(seen))),
        "seeds": lambda seeds: whole_number("--seeds", seeds, _MAX_SEEDS),
        "folds": lambda folds: whole_number("--folds", folds, FOLDS),
        "normalize": check_mode,
    }
    return {
        name: readers[name](value) if name in readers else value
        for name, value in values.items()
        if value is not None
    }

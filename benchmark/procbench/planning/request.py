"""What a user asks for: one `procbench run`, one call of `run`, or one entry of a suite."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

from procbench.contracts.data import Dataset
from procbench.contracts.method import Method
from procbench.errors import InputError
from procbench.results.record import Steps
from procbench.tracks.folds import FOLDS, parse_seen
from procbench.tracks.inputs import check_mode
from procbench.tracks.protocol import SettingLists
from procbench.tracks.training import parse_labelled

MAX_STEPS = 10_000
_MAX_PERCENT = 1_000
_MAX_SEEDS = 10_000

MethodChoice = str | Method | type[Method]
"""A registered name, "all", "path/to/file.py:Class", a class or an instance."""


@dataclass(frozen=True, kw_only=True)
class Request(SettingLists):
    """Made by `make_request`, which checks the values."""

    methods: tuple[MethodChoice, ...] = ()
    dataset: str | Dataset = "demo"
    data: str | Path | None = None
    tasks: str | tuple[str, ...] = ()
    """Text is split once the tasks are known, as a name may hold a comma."""
    seeds: int = 1
    params: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    metrics: tuple[str, ...] = ()
    stated: frozenset[str] = frozenset()
    """The fields that the user gave, as opposed to those left at their defaults."""

    # Only a suite sets the rest.
    suite: str | None = None
    rank_by: str | None = None
    trace: bool = False
    only: tuple[str, ...] = ()
    """Methods named beside a suite. Where there are any, its others don't run."""
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Parameters given beside a suite. They beat its own, and needn't fit all of its runs."""


def make_request(
    *,
    method: MethodChoice | Sequence[MethodChoice] | None = None,
    dataset: str | Dataset | None = None,
    data: str | Path | None = None,
    tasks: str | Sequence[str] | None = None,
    steps: int | str | Sequence[int | str] | None = None,
    seen: int | str | Sequence[int | str] | None = None,
    labelled: int | str | Sequence[int | str] | None = None,
    seeds: int | None = None,
    folds: int | None = None,
    params: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    normalize: str | None = None,
    metrics: str | Sequence[str] | None = None,
) -> Request:
    """A request from values as users give them. None leaves a field at its default."""
    given = {"dataset": dataset, "data": data, "params": params, "options": options}
    values: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if method is not None:
        values["methods"] = _listed(method)
    if tasks is not None:
        values["tasks"] = tasks if isinstance(tasks, str) else tuple(map(str, _listed(tasks)))
    if steps is not None:
        values["steps"] = _listed(map(_parse_steps, _listed(steps)))
    if seen is not None:
        values["seen"] = _listed(map(parse_seen, _listed(seen)))
    if labelled is not None:
        values["labelled"] = _listed(map(parse_labelled, _listed(labelled)))
    if seeds is not None:
        values["seeds"] = _whole_number("--seeds", seeds, _MAX_SEEDS)
    if folds is not None:
        values["folds"] = _whole_number("--folds", folds, FOLDS)
    if normalize is not None:
        values["normalize"] = check_mode(normalize)
    if metrics is not None:
        values["metrics"] = _listed(metrics)
    return Request(**values, stated=frozenset(values))


def _parse_steps(steps: Any) -> Steps:
    """The one spelling of a `--steps` value."""
    text = str(steps).strip().lower()
    if text == "auto":
        return "auto"
    try:
        if text.endswith("%"):
            return f"{_whole_number('--steps', text[:-1], _MAX_PERCENT)}%"
        return _whole_number("--steps", text, MAX_STEPS)
    except InputError:
        raise InputError(
            f"--steps takes a whole number from 1 to {MAX_STEPS:,}, a share of the true number "
            f"from 1% to {_MAX_PERCENT}%, or auto, not {steps!r}."
        ) from None


def absolute_steps(steps: Any) -> int | Literal["auto"]:
    """K where there is no true number to take a share of."""
    if steps == "auto":
        return "auto"
    if not isinstance(steps, Integral) or int(steps) < 1:
        raise InputError(f'The number of steps must be at least 1, or "auto", not {steps!r}.')
    return int(steps)


def _listed(values: Any) -> tuple[Any, ...]:
    """One value, several, or text with commas, as a tuple without repeats."""
    if isinstance(values, str):
        values = [part.strip() for part in values.split(",") if part.strip()]
    elif isinstance(values, Method) or not isinstance(values, Iterable):
        values = [values]
    unique: list[Any] = []
    for value in values:
        # Comparing two methods would compare their private state, which may be arrays.
        if isinstance(value, Method) or value not in unique:
            unique.append(value)
    return tuple(unique)


def _whole_number(flag: str, value: Any, most: int) -> int:
    text = str(value).strip()
    is_number = text.isascii() and text.isdecimal() and len(text) < 10
    if not is_number or not 1 <= int(text) <= most:
        raise InputError(f"{flag} takes a whole number from 1 to {most:,}, not {value!r}.")
    return int(text)

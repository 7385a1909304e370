"""Finds the rows of one method that differ in one parameter, and orders them by its value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import procbench
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.standings import Ranking, Standing
from procbench_leaderboard.text import format_pairs

_UNKNOWN = object()


@dataclass(frozen=True)
class Tick:
    """One value of what a sweep varies."""

    text: str
    number: float | None = None
    is_default: bool = False
    """Set only where the default's value is known. Else the text is "default"."""

    @property
    def label(self) -> str:
        return f"{self.text} (default)" if self.is_default else self.text


@dataclass(frozen=True)
class ParameterSweep:
    method: str
    parameter: str
    ticks: list[Tick]
    lines: dict[str, dict[Tick, Standing]]
    """One for each choice of the other parameters, with its points in the ticks' order."""


def parameter_sweeps(ranking: Ranking) -> Iterator[ParameterSweep]:
    # A tuned row has no one value of a parameter.
    plain = [standing for standing in ranking.ranked if standing.row.example.method.search is None]
    by_method = group_by(plain, lambda standing: standing.row.example.method.name)
    for method, standings in sorted(by_method.items()):
        parameters = {name for it in standings for name in it.row.example.method.params}
        for parameter in sorted(parameters):
            lines = _lines(parameter, standings)
            if lines:
                ticks = sorted({tick for line in lines.values() for tick in line}, key=_tick_order)
                yield ParameterSweep(method, parameter, ticks, lines)


def _lines(parameter: str, standings: Sequence[Standing]) -> dict[str, dict[Tick, Standing]]:
    """Only those with two points or more."""

    def line_name(standing: Standing) -> str:
        row = standing.row
        method = row.example.method
        others = {name: value for name, value in method.params.items() if name != parameter}
        parts = format_pairs(others) or [method.name]
        # No line joins two variants of a method, or two versions of its code.
        parts.extend(row.qualifiers)
        if row.code_tag is not None:
            parts.append(row.code_tag)
        return ", ".join(parts)

    lines = {}
    for name, members in sorted(group_by(standings, line_name).items()):
        points = {_tick(standing, parameter): standing for standing in members}
        if len(points) > 1:
            lines[name] = {tick: points[tick] for tick in sorted(points, key=_tick_order)}
    return lines


def _tick(standing: Standing, parameter: str) -> Tick:
    method = standing.row.example.method
    known = method.defaults | method.params
    value = known[parameter] if parameter in known else _installed_default(method.name, parameter)
    if value is _UNKNOWN:
        return Tick("default")
    number = float(value) if type(value) in (int, float) else None
    return Tick(procbench.format_value(value), number, is_default=parameter not in method.params)


def _installed_default(method: str, parameter: str) -> Any:
    """A record holds only the defaults that are numbers, and one from 0.1.0 holds none."""
    try:
        spec = procbench.find(procbench.MethodSpec, method)
        field = procbench.load_target(spec.target).model_fields[parameter]
    except (procbench.InputError, KeyError):
        return _UNKNOWN
    return field.get_default(call_default_factory=True)


def _tick_order(tick: Tick) -> tuple[bool, float, str]:
    """Words come first, by the alphabet, and then numbers, by size."""
    return tick.number is not None, tick.number or 0, tick.label

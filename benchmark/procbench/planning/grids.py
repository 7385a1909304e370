"""A search's grid of parameters: reading it, and listing its points."""

import csv
from collections.abc import Iterable, Mapping
from itertools import product
from math import prod
from typing import Any

from procbench.errors import InputError
from procbench.planning.methods import ChosenMethod, share_params
from procbench.results.scrubbing import scrub_values

MAX_POINTS = 10_000

Grid = Mapping[str, str | Iterable[Any]]
"""For each parameter, its values: a list, or text with commas."""


class CheckedGrid:
    """A grid whose every point builds the method. Each distinct value is there once.

    Attributes:
        fixed: The parameters that all points share, as they were given.
        points: The grid's parameters at each point, as they were given.
        recorded_points: The same, as a record holds them.
    """

    def __init__(self, method: ChosenMethod, grid: Grid, fixed: Mapping[str, Any]) -> None:
        (self.fixed,) = share_params([method], fixed)
        (given,) = share_params([method], grid)
        values = {name: _values(name, given[name]) for name in sorted(given)}
        for name in values.keys() & self.fixed.keys():
            raise InputError(f"{name} is in the grid, so -p can't fix it as well.")
        if prod(map(len, values.values())) > MAX_POINTS:
            raise InputError(f"The grid has more than {MAX_POINTS:,} points.")

        self.points: list[dict[str, Any]] = []
        self.recorded_points: list[dict[str, Any]] = []
        for combination in product(*values.values()):
            point = dict(zip(values, combination, strict=True))
            built = method.build(self.fixed | point)
            recorded = scrub_values(built.model_dump(mode="json", include=set(point)))
            if recorded.keys() != point.keys():
                hidden = ", ".join(sorted(point.keys() - recorded.keys()))
                raise InputError(f"{hidden} is excluded from records, so it can't be searched.")
            if recorded not in self.recorded_points:
                self.points.append(point)
                self.recorded_points.append(recorded)
        if len(self.points) < 2:
            raise InputError(
                "A search needs two different values or more, as in --grid dimensions=8,16."
            )

    def recorded_values(self) -> dict[str, list[Any]]:
        """Each parameter's values, as a record holds them."""
        values: dict[str, list[Any]] = {name: [] for name in self.recorded_points[0]}
        for point in self.recorded_points:
            for name, value in point.items():
                if value not in values[name]:
                    values[name].append(value)
        return values


def _values(name: str, given: Any) -> list[Any]:
    if isinstance(given, str):
        # A value that holds commas itself, such as a list, goes in double quotes.
        rows = csv.reader(given.splitlines(), skipinitialspace=True)
        values = [value.strip() for row in rows for value in row if value.strip()]
    elif isinstance(given, Iterable):
        values = list(given)
    else:
        values = [given]
    if not values:
        raise InputError(f"The grid has no value for {name}.")
    return values

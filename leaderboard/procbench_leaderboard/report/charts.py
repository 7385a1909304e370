"""Line charts: their data, and where it falls in the SVG that chart.html draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from procbench_leaderboard.render.palette import COLOURS

LEFT, RIGHT, TOP, BOTTOM = 52, 400, 10, 200  # The plot, inside chart.html's 420 x 236.
_LABEL_HEIGHT = 10
_MOST_POINTS = 120
_DASHES = ("none", "6 3", "2 3", "8 3 2 3")
# A thin yellow line is lost on a light page.
_INKS = tuple("var(--ink)" if colour == "#f0e442" else colour for colour in COLOURS)

Point = tuple[float, float]


@dataclass(frozen=True)
class Line:
    name: str
    points: list[Point]
    colour: str
    dashes: str
    label: Point
    """Where its number stands."""


@dataclass(frozen=True)
class Chart:
    title: str
    axis: str
    lines: list[Line]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(
    title: str, axis: str, series: Mapping[str, Sequence[Point]], names: Sequence[str] = ()
) -> Chart:
    """With `names`, x counts them from 0. Without, it is a whole number such as an epoch."""
    xs, ys = zip(*(point for points in series.values() for point in points), strict=True)
    x_ticks = {float(x): name for x, name in enumerate(names)}
    x_ticks = x_ticks or {x: f"{x:g}" for x in _ticks(xs, smallest_step=1)}
    # Scores along a sweep are percentages, and an axis finer than a point would magnify noise.
    y_ticks = _ticks(ys, smallest_step=1 if names else 0)

    def across(x: float) -> float:
        return round(float(np.interp(x, (min(x_ticks), max(x_ticks)), (LEFT + 12, RIGHT - 12))), 1)

    def down(y: float) -> float:
        return round(float(np.interp(y, (y_ticks[0], y_ticks[-1]), (BOTTOM, TOP))), 1)

    drawn = [[(across(x), down(y)) for x, y in _thinned(points)] for points in series.values()]
    heights = _apart([points[-1][1] for points in drawn])
    lines = []
    for index, (name, points) in enumerate(zip(series, drawn, strict=True)):
        lap, ink = divmod(index, len(_INKS))
        label = points[-1][0] + 16, heights[index]
        lines.append(Line(name, points, _INKS[ink], _DASHES[lap % len(_DASHES)], label))
    return Chart(
        title,
        axis,
        lines,
        [(across(x), text) for x, text in x_ticks.items()],
        [(down(y), f"{y:.5g}") for y in y_ticks],
    )


def _ticks(values: Sequence[float], smallest_step: float) -> list[float]:
    """About five round numbers that span the values."""
    low, high = min(values), max(values)
    rough = max((high - low) / 5, abs(high) / 2000, smallest_step) or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times >= rough)
    first = math.floor(low / step)
    return [step * index for index in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _thinned(points: Sequence[Point]) -> list[Point]:
    keep = np.linspace(0, len(points) - 1, min(len(points), _MOST_POINTS)).round().astype(int)
    return [points[index] for index in keep]


def _apart(heights: Sequence[float]) -> list[float]:
    """Move labels as little as keeps them from covering each other."""
    placed = list(heights)
    order = sorted(range(len(placed)), key=placed.__getitem__)
    gap = min(_LABEL_HEIGHT, (BOTTOM - TOP) / len(placed))
    floor = -math.inf
    for rank, index in enumerate(order, start=1):
        floor = min(max(placed[index], floor + gap), BOTTOM - gap * (len(order) - rank))
        placed[index] = round(floor, 1)
    return placed

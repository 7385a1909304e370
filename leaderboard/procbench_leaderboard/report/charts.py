"""Line charts: their data, and where it falls in the SVG that chart.html draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from procbench_leaderboard.render.palette import COLOURS
from procbench_leaderboard.report.sampling import evenly_spaced

LEFT, RIGHT, TOP, BOTTOM = 52, 400, 10, 200  # The plot, inside chart.html's 420 x 236.
_SIDE_PADDING = 12
_LABEL_OFFSET = 16
_LABEL_HEIGHT = 10
_MOST_POINTS = 120
_DASHES = ("none", "6 3", "2 3", "8 3 2 3")
# A thin yellow line is lost on a light page, so it takes the colour of the text.
_LINE_COLOURS = tuple("var(--ink)" if colour == "#f0e442" else colour for colour in COLOURS)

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
    """All positions are in the SVG's coordinates, where y grows downwards."""

    title: str
    x_label: str
    lines: list[Line]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(
    title: str, x_label: str, series: Mapping[str, Sequence[Point]], categories: Sequence[str] = ()
) -> Chart:
    """With `categories`, x counts them from 0. Without, it is a whole number such as an epoch."""
    xs = [x for points in series.values() for x, _ in points]
    ys = [y for points in series.values() for _, y in points]
    if categories:
        x_ticks = {float(x): name for x, name in enumerate(categories)}
        # These scores are percentages, and an axis finer than a point would magnify noise.
        y_ticks = _round_ticks(ys, smallest_step=1)
    else:
        x_ticks = {x: f"{x:g}" for x in _round_ticks(xs, smallest_step=1)}
        y_ticks = _round_ticks(ys, smallest_step=0)

    def svg_x(x: float) -> float:
        return _rescale(x, list(x_ticks), LEFT + _SIDE_PADDING, RIGHT - _SIDE_PADDING)

    def svg_y(y: float) -> float:
        return _rescale(y, y_ticks, BOTTOM, TOP)

    paths = {}
    for name, points in series.items():
        paths[name] = [(svg_x(x), svg_y(y)) for x, y in evenly_spaced(points, _MOST_POINTS)]
    return Chart(
        title=title,
        x_label=x_label,
        lines=_styled_lines(paths),
        x_ticks=[(svg_x(x), text) for x, text in x_ticks.items()],
        y_ticks=[(svg_y(y), f"{y:.5g}") for y in y_ticks],
    )


def _rescale(value: float, ticks: Sequence[float], start: float, end: float) -> float:
    """Where a value lies, if the first tick is at `start` and the last at `end`."""
    position = np.interp(value, (ticks[0], ticks[-1]), (start, end))
    return round(float(position), 1)


def _round_ticks(values: Sequence[float], smallest_step: float) -> list[float]:
    """About five round numbers that span the values."""
    low, high = min(values), max(values)
    # A finer step wouldn't show in a tick's five digits.
    visible_step = abs(high) / 2000
    rough_step = max((high - low) / 5, visible_step, smallest_step)
    if rough_step == 0:
        rough_step = 1
    power = 10 ** math.floor(math.log10(rough_step))
    step = min(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough_step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [step * index for index in range(first, last + 1)]


def _styled_lines(paths: Mapping[str, list[Point]]) -> list[Line]:
    """Lines take each colour in turn, and then each again with other dashes."""
    ends = [points[-1] for points in paths.values()]
    label_ys = _spread_labels([y for _, y in ends])
    lines = []
    for index, (name, points) in enumerate(paths.items()):
        colour = _LINE_COLOURS[index % len(_LINE_COLOURS)]
        dashes = _DASHES[(index // len(_LINE_COLOURS)) % len(_DASHES)]
        end_x, _ = ends[index]
        label = end_x + _LABEL_OFFSET, label_ys[index]
        lines.append(Line(name, points, colour, dashes, label))
    return lines


def _spread_labels(ys: Sequence[float]) -> list[float]:
    """Move labels as little as keeps them from covering each other."""
    spacing = min(_LABEL_HEIGHT, (BOTTOM - TOP) / len(ys))
    from_the_top = sorted(range(len(ys)), key=lambda index: ys[index])
    placed = list(ys)
    y = -math.inf
    for number, index in enumerate(from_the_top, start=1):
        clear_of_the_last = max(ys[index], y + spacing)
        room_for_the_rest = spacing * (len(ys) - number)
        y = min(clear_of_the_last, BOTTOM - room_for_the_rest)
        placed[index] = round(y, 1)
    return placed

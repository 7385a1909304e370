"""The front page's picture: each method's score against its run time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from procbench_leaderboard.board.track_tables import TrackTable
from procbench_leaderboard.render.cells import percent
from procbench_leaderboard.rounding import without_noise

# In the units of templates/board/time_picture.html, whose view is 420 x 300.
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 408, 28, 258
_LETTER_WIDTH, _LINE_HEIGHT, _LABEL_GAP = 6.6, 12, 7

_SHORTEST_SECONDS = 0.1
"""A logarithmic axis has no zero, so anything faster is drawn here."""
_LONGEST_NAME = 24


@dataclass(frozen=True)
class _Box:
    left: float
    right: float
    y: float

    def overlaps(self, other: "_Box") -> bool:
        beside = self.right <= other.left or other.right <= self.left
        return not beside and abs(self.y - other.y) < _LINE_HEIGHT


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    baseline: bool
    label: str
    label_x: float
    label_y: float
    label_anchor: str
    description: str


@dataclass(frozen=True)
class TimePicture:
    title: str
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]
    points: Sequence[Point]


def time_picture(table: TrackTable) -> TimePicture | None:
    """For the table's first setting. None unless two methods have a score and a time."""
    block = table.blocks[0]
    measured = {
        line: (max(line.seconds, _SHORTEST_SECONDS), line.mean)
        for line in block.lines
        if line.seconds is not None and line.mean is not None
    }
    if len(measured) < 2:
        return None
    powers = [without_noise(math.log10(seconds)) for seconds, _ in measured.values()]
    lowest = math.floor(min(powers))
    highest = max(math.ceil(max(powers)), lowest + 1)
    tenths = max(1, math.ceil(without_noise(10 * max(score for _, score in measured.values()))))

    def x_of(power: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (power - lowest) / (highest - lowest), 1)

    def y_of(score: float) -> float:
        return round(without_noise(_BOTTOM - (_BOTTOM - _TOP) * 10 * score / tenths), 1)

    places = {
        line: (x_of(math.log10(seconds)), y_of(score))
        for line, (seconds, score) in measured.items()
    }
    dots = list(places.values())
    taken = [_Box(x - 4, x + 4, y) for x, y in dots]
    points = []
    for line, (x, y) in places.items():
        label = line.name
        if len(label) > _LONGEST_NAME:
            label = f"{label[: _LONGEST_NAME - 11]}\N{HORIZONTAL ELLIPSIS}{label[-10:]}"
        box = _place_label(x, y, len(label) * _LETTER_WIDTH, taken, dots)
        taken.append(box)
        label_x, anchor = (box.left, "start") if box.left > x else (box.right, "end")
        description = f"{line.name}: {percent(measured[line][1])} in {line.cells[-1].text}"
        points.append(
            Point(
                x, y, line.baseline, label, round(label_x, 1), round(box.y, 1), anchor, description
            )
        )

    score = f"mean {block.metric}" if table.groups[0].has_mean else block.metric
    return TimePicture(
        title=f"{table.title}, {block.setting}: {score} against run time",
        x_ticks=[(x_of(power), _time_label(power)) for power in range(lowest, highest + 1)],
        y_ticks=[(y_of(tenth / 10), str(10 * tenth)) for tenth in range(tenths + 1)],
        points=points,
    )


def _place_label(
    x: float, y: float, width: float, taken: Sequence[_Box], dots: Sequence[tuple[float, float]]
) -> _Box:
    """The nearest place inside the axes that covers the least, and isn't nearer to another dot."""

    def faults(box: _Box) -> tuple[int, bool]:
        start = (box.left if box.left > x else box.right, box.y)
        nearest = min(dots, key=lambda dot: math.dist(dot, start))
        return sum(map(box.overlaps, taken)), nearest != (x, y)

    shifts = sorted(range(-5 * _LINE_HEIGHT, 5 * _LINE_HEIGHT + 1, 3), key=abs)
    lefts = (x + _LABEL_GAP, x - _LABEL_GAP - width)
    boxes = [_Box(left, left + width, y + shift) for shift, left in product(shifts, lefts)]
    inside = [
        box
        for box in boxes
        if box.left >= _LEFT and box.right <= _RIGHT and _TOP <= box.y <= _BOTTOM - _LINE_HEIGHT / 2
    ]
    return min(inside, key=faults)


def _time_label(power: int) -> str:
    seconds = 10.0**power
    if seconds <= _SHORTEST_SECONDS:
        return f"\N{LESS-THAN OR EQUAL TO} {seconds:g} s"
    return f"{seconds:,.0f} s"

"""Which steps a generated video shows, in what order, and for how long."""

from typing import NamedTuple

import numpy as np

from procbench import BACKGROUND, Floats
from procbench_datasets.synthetic.options import GeneratorOptions


class Stretch(NamedTuple):
    """Consecutive rows of one step, or of a pause, whose label is BACKGROUND."""

    label: int
    start: int
    rows: int

    @property
    def end(self) -> int:
        return self.start + self.rows


def draw_order(steps: int, options: GeneratorOptions, rng: np.random.Generator) -> list[int]:
    """The steps that one person does, after skips, swaps and repeats."""
    order = [step for step in range(steps) if rng.random() >= options.skipped]
    if not order:
        order = [int(rng.integers(steps))]

    place = 0
    while place < len(order) - 1:
        if rng.random() < options.swapped:
            order[place], order[place + 1] = order[place + 1], order[place]
            place += 2  # No step is swapped twice.
        else:
            place += 1

    for place in reversed(range(len(order) - 1)):
        if rng.random() < options.repeated:
            steps_between = 1 + int(rng.integers(2))
            order.insert(place + 1 + steps_between, order[place])
    return order


def draw_stretches(
    order: list[int], durations: Floats, options: GeneratorOptions, rng: np.random.Generator
) -> list[Stretch]:
    """The steps with pauses of uneven length around them. `durations` are relative."""
    rows = options.rows * rng.uniform(0.75, 1.25)
    weights = durations[order] * rng.lognormal(0, 0.35, len(order))
    step_shares = weights / weights.sum()
    step_rows = np.maximum(np.rint(step_shares * rows * (1 - options.background_share)), 1)
    # The opening pause tends to be the longest, and those between two steps the shortest.
    pause_weights = [1.5] + [0.5] * (len(order) - 1) + [1]
    pause_rows = np.rint(rng.dirichlet(pause_weights) * rows * options.background_share)

    lengths = [(BACKGROUND, int(pause_rows[0]))]
    for step, length, pause in zip(order, step_rows, pause_rows[1:], strict=True):
        lengths += [(step, int(length)), (BACKGROUND, int(pause))]
    stretches = []
    start = 0
    for label, length in lengths:
        if length > 0:
            stretches.append(Stretch(label, start, length))
            start += length
    return stretches

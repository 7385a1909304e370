"""P-values that agree with the board's intervals, and their correction for several tests."""

import math
from collections.abc import Sequence

from scipy.optimize import brentq

from procbench_leaderboard.ranking.intervals import Bootstrap, paired_margin

SMALLEST_P = 1e-12
"""Stands for every smaller one."""


def p_value(difference: float, one: Bootstrap, other: Bootstrap) -> float:
    """The level at which the interval around the difference just reaches zero."""

    def reach_past_zero(log_alpha: float) -> float:
        return paired_margin(one, other, math.exp(log_alpha)) - abs(difference)

    if reach_past_zero(0) >= 0:
        return 1.0
    if reach_past_zero(math.log(SMALLEST_P)) <= 0:
        return SMALLEST_P
    return math.exp(brentq(reach_past_zero, math.log(SMALLEST_P), 0, xtol=1e-6))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction, which holds even where tests share data. None is no test, and stays."""
    ascending = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    corrected = list(p_values)
    highest = 0.0
    for done, (p, index) in enumerate(ascending):
        highest = max(highest, p * (len(ascending) - done))
        corrected[index] = min(highest, 1.0)
    return corrected

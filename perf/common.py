"""What every benchmark reports, and how it is timed."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Answer = TypeVar("Answer")

PROCBENCH = [sys.executable, "-m", "procbench"]
TURNS = 21


@dataclass(frozen=True)
class Line:
    """One row of the table in docs/performance.md."""

    work: str
    ours: str
    baseline: str
    result: str
    target: str
    met: bool
    """Whether the target holds and the answers agree."""


def best_of(repeats: int, work: Callable[[], Answer]) -> tuple[float, Answer]:
    """The shortest wall time of several calls, and the last answer."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - started)
    return min(times), answer


def in_turns(ours: Callable[[], object], baseline: Callable[[], object]) -> tuple[float, float]:
    """Both wall times in the turn with the median ratio.

    A shared machine's speed drifts over seconds, so short works are only comparable side by side.
    """
    turns = [(best_of(1, ours)[0], best_of(1, baseline)[0]) for _ in range(TURNS)]
    turns.sort(key=lambda turn: turn[0] / turn[1])
    return turns[TURNS // 2]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def speedup(work: str, ours: float, baseline: float, target: float, *, agree: bool) -> Line:
    """A line whose target is to be `target` times as fast as the baseline."""
    result = f"{baseline / ours:.1f}x" + ("" if agree else ", but the answers differ")
    met = agree and baseline / ours >= target
    return Line(work, duration(ours), duration(baseline), result, f"at least {target:g}x", met)


def at_most(work: str, ours: float, baseline: float, target: float) -> Line:
    """A line whose target is to take at most `target` times the baseline's time."""
    ratio = ours / baseline
    result, goal = f"{ratio:.2f}x the time", f"at most {target:g}x"
    return Line(work, duration(ours), duration(baseline), result, goal, ratio <= target)

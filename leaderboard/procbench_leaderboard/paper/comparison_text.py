"""Puts comparisons into words, for the terminal."""

from collections.abc import Iterator, Sequence

from procbench_leaderboard.paper.comparison import Comparison, Comparisons, Difference
from procbench_leaderboard.ranking.intervals import ALPHA
from procbench_leaderboard.text import counted

_MOST_TASKS = 8
_MOST_STEPS = 3
_SMALLEST_SHOWN_P = 0.0001


def describe(found: Comparisons) -> Iterator[str]:
    """The lines to print."""
    tests = sum(comparison.p is not None for comparison in found.comparisons)
    for comparison in found.comparisons:
        yield f"{comparison.data}. {comparison.table}"
        for line in _describe_one(comparison, tests):
            yield f"  {line}"
        yield ""
    for reason in found.skipped:
        yield f"Not compared: {reason}"
    yield "Scores are in percent. Only the means are tested, not single tasks or steps."
    if tests > 1:
        yield f"p has Holm's correction for {tests} comparisons. Each interval stands alone."


def _describe_one(found: Comparison, tests: int) -> Iterator[str]:
    a, b = found.a, found.b
    yield f"{found.metric}: {a} {100 * found.score_a:.1f}, {b} {100 * found.score_b:.1f}"
    yield from _describe_test(found, tests)
    tasks = counted(len(found.tasks), "task")
    yield f"Of {tasks}, {a} wins {found.wins} and loses {found.losses}."
    yield from _best_of_each(found, "Tasks", found.tasks, _MOST_TASKS)
    yield from _best_of_each(found, "Steps, by IoU,", found.steps, _MOST_STEPS)
    if found.notes:
        yield "Notes:"
    for note in found.notes:
        yield f"  {note}"


def _describe_test(found: Comparison, tests: int) -> Iterator[str]:
    difference = f"Difference {_points(found.difference)}"
    if found.low is None or found.high is None or found.p is None or found.p_uncorrected is None:
        yield f"{difference}, not tested"
        return
    interval = f"95% interval {_points(found.low)} to {_points(found.high)}"
    uncorrected = f" (uncorrected, {_p(found.p_uncorrected)})" if tests > 1 else ""
    yield f"{difference}, {interval}, {_p(found.p)}{uncorrected}"
    if found.p >= ALPHA:
        yield "The difference may be chance."
    else:
        yield f"{found.a if found.difference > 0 else found.b} is better."


def _best_of_each(
    found: Comparison, subject: str, differences: Sequence[Difference], most: int
) -> Iterator[str]:
    for_a = [each for each in differences if each.difference > 0]
    for_b = [each for each in reversed(differences) if each.difference < 0]
    for name, better in ((found.a, for_a), (found.b, for_b)):
        if not better:
            continue
        yield f"{subject} on which {name} does better ({len(better)} of {len(differences)}):"
        for each in better[:most]:
            place = each.task if each.step is None else f"{each.task}: {each.step}"
            yield f"  {_points(each.difference):>6}  {place}"
        if len(better) > most:
            yield f"  {'':6}  and {len(better) - most} more, which --json lists"


def _points(difference: float) -> str:
    return f"{100 * difference:+.1f}"


def _p(p: float) -> str:
    return f"p < {_SMALLEST_SHOWN_P}" if p < _SMALLEST_SHOWN_P else f"p = {p:.2g}"

"""Times a unit as if the cache were empty: each step counts once, at its original cost."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

Costs = dict[str, float]
"""By key, the seconds of a step and of each step within it. None includes another's."""


@dataclass
class Stopwatch:
    _started: float = field(default_factory=time.perf_counter)
    _added: float = 0.0
    _charged: set[str] = field(default_factory=set)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started + self._added

    def charge_reused(self, costs: Costs, reading_seconds: float) -> None:
        """Count a stored step's costs in place of the time that it took to read."""
        if not self._charged.issuperset(costs):
            self._added += _not_yet_charged(costs, self._charged) - reading_seconds
        self._note(costs)

    @contextmanager
    def computing(self, key: str) -> Iterator[Costs]:
        """The costs are complete once the block has ended."""
        costs: Costs = {}
        before, charged_before = self.seconds, set(self._charged)
        token = _enclosing_step.set(costs)
        try:
            yield costs
        finally:
            _enclosing_step.reset(token)
        inner_seconds = _not_yet_charged(costs, charged_before)
        costs[key] = max(0.0, self.seconds - before - inner_seconds)
        self._note(costs)

    def _note(self, costs: Costs) -> None:
        self._charged.update(costs)
        enclosing = _enclosing_step.get()
        if enclosing is not None:
            enclosing.update(costs)


def _not_yet_charged(costs: Costs, charged: set[str]) -> float:
    return sum(seconds for key, seconds in costs.items() if key not in charged)


_running: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)
_enclosing_step: ContextVar[Costs | None] = ContextVar("enclosing step", default=None)


@contextmanager
def stopwatch(*, keep_running: bool = False) -> Iterator[Stopwatch]:
    """A new one or, with `keep_running`, the one that is running already if there is one."""
    running = _running.get()
    watch = running if keep_running and running is not None else Stopwatch()
    token = _running.set(watch)
    try:
        yield watch
    finally:
        _running.reset(token)

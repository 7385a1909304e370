"""A unit's time is the same whatever the cache holds. The clock moves only when a step works."""

from itertools import permutations
from types import SimpleNamespace

import pytest

from procbench.cache import stopwatch as timing
from procbench.cache.store import remember


@pytest.fixture
def use(tmp_path, monkeypatch):
    """Uses a step that takes its own seconds, and then those of an inner step that takes 100."""
    monkeypatch.setenv("PROCBENCH_CACHE", str(tmp_path))
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: clock.now))

    def use(seconds):
        def compute():
            clock.now += seconds
            return {"value": 0} if seconds == 100 else use(100)

        return remember(f"step {seconds}", compute)

    return use


def timed(use, steps):
    with timing.stopwatch() as watch:
        before = watch.seconds
        for step in steps:
            use(step)
        return watch.seconds - before


@pytest.mark.parametrize("units", list(permutations([(1,), (2, 2), (100,), (1, 2, 4)])), ids=str)
def test_each_step_is_charged_once_whichever_unit_computed_it(use, units):
    for steps in [*units, (4,), (100, 1)]:
        assert timed(use, steps) == pytest.approx(sum({*steps, 100}))


def test_steps_that_were_computed_outside_a_unit_keep_their_costs(use):
    use(1)
    use(2)
    assert timed(use, [2]) == pytest.approx(102)
    assert timed(use, [1, 2]) == pytest.approx(103)

from typing import Literal

import pytest

import procbench
from procbench.results.provenance import format_value


class Typed(procbench.DiscoveryMethod):
    order: Literal[1, 2] = 1
    kernel: str | None = "rbf"
    word: str = "none"
    sizes: tuple[int, ...] = (1,)
    names: tuple[str, ...] | None = None
    pairs: tuple[tuple[int, int], ...] = ()
    weights: dict[str, float] | None = None
    on: bool = True

    def discover(self, task):
        raise NotImplementedError


@pytest.mark.parametrize(
    "values",
    [
        {"order": 2, "kernel": None, "word": "null", "on": False},
        {"sizes": (3, 4), "names": ("a",), "word": "7"},
        {"sizes": (), "names": ()},
        {"pairs": ((1, 2), (3, 4)), "weights": {"a": 0.5}},
    ],
)
def test_a_value_survives_the_command_line(values):
    method = Typed(**values)
    assert Typed.parse({name: format_value(v) for name, v in method.changed().items()}) == method

"""Thins out what is too much for a page to show."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from procbench import Ints

_Item = TypeVar("_Item")


def evenly_spaced_indices(length: int, most: int) -> Ints:
    """At most `most` indices into a sequence, from its first to its last."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)


def evenly_spaced(items: Sequence[_Item], most: int) -> list[_Item]:
    return [items[index] for index in evenly_spaced_indices(len(items), most)]

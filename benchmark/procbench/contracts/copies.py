"""Copies of a method's object, so that what one call stores in it doesn't reach another."""

import copy
from typing import TypeVar

_Method = TypeVar("_Method")


def own_copy(method: _Method) -> _Method:
    try:
        return copy.deepcopy(method)
    except Exception:  # It holds something that can't be copied, such as a lock or an open file.
        return copy.copy(method)

"""Labels given as one name for each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from procbench.contracts.arrays import Ints
from procbench.errors import InputError
from procbench.io.arrays import array_shape, load_array
from procbench.io.text import composed

DEFAULT_BACKGROUND = ("background", "bg", "SIL", "-1")
"""The names that mean "no step", in any letter case, unless the user names others."""

NUMBER = re.compile(r"[+\-\u2212]?\d+([.,]\d*)?(e[+-]?\d{1,2})?", re.I)
_BACKGROUND = {name.casefold() for name in DEFAULT_BACKGROUND}


@dataclass(frozen=True, eq=False)
class Labels:
    """A name for each row of one video."""

    names: tuple[str, ...]
    """The distinct names."""
    ids: Ints
    """For each row an index into `names`, or -1 where it has no label."""

    def cut(self, rows: int) -> "Labels":
        """Drop the rows beyond a length. One row too many is a title, if its name never recurs.

        Args:
            rows: The video's length.

        Returns:
            Labels of at most `rows` rows.
        """
        ids = self.ids
        if len(ids) == rows + 1 and ids[0] not in ids[1:] and may_be_title(self.names[ids[0]]):
            ids = ids[1:]
        return Labels(self.names, ids[:rows])


@lru_cache(maxsize=4096)
def label_name(text: str) -> str:
    """A label without the quotes, spaces, empty cells and number format that a program added."""
    name = " ".join(composed(text).replace("\ufeff", "").split()).strip(",; ")
    if len(name) > 1 and name[0] == name[-1] == '"':
        name = name[1:-1].replace('""', '"').strip()
    if NUMBER.fullmatch(name):
        number = float(name.replace(",", ".").replace("\u2212", "-"))
        if number.is_integer() and abs(number) < 2**53:
            return str(int(number))
    return name


def may_be_title(name: str) -> bool:
    return not NUMBER.fullmatch(name) and name.casefold() not in _BACKGROUND


def merge_names(names: Sequence[str], ids: Ints) -> Labels:
    """Join equal names, and drop those that no row has. An empty name is no label."""
    used = [names[index] for index in np.flatnonzero(np.bincount(ids)).tolist()]
    numbers = {name: number for number, name in enumerate(filter(None, dict.fromkeys(used)))}
    table = np.array([numbers.get(name, -1) for name in names], np.int32)
    return Labels(tuple(numbers), table.take(ids))


def read_label_array(path: Path) -> Labels:
    shape = array_shape(path)
    if not 0 < np.prod(shape) == max(shape, default=0):
        raise InputError(f"{path}: expected one label a row, but the array's shape is {shape}.")
    return labels_of_array(load_array(path).ravel(), str(path))


def labels_of_array(values: NDArray[Any], where: str) -> Labels:
    """`where` names the flat array in errors."""
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == values.round())).all():
        raise InputError(f"{where}: labels must be whole numbers or names, not fractions or NaN.")
    if values.dtype.kind not in "biufUS":
        raise InputError(f"{where}: labels must be whole numbers or names, not {values.dtype}.")
    starts = np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)
    distinct, runs = np.unique(values[starts], return_inverse=True)
    spelt = np.char.decode(distinct, errors="replace") if values.dtype.kind == "S" else distinct
    names = [label_name(str(name)) for name in spelt.tolist()]
    return merge_names(names, runs.repeat(np.diff(starts, append=len(values))))

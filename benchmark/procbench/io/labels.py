"""Labels given as one name for each row."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from operator import itemgetter
from pathlib import Path

import numpy as np

from procbench.contracts.arrays import Ints
from procbench.errors import InputError
from procbench.io.features import array_shape, load_array
from procbench.io.limits import MAX_NAME_LENGTH, MAX_ROWS
from procbench.io.text import composed, read_text, split_table

DEFAULT_BACKGROUND = ("background", "bg", "SIL", "-1")
"""The names that mean "no step", in any letter case, unless the user names others."""

_HEADING = re.compile(
    r"((key|true|predicted|frame)[ _-]?)?"
    r"(label|step|action|class|cluster|prediction|pred|activity|name|ground[ _]?truth|gt)s?"
    r"([ _](id|name|label))?",
    re.I,
)
_RESULT_MARKER = "### Frame level recognition: ###"
_NUMBER = re.compile(r"[+\-\u2212]?\d+([.,]\d*)?(e[+-]?\d{1,2})?", re.I)
_COLUMNS = re.compile(r"^ *\d+ *[,;\t] *[^\s,;]|(^|[,;\t ])-?\d[\d.:e+-]*[,;\t ]+-?\d")
_BACKGROUND = {name.casefold() for name in DEFAULT_BACKGROUND}
_TITLE_LINES = 8


@dataclass(frozen=True, eq=False)
class Labels:
    """A name for each row of one video."""

    names: tuple[str, ...]
    """The distinct names."""
    ids: Ints
    """For each row an index into `names`, or -1 where no span covers it."""

    def cut(self, rows: int) -> "Labels":
        """Drop the rows beyond a length. One row too many is a title, if its name never recurs.

        Args:
            rows: The video's length.

        Returns:
            Labels of at most `rows` rows.
        """
        ids = self.ids
        if len(ids) == rows + 1 and ids[0] not in ids[1:] and _may_be_title(self.names[ids[0]]):
            ids = ids[1:]
        return Labels(self.names, ids[:rows])


def read_labels(path: Path) -> Labels:
    r"""Read one label for each row of a video.

    Whole numbers are named alike however they are written, so `3.0` is "3".

    Args:
        path: Text with a label on each line, a .npy array, or a result file of MS-TCN or
            NN-Viterbi.

    Returns:
        The distinct names, and which one each row has.

    Raises:
        InputError: The file is unreadable, empty, or holds something other than labels.

    Example:
        >>> _ = Path("a.txt").write_text("boil\nboil\npour\npour\n")
        >>> labels = io.read_labels(Path("a.txt"))
        >>> labels.names, labels.ids.tolist()
        (('boil', 'pour'), [0, 0, 1, 1])
    """
    if path.name.lower().endswith(".npy"):
        return _from_array(path)
    return parse_labels(read_text(path), path)


def parse_labels(text: str, path: Path) -> Labels:
    separator = "\n"
    if "#" in text and _RESULT_MARKER in text.replace("\xa0", " "):
        text = text.replace("\xa0", " ").partition(_RESULT_MARKER)[2].partition("###")[0]
        text, separator = text.replace("\n", " ").replace("\t", " "), " "
    if len(text) > MAX_ROWS and text.count(separator) > MAX_ROWS:
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows.")
    lines, ids = _index(text if text.endswith(separator) else text + separator, separator)
    if max(map(len, lines)) > MAX_NAME_LENGTH:
        raise InputError(f"{path}: a line is too long to be a label. Put one label on each line.")
    names = [label_name(line) for line in lines]
    # The rows of a table all differ, unlike labels such as "1, 2 eggs".
    if 2 * len(lines) > len(ids) and 2 * sum(map(_is_table_row, lines)) > sum(map(bool, names)):
        return parse_label_table(text, path)
    titles = _title_lines(names, ids)
    if not titles and all(names) and len(set(names)) == len(names):
        return Labels(tuple(names), ids)
    return _merged(names, ids[titles:], path)


@lru_cache(maxsize=4096)
def label_name(text: str) -> str:
    """A label without the quotes, spaces, empty cells and number format that a program added."""
    name = " ".join(composed(text).replace("\ufeff", "").split()).strip(",; ")
    if len(name) > 1 and name[0] == name[-1] == '"':
        name = name[1:-1].replace('""', '"').strip()
    if _NUMBER.fullmatch(name):
        number = float(name.replace(",", ".").replace("\u2212", "-"))
        if number.is_integer() and abs(number) < 2**53:
            return str(int(number))
    return name


def _index(text: str, separator: str) -> tuple[list[str], Ints]:
    """The distinct lines of a text that ends with `separator`, and which one each line is."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    runs: list[int] = []
    lengths: list[int] = []
    position = rows = 0
    # Labels come in long runs, and stepping over one is many times faster than splitting it.
    while position < len(text) and len(runs) < 12 + rows // 32:
        start, position = position, text.index(separator, position) + 1
        line = text[start:position]
        for stride in (512, 64, 8, 1) if len(line) <= MAX_NAME_LENGTH else ():
            block = line * stride
            while text.startswith(block, position):
                position += len(block)
        runs.append(numbers[line[:-1]])
        lengths.append((position - start) // len(line))
        rows += lengths[-1]
    ids = np.array(runs, np.int32).repeat(lengths)
    if position < len(text):
        # The known line in front makes the result a tuple, however few lines are left.
        rest = itemgetter(line[:-1], *text[position:-1].split(separator))(numbers)[1:]
        # NumPy takes bytes at once, but a tuple only item by item.
        ids = np.append(ids, np.array(bytearray(rest) if len(numbers) <= 256 else rest, np.int32))
    return list(numbers), ids


def _title_lines(names: list[str], ids: Ints) -> int:
    """How many lines stand above the labels. Such lines never come again."""
    head = [names[index] for index in ids[: _TITLE_LINES + 1].tolist()]
    if len(head) > 1 and head[0] and head[0] == head[1]:
        return 0
    counts = np.bincount(ids)
    numeric = sum(map(bool, map(_NUMBER.fullmatch, names)))
    words = sum(map(bool, names)) - numeric
    spaced = counts[[not name for name in names]].sum() > _TITLE_LINES
    titles = 0
    for line, name in enumerate(head[:-1]):
        if name and (counts[ids[line]] > 1 or not _may_be_title(name)):
            break
        if name:
            words -= 1
        above_numbers = numeric and not words
        set_apart = not head[line + 1] and not spaced and line + 2 < len(ids)
        if name.startswith(("#", "sep=")) or _HEADING.fullmatch(name) or above_numbers or set_apart:
            titles = line + 1
    return titles


def _may_be_title(name: str) -> bool:
    return not _NUMBER.fullmatch(name) and name.casefold() not in _BACKGROUND


def _merged(names: list[str], ids: Ints, path: Path) -> Labels:
    """Join the lines that spell one name differently, and drop the blank ones."""
    used = [names[index] for index in np.flatnonzero(np.bincount(ids)).tolist()]
    numbers = {name: number for number, name in enumerate(filter(None, dict.fromkeys(used)))}
    if not numbers:
        raise InputError(f"{path}: the file holds no labels.")
    ids = np.array([numbers.get(name, -1) for name in names], np.int32).take(ids)
    return Labels(tuple(numbers), ids[ids >= 0])


def _is_table_row(line: str) -> bool:
    return bool(_COLUMNS.search(line))


def parse_label_table(text: str, path: Path) -> Labels:
    """Labels beside their row numbers, as pandas writes them. Other tables are no labels."""
    table = split_table(text, path, 2)
    first = next(
        (n for n, (_, cells) in enumerate(table[:_TITLE_LINES]) if cells[0].isdecimal()), 0
    )
    column = label_column(table[first - 1][1]) if first else None
    start = 1 if table[first][1][0] == "1" else 0
    names = []
    for expected, (line, cells) in enumerate(table[first:], start):
        if cells[0] != str(expected) or (len(cells) <= column if column else len(cells) != 2):
            raise InputError(
                f"{path}, line {line}: expected one label a line, or a .csv file of step, start, "
                f"end, but found {' | '.join(cells)[:100]!r}."
            )
        names.append(cells[column or 1])
    lines, ids = _index("\n".join([*names, ""]), "\n")
    return _merged([label_name(line) for line in lines], ids, path)


def label_column(header: list[str]) -> int | None:
    return next((n for n, cell in enumerate(header) if _HEADING.fullmatch(cell.lstrip("# "))), None)


def _from_array(path: Path) -> Labels:
    shape = array_shape(path)
    if not 0 < np.prod(shape) == max(shape, default=0):
        raise InputError(f"{path}: expected one label a row, but the array's shape is {shape}.")
    values = load_array(path).ravel()
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == values.round())).all():
        raise InputError(f"{path}: labels must be whole numbers or names, not fractions or NaN.")
    if values.dtype.kind not in "biufUS":
        raise InputError(f"{path}: labels must be whole numbers or names, not {values.dtype}.")
    starts = np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)
    distinct, runs = np.unique(values[starts], return_inverse=True)
    spelt = np.char.decode(distinct, errors="replace") if values.dtype.kind == "S" else distinct
    numbers: dict[str, int] = {}
    table = [numbers.setdefault(label_name(str(name)), len(numbers)) for name in spelt.tolist()]
    ids = np.array(table, np.int32)[runs].repeat(np.diff(starts, append=len(values)))
    return Labels(tuple(numbers), ids)

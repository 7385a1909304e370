"""Text with one label on each line."""

import re
from collections import defaultdict
from itertools import count
from operator import itemgetter
from pathlib import Path

import numpy as np

from procbench.contracts.arrays import Ints
from procbench.errors import InputError
from procbench.io.annotations.annotation import EMPTY_LABELS, Annotation
from procbench.io.annotations.headers import is_step_heading
from procbench.io.labels import NUMBER, Labels, label_name, may_be_title, merge_names
from procbench.io.limits import MAX_NAME_LENGTH, MAX_ROWS

_RESULT_MARKER = "### Frame level recognition: ###"
_MAX_TITLE_LINES = 8
_BLANK = re.compile(r"[\s,;\ufeff]*")


def distinct_lines(text: str, path: Path) -> tuple[list[str], Ints]:
    """The distinct lines, and which one each line is. In a result file, words stand for lines."""
    separator = "\n"
    if "#" in text and _RESULT_MARKER in text.replace("\xa0", " "):
        labels = text.replace("\xa0", " ").partition(_RESULT_MARKER)[2].partition("###")[0]
        text, separator = labels.replace("\n", " ").replace("\t", " ").strip(), " "
        while "  " in text:
            text = text.replace("  ", " ")
    if len(text) > MAX_ROWS and text.count(separator) > MAX_ROWS:
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows.")
    return _index(text if text.endswith(separator) else text + separator, separator)


def parse_lines(lines: list[str], ids: Ints, path: Path) -> Annotation:
    """A label a line. A blank line between labels is a row of background."""
    if max(map(len, lines)) > MAX_NAME_LENGTH:
        raise InputError(f"{path}: a line is too long to be a label. Put one label on each line.")
    names = [label_name(line) for line in lines]
    titles = _title_lines(names, ids)
    if not titles and all(names) and len(set(names)) == len(names):
        return Annotation(path, labels=Labels(tuple(names), ids))

    body = ids[titles:]
    every_line = merge_names(names, body)
    if not every_line.names:
        raise InputError(f"{path}: the file holds no labels.")
    is_blank = np.array([_BLANK.fullmatch(line) is not None for line in lines])
    filled = np.flatnonzero(~is_blank[body])
    first, stop = filled[0], filled[-1] + 1
    without_blanks = Labels(every_line.names, every_line.ids[filled])
    is_double_spaced = len(filled) > 2 and (np.diff(filled) == 2).all()
    labels = Labels(every_line.names, every_line.ids[first:stop])
    if is_double_spaced:
        labels = without_blanks

    notes = []
    if (labels.ids < 0).any():
        notes.append(EMPTY_LABELS)
    # Only the video's length tells whether these blank lines are rows.
    others = [without_blanks, every_line, Labels(every_line.names, every_line.ids[:stop])]
    skipped = [names[index] for index in ids[:titles].tolist()]
    if not all(map(_is_marked_title, filter(None, skipped))):
        notes.append("Text above the labels was read as a title")
        if not all(map(NUMBER.fullmatch, every_line.names)):
            others.append(merge_names(names, ids))
    return Annotation(path, labels=labels, notes=tuple(notes), _other_readings=tuple(others))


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
    head = [names[index] for index in ids[: _MAX_TITLE_LINES + 1].tolist()]
    if len(head) > 1 and head[0] and head[0] == head[1]:
        return 0
    counts = np.bincount(ids)
    numeric = sum(map(bool, map(NUMBER.fullmatch, names)))
    words = sum(map(bool, names)) - numeric
    spaced = counts[[not name for name in names]].sum() > _MAX_TITLE_LINES
    titles = 0
    for line, name in enumerate(head[:-1]):
        if not name:
            continue
        if counts[ids[line]] > 1 or not may_be_title(name):
            break
        words -= 1
        above_numbers = numeric and not words
        set_apart = not head[line + 1] and not spaced and line + 2 < len(ids)
        if _is_marked_title(name) or above_numbers or set_apart:
            titles = line + 1
        if is_step_heading(name):
            break
    return titles


def _is_marked_title(name: str) -> bool:
    return name.startswith(("#", "sep=")) or is_step_heading(name)

"""Names for steps and tasks, where a dataset gives numbers, repeats or titles."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from procbench import InputError, io


def read_numbered_spans(path: Path, steps: Sequence[str]) -> list[io.Span]:
    """Read spans whose steps are numbers from 1, and name them after `steps`."""
    names = {str(number): step for number, step in enumerate(steps, start=1)}
    named = []
    for span in io.read_spans(path):
        if span.name not in names:
            raise InputError(f"{path}: step {span.name!r} is not a number from 1 to {len(steps)}.")
        named.append(replace(span, name=names[span.name]))
    return named


def distinct_names(steps: Sequence[str]) -> list[str]:
    """Steps that share a name, such as two rounds of stirring, get their number appended."""
    counts = Counter(steps)
    return [
        step if counts[step] == 1 else f"{step} (#{number})"
        for number, step in enumerate(steps, start=1)
    ]


def slug(title: str) -> str:
    """A task name that needs no quotes on the command line."""
    return re.sub(r"\W+", "_", title.lower()).strip("_")

"""The usual order of the steps."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from procbench import BACKGROUND, Ints


def find_procedure(paths: Sequence[Ints]) -> list[int]:
    """The steps by their median start, and again wherever most cycles come back to one."""
    # For a step and the number of a visit to it, the relative times at which such visits start.
    starts: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for path in paths:
        visits: Counter[int] = Counter()
        previous = BACKGROUND
        for piece, step in enumerate(path.tolist()):
            if step in (BACKGROUND, previous):  # A step resumed after a pause is the same visit.
                continue
            visits[step] += 1
            starts[step, visits[step]].append(piece / len(path))
            previous = step

    entries = []
    for (step, visit), times in starts.items():
        if visit == 1 or len(times) > len(paths) / 2:
            entries.append((np.median(times), step))
    return [step for _, step in sorted(entries)]

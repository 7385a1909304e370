"""From each video's own label names to one numbering of a task's steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from procbench import BACKGROUND, InputError, Ints, Task, Video
from procbench.io import DEFAULT_BACKGROUND, Labels


def labelled_task(
    name: str,
    videos: Sequence[Video],
    labels: Sequence[Labels],
    background: Sequence[str],
    order: Sequence[str] = (),
) -> Task:
    """Number the steps that hold a row: as in `order`, and others as they first appear."""
    ignored = {label.casefold() for label in background}
    used = dict.fromkeys(label for video in labels for label in _used(video))
    known = [label for label in order if label in used]
    steps = [label for label in dict.fromkeys([*known, *used]) if label.casefold() not in ignored]
    numbers = {step: number for number, step in enumerate(steps)}
    compact: type[np.integer[Any]] = np.int16 if len(steps) < 2**15 else np.int32
    truth: list[Ints] = []
    for video in labels:
        # The last entry is where the id -1 lands.
        table = [*(numbers.get(label, BACKGROUND) for label in video.names), BACKGROUND]
        truth.append(np.array(table, compact).take(video.ids))
    return Task(name, tuple(videos), tuple(truth), tuple(steps))


def check_background(background: Sequence[str], labels: Sequence[Labels]) -> None:
    """Refuse a misspelt name, which would quietly turn the real background into a step."""
    if not background or not labels or tuple(background) == DEFAULT_BACKGROUND:
        return
    names = {name.casefold(): name for video in labels for name in video.names}
    if not any(name.casefold() in names for name in background) and not all(
        name in DEFAULT_BACKGROUND for name in background
    ):
        known = sorted(names.values())
        raise InputError(
            f"No label is named {' or '.join(map(repr, background))}, so it can't be the "
            f"background. Labels: {', '.join(known[:20])}{', ...' if known[20:] else '.'}"
        )


def _used(labels: Labels) -> list[str]:
    ids = labels.ids
    runs = [*ids[:1].tolist(), *ids[1:][ids[1:] != ids[:-1]].tolist()]
    return [labels.names[index] for index in dict.fromkeys(runs) if index >= 0]

"""From each video's own label names to one numbering of a task's steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from procbench import BACKGROUND, InputError, Ints, Task, Video
from procbench.io import DEFAULT_BACKGROUND, Labels

_LABELS_SHOWN = 20


def labelled_task(
    name: str,
    videos: Sequence[Video],
    labels: Sequence[Labels],
    background: Sequence[str],
    order: Sequence[str] = (),
) -> Task:
    """A task whose steps are the labels that hold a row and are not `background`.

    Steps are numbered as in `order`, and after those as they first appear.
    """
    used = dict.fromkeys(label for video in labels for label in _used_names(video))
    listed = [label for label in order if label in used]
    ordered = dict.fromkeys([*listed, *used])
    no_steps = {label.casefold() for label in background}
    steps = [label for label in ordered if label.casefold() not in no_steps]

    numbers = {step: number for number, step in enumerate(steps)}
    dtype: type[np.integer[Any]] = np.int16 if len(steps) < 2**15 else np.int32
    truth: list[Ints] = []
    for video in labels:
        step_of_id = [numbers.get(label, BACKGROUND) for label in video.names]
        step_of_id.append(BACKGROUND)  # For the id -1, of rows that no span covers.
        truth.append(np.array(step_of_id, dtype).take(video.ids))
    return Task(name, tuple(videos), tuple(truth), tuple(steps))


def check_background(background: Sequence[str], labels: Sequence[Labels]) -> None:
    """Refuse a misspelt name, which would quietly turn the real background into a step."""
    if not labels or set(background) <= set(DEFAULT_BACKGROUND):
        return
    names = {name.casefold(): name for video in labels for name in video.names}
    if any(name.casefold() in names for name in background):
        return
    asked = " or ".join(repr(name) for name in background)
    known = sorted(names.values())
    shown = ", ".join(known[:_LABELS_SHOWN])
    ending = ", ..." if len(known) > _LABELS_SHOWN else "."
    raise InputError(
        f"No label is named {asked}, so it can't be the background. Labels: {shown}{ending}"
    )


def _used_names(labels: Labels) -> list[str]:
    """The names that hold a row, as they first appear."""
    ids = labels.ids
    starts_run = np.ones(len(ids), bool)
    starts_run[1:] = ids[1:] != ids[:-1]
    distinct_ids = dict.fromkeys(ids[starts_run].tolist())
    return [labels.names[index] for index in distinct_ids if index >= 0]

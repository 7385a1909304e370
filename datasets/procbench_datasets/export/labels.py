"""Labels as text, one for each row."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from procbench import Task, Video


def row_names(
    task: Task, steps: Sequence[str], background: str
) -> Iterator[tuple[Video, list[str]]]:
    """Each video with the name of each of its rows. Nothing for a task without labels."""
    if task.truth is None:
        return
    names = np.array([*steps, background], dtype=object)
    for video, truth in zip(task.videos, task.truth, strict=True):
        yield video, names[truth].tolist()


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)

"""Finds again the labels that a record was scored against."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import procbench
from procbench import BACKGROUND, Dataset, InputError, Record, Task
from procbench_leaderboard.ranking.rows import canonical


class Labels:
    """Looks in `data`, in a folder of the dataset's name inside it, and in the usual place."""

    def __init__(self, data: Path | None) -> None:
        if data is not None and not data.is_dir():
            raise InputError(f"--data {data} is not a folder.")
        self._data = data
        self._loaded: dict[tuple[str, str, Path | None], Dataset | InputError] = {}

    def task(self, record: Record) -> Task:
        """The record's videos, with its numbers for the steps. Else an `InputError` says why."""
        reasons = []
        for folder in self._folders(record.dataset.name):
            dataset = self._load(record, folder)
            if isinstance(dataset, InputError):
                reasons.append(str(dataset).partition("\n")[0])
                continue
            for whole in (task for task in dataset.tasks if task.name == record.task):
                # Outside predictions are scored on, and fingerprinted by, the videos they cover.
                part = _scored_part(whole, record)
                if record.cohort[record.task].labels in map(procbench.fingerprint, (whole, part)):
                    return part
            reasons.insert(0, f"These {record.dataset.name} labels aren't those that were scored.")
        raise InputError(reasons[0])

    def _folders(self, name: str) -> Iterator[Path | None]:
        if self._data is not None:
            yield self._data
            yield self._data / name
        yield None

    def _load(self, record: Record, folder: Path | None) -> Dataset | InputError:
        name, options = record.dataset.name, record.dataset.options
        key = name, canonical(options), folder
        if key not in self._loaded:
            try:
                self._loaded[key] = procbench.load_dataset(
                    name, folder, options=options, strict=False
                )
            except InputError as error:
                self._loaded[key] = error
        return self._loaded[key]


def _scored_part(task: Task, record: Record) -> Task:
    names = {video.name for video in record.videos}
    kept = [index for index, video in enumerate(task.videos) if video.name in names]
    numbers = {step: number for number, step in enumerate(record.steps)}
    renumbered = np.array([*(numbers.get(step, BACKGROUND) for step in task.steps), BACKGROUND])
    truth = tuple(renumbered[task.truth[index]] for index in kept) if task.truth else None
    return Task(task.name, tuple(task.videos[index] for index in kept), truth, record.steps)

"""Finds again the labels that a record was scored against."""

from pathlib import Path

import numpy as np

import procbench
from procbench import BACKGROUND, Dataset, InputError, Record, Task
from procbench_leaderboard.text import canonical_json


class TruthFinder:
    """Looks in `data`, in a folder of the dataset's name inside it, and in the usual place."""

    def __init__(self, data: Path | None) -> None:
        if data is not None and not data.is_dir():
            raise InputError(f"--data {data} is not a folder.")
        self._data = data
        self._loaded: dict[tuple[str, str, Path | None], Dataset | InputError] = {}

    def find(self, record: Record) -> Task:
        """The record's videos, with its numbers for the steps. Else an `InputError` says why."""
        return _scored_part(self.find_whole(record), record)

    def find_whole(self, record: Record) -> Task:
        """All the videos that the record's fingerprint covers, whichever of them it lists."""
        folders = self._folders(record.dataset.name)
        errors = []
        for folder in folders:
            dataset = self._load(record, folder)
            if isinstance(dataset, InputError):
                errors.append(dataset)
                continue
            task = _scored_task(dataset, record)
            if task is not None:
                return task
        if len(errors) < len(folders):
            raise InputError(f"These {record.dataset.name} labels aren't those that were scored.")
        first_line = str(errors[0]).partition("\n")[0]
        raise InputError(first_line)

    def _folders(self, dataset: str) -> list[Path | None]:
        """None stands for the usual place."""
        if self._data is None:
            return [None]
        return [self._data, self._data / dataset, None]

    def _load(self, record: Record, folder: Path | None) -> Dataset | InputError:
        """Errors are kept too, so that no folder is read twice."""
        name = record.dataset.name
        options = record.dataset.options
        key = name, canonical_json(options), folder
        if key not in self._loaded:
            try:
                dataset = procbench.load_dataset(name, folder, options=options, strict=False)
                self._loaded[key] = dataset
            except InputError as error:
                self._loaded[key] = error
        return self._loaded[key]


def _scored_task(dataset: Dataset, record: Record) -> Task | None:
    """None unless the dataset has the record's task with the labels that it was scored on."""
    scored_labels = record.cohort[record.task].labels
    for task in dataset.tasks:
        if task.name != record.task:
            continue
        if procbench.fingerprint(task) == scored_labels:
            return task
        # Outside predictions are scored on, and fingerprinted by, the videos that they cover.
        part = _scored_part(task, record)
        if procbench.fingerprint(part) == scored_labels:
            return part
    return None


def _scored_part(task: Task, record: Record) -> Task:
    """Only the record's videos, with the steps numbered as the record numbers them."""
    names = {video.name for video in record.videos}
    kept = [index for index, video in enumerate(task.videos) if video.name in names]
    videos = tuple(task.videos[index] for index in kept)
    if not task.truth:
        return Task(task.name, videos, None, record.steps)

    numbers = {step: number for number, step in enumerate(record.steps)}
    new_numbers = [numbers.get(step, BACKGROUND) for step in task.steps]
    # Indexing with BACKGROUND, which is -1, gives the last item: BACKGROUND again.
    renumber = np.array([*new_numbers, BACKGROUND])
    truth = tuple(renumber[task.truth[index]] for index in kept)
    return Task(task.name, videos, truth, record.steps)

"""Writes a dataset as the code of CTE and ASOT reads it: `groundTruth`, `features` and `mapping`.

Both take a video's task from the name of its file, and split the mapping's lines at spaces.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np

from procbench import BACKGROUND, Dataset, InputError, io
from procbench_datasets.export.labels import row_names, write_lines

_BACKGROUND_NAME = "background"
_NAMES_FILE = "names.json"

FileNames = dict[tuple[str, str], str]
"""For each task and video, the name of its files."""


def write_ground_truth(root: Path, dataset: Dataset) -> list[str]:
    """Returns notes on how to point the two programs at it."""
    for task in dataset.tasks:
        if task.truth is None:
            raise InputError(f"CTE and ASOT need labels, and task {task.name} has none.")
    labels = _labels(dataset)
    files, read_as = _file_names(dataset)
    mapping = [f"{number} {label}" for number, label in enumerate(labels.values())]
    if any((truth == BACKGROUND).any() for task in dataset.tasks for truth in task.truth or ()):
        mapping.insert(0, f"{BACKGROUND} {_BACKGROUND_NAME}")
    write_lines(root / "mapping/mapping.txt", mapping)
    for task in dataset.tasks:
        features = io.named_path(root / "features", task.name)
        steps = [labels[step] for step in task.steps]
        for video, names in row_names(task, steps, _BACKGROUND_NAME):
            name = files[task.name, video.name]
            write_lines(io.named_path(root / "groundTruth", name), names)
            if video.read is not None:
                features.mkdir(parents=True, exist_ok=True)
                np.save(io.named_path(features, name, ".npy"), video.features())

    notes = [f"ASOT reads these file names as it reads those of {read_as}."]
    if any(video.read is None for task in dataset.tasks for video in task.videos):
        notes.append("Both programs need features. Videos that have none got only their labels.")
    if any(name != video for (_, video), name in files.items()):
        origins = {name: {"task": task, "video": video} for (task, video), name in files.items()}
        (root / _NAMES_FILE).write_text(json.dumps(origins, indent=1))
        notes.append(f"Files are named after their task. {_NAMES_FILE} gives each one's video.")
    for task in dataset.tasks:
        if any(task.name in name for (other, _), name in files.items() if other != task.name):
            notes.append(
                f"CTE would take other tasks' files for {task.name}, as their names contain it. "
                "Export that task alone, with --task."
            )
    return notes


def _labels(dataset: Dataset) -> dict[str, str]:
    """Each step's name as one word."""
    labels = {step: "_".join(step.split()) for task in dataset.tasks for step in task.steps}
    uses = Counter([*labels.values(), _BACKGROUND_NAME, ""])
    for step, label in labels.items():
        if uses[label] > 1:
            raise InputError(f"The step {step!r} would be written as {label!r}, which is taken.")
    return labels


def _file_names(dataset: Dataset) -> tuple[FileNames, str]:
    """Also names the dataset whose rule ASOT must use to find the task in them."""
    videos = [(task.name, video.name) for task in dataset.tasks for video in task.videos]
    if all("_" in video and video.rpartition("_")[2] == task for task, video in videos):
        return {(task, video): video for task, video in videos}, "Breakfast"
    files = {}
    for task, video in videos:
        is_fit = video.rpartition("_")[0] == task
        files[task, video] = video if is_fit else f"{task}_{video.replace('_', '-')}"
    name, uses = Counter(files.values()).most_common(1)[0]
    if uses > 1:
        raise InputError(f"Two videos would both be written as {name}. Rename one.")
    return files, "YTI"

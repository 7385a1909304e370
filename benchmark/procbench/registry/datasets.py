"""Finding a dataset on disk and loading it through its adapter."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_data_path

from procbench.contracts.arrays import BACKGROUND
from procbench.contracts.data import Dataset, Task
from procbench.contracts.dataset import Adapter
from procbench.contracts.specs import DatasetSpec
from procbench.errors import InputError, require_utf8, wrap_plugin_errors
from procbench.registry.guard import plugin_code
from procbench.registry.plugins import find
from procbench.registry.targets import load_target

_PROBLEMS_SHOWN = 5


def data_folder(name: str, data: str | Path | None = None) -> Path:
    """Say where a dataset is looked for.

    Args:
        name: The dataset's name.
        data: The folder that the user named, if any.

    Returns:
        `data`, or else the folder of that name in `$PROCBENCH_DATA` or the user's data folder.
        It needn't exist.

    Example:
        >>> procbench.data_folder("Breakfast").name
        'breakfast'
        >>> procbench.data_folder("Breakfast", "mine").name
        'mine'
    """
    if data is not None:
        return Path(data).expanduser()
    parent = os.environ.get("PROCBENCH_DATA") or user_data_path("procbench")
    return Path(parent).expanduser() / name.lower()


def make_adapter(spec: DatasetSpec, options: Mapping[str, Any] | None) -> Adapter:
    adapter: Adapter = load_target(spec.target).parse(options or {}, kind=f"{spec.name} option")
    return adapter


def load_dataset(
    name: str,
    data: str | Path | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    strict: bool = True,
) -> Dataset:
    """Load a dataset's labels. Features are read on use.

    Args:
        name: A name from `procbench list datasets`.
        data: Its folder. By default, the one that `data_folder` gives.
        options: Its `-o` options.
        strict: Whether an unusable file is an error. If not, it is listed in `problems`.

    Returns:
        The dataset, with tasks and videos in name order.

    Raises:
        InputError: The name or an option is wrong, or the data is missing or unusable.

    Example:
        >>> task = procbench.load_dataset("demo", options={"videos": 4}).tasks[0]
        >>> task.name, len(task.videos), task.steps[0]
        ('brew_coffee', 4, 'grind beans')
    """
    spec = find(DatasetSpec, name)
    adapter = make_adapter(spec, options)
    root = data_folder(spec.name, data)
    if not spec.embedded and not root.is_dir():
        raise InputError(_missing_data_message(spec, adapter, root))
    with wrap_plugin_errors(f"Loading {spec.name} from {root}", InputError), plugin_code():
        dataset = adapter.load(root)
    if not dataset.tasks and not dataset.problems:
        raise InputError(_missing_data_message(spec, adapter, root))
    if strict and dataset.problems:
        lines = list(dataset.problems[:_PROBLEMS_SHOWN])
        more = len(dataset.problems) - len(lines)
        if more > 0:
            lines.append(f"And {more} more. `procbench data check {spec.name}` lists them all.")
        raise InputError("\n".join(lines))
    return in_name_order(dataset)


def in_name_order(dataset: Dataset) -> Dataset:
    """The dataset checked, and sorted so that no result depends on how files were listed."""
    repeated = _repeated(task.name for task in dataset.tasks)
    if repeated is not None:
        raise InputError(f"Two tasks are named {repeated}.")
    tasks = []
    for task in sorted(dataset.tasks, key=lambda task: task.name):
        _check_names(task)
        _check_videos(task)
        video_names = [video.name for video in task.videos]
        order = sorted(range(len(video_names)), key=video_names.__getitem__)
        tasks.append(subset(task, order))
    require_utf8("The name of the features", dataset.features)
    for note in dataset.notes:
        require_utf8("The dataset's note", note)
    return replace(dataset, tasks=tuple(tasks))


def subset(task: Task, indices: Sequence[int]) -> Task:
    """The task with only these videos, in this order."""
    videos = tuple(task.videos[index] for index in indices)
    if task.truth is None:
        return replace(task, videos=videos)
    truth = tuple(np.asarray(task.truth[index]) for index in indices)
    return replace(task, videos=videos, truth=truth)


def _check_names(task: Task) -> None:
    require_utf8("The task name", task.name)
    for step in task.steps:
        require_utf8(f"In task {task.name}, the step name", step)
    for video in task.videos:
        require_utf8(f"In task {task.name}, the video name", video.name)
        if video.group is not None:
            require_utf8(f"In task {task.name}, the group name", video.group)
    repeated = _repeated(video.name for video in task.videos)
    if repeated is not None:
        raise InputError(f"Task {task.name} has two videos named {repeated}.")


def _check_videos(task: Task) -> None:
    """Catch an adapter's mistakes here, before they pass for a method's."""
    if not task.videos:
        raise InputError(f"Task {task.name} has no videos.")
    if task.truth is not None and len(task.truth) != len(task.videos):
        raise InputError(f"Task {task.name} must have one truth for each of its videos.")
    for index, video in enumerate(task.videos):
        if video.rows < 1 or video.segment_rows < 1 or not video.fps > 0:
            raise InputError(f"Video {video.name} needs positive rows, segment_rows and fps.")
        if task.truth is None:
            continue
        truth = np.asarray(task.truth[index])
        if truth.shape != (video.rows,) or truth.dtype.kind != "i":
            raise InputError(f"The truth of {video.name} must be {video.rows} signed integers.")
        if truth.min() < BACKGROUND or truth.max() >= len(task.steps):
            raise InputError(f"The truth of {video.name} must index its task's steps, or be -1.")


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _missing_data_message(spec: DatasetSpec, adapter: Adapter, root: Path) -> str:
    if root.is_dir():
        state = "holds none of it"
    elif root.exists():
        state = "is not a folder"
    else:
        state = "doesn't exist"
    parts = [
        f"No {spec.name} data: looked in {root}, which {state}.\n"
        f"Point to it with --data PATH, or keep it in $PROCBENCH_DATA/{spec.name}."
    ]
    if adapter.layout and (root.is_dir() or not adapter.obtain):
        parts.append(f"Expected:\n{adapter.layout.rstrip()}")
    if adapter.obtain:
        parts.append(f"To get it:\n{adapter.obtain.rstrip()}")
    trials = ["procbench run --method jointseqfl --dataset demo"]
    if spec.sample:
        trials.append(f"procbench data sample {spec.name} --data DIR")
    parts.append("To try procbench on synthetic data:\n  " + "\n  ".join(trials))
    return "\n\n".join(parts)

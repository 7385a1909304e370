"""Writes a dataset in another layout, whole or not at all."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import procbench
from procbench import Dataset, InputError, Task
from procbench_datasets.export.folder import write_folder
from procbench_datasets.export.ground_truth import write_ground_truth

_WRITERS = {"folder": write_folder, "cte": write_ground_truth, "asot": write_ground_truth}


def export_dataset(
    dataset: str | Dataset,
    out: str | Path,
    *,
    layout: str = "folder",
    data: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    tasks: str | Sequence[str] | None = None,
    labels: bool = True,
) -> dict[str, Any]:
    """Write a dataset's features and labels as plain files.

    Args:
        dataset: A registered name, or a `Dataset`.
        out: A new or empty folder.
        layout: "folder", which the dataset of that name loads again; or "cte" or "asot", which
            are one layout that the code of both papers reads.
        data: The dataset's folder. By default, `data_folder(dataset)`.
        options: The dataset's options.
        tasks: Only these tasks.
        labels: Whether to write the labels.

    Returns:
        The `folder`, the `layout`, the number of videos of each of the `tasks`, and `notes`.

    Raises:
        InputError: An argument or the data is wrong, or the layout can't hold it. Nothing is
            written then.

    Example:
        >>> from procbench_datasets import export_dataset
        >>> export_dataset("demo", "copy", tasks="brew_coffee", options={"videos": 4})["tasks"]
        {'brew_coffee': 4}
        >>> procbench.load_dataset("folder", "copy").tasks[0].steps[0]
        'grind beans'
    """
    layout = layout.lower()
    if layout not in _WRITERS:
        raise InputError(f"Unknown layout {layout!r}. Choose from: {', '.join(_WRITERS)}.")
    if layout != "folder" and not labels:
        raise InputError("CTE and ASOT read the labels too, so that layout can't leave them out.")
    folder = Path(out).expanduser()
    if folder.exists() and not (folder.is_dir() and not any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} is not an empty folder. An export replaces nothing.")
    if isinstance(dataset, str):
        dataset = procbench.load_dataset(dataset, data, options=options)
    elif data is not None or options:
        raise InputError("A Dataset object takes neither a data folder nor options.")
    chosen = _chosen_tasks(dataset, tasks)
    if not labels:
        chosen = [Task(task.name, task.videos) for task in chosen]
    for task in chosen:
        if task.truth is None and any(video.read is None for video in task.videos):
            raise InputError(f"Task {task.name} has no features, and no labels to write.")

    try:
        folder.mkdir(parents=True, exist_ok=True)
        # A stopped export must not pass for a smaller dataset.
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as partial:
            root = Path(partial, "data")
            root.mkdir()
            notes = _WRITERS[layout](root, replace(dataset, tasks=tuple(chosen)))
            for entry in list(root.iterdir()):
                entry.rename(folder / entry.name)
    except OSError as error:
        raise InputError(f"Can't export to {folder}: {error.strerror or error}.") from None
    videos = {task.name: len(task.videos) for task in chosen}
    notes = [*dataset.notes, *notes]
    return {"folder": str(folder), "layout": layout, "tasks": videos, "notes": notes}


def _chosen_tasks(dataset: Dataset, wanted: str | Sequence[str] | None) -> list[Task]:
    known = [task.name for task in dataset.tasks]
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in known else [name.strip() for name in wanted.split(",")]
    chosen = []
    for name in wanted or known:
        matches = [name] if name in known else [it for it in known if it.lower() == name.lower()]
        if not matches:
            raise InputError(f"Unknown task {name!r}. Known: {', '.join(known)}.")
        chosen += matches
    return [task for task in dataset.tasks if task.name in chosen]

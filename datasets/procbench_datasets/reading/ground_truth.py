"""The layout that CTE, ASOT, MS-TCN and NN-Viterbi share: `groundTruth` beside `features`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from procbench import io
from procbench_datasets.reading.base import FEATURE_SUFFIXES, files
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.matrices import Matrix


def holds(folder: Path) -> bool:
    return (folder / "groundTruth").is_dir()


def feature_files(folder: Path) -> dict[str, Path]:
    """The feature files in a folder and in its subfolders, one for each task."""
    found = files(folder, FEATURE_SUFFIXES)
    for subfolder in io.list_folders(folder).values():
        found |= files(subfolder, FEATURE_SUFFIXES)
    return found


def add_videos(
    builder: Builder, describe: Callable[[str], Entry | None], *, mapped: bool = False
) -> None:
    """Add each video that `describe` makes an entry of, given its name.

    With `mapped`, labels that are numbers take their names from mapping.txt.
    """
    read = partial(_read_labels, names=_read_mapping(builder.root) if mapped else {})
    labels = files(builder.root / "groundTruth", (".txt", ""))
    features = feature_files(builder.root / "features")
    for name in sorted(labels.keys() | features.keys()):
        if entry := describe(name):
            found = replace(
                entry,
                labels=builder.read(read, labels.get(name)),
                label_file=labels.get(name),
                features=builder.read(Matrix.open, features.get(name)),
            )
            builder.add(found)


def _read_mapping(root: Path) -> dict[str, str]:
    paths = [path for path in (root / "mapping.txt", root / "mapping/mapping.txt") if path.exists()]
    rows = io.read_table(paths[0], 2) if paths else []
    return {cells[0]: " ".join(cells[1:]) for _, cells in rows if cells[0].isdecimal()}


def _read_labels(path: Path, names: dict[str, str]) -> io.Labels:
    labels = io.read_labels(path)
    if not all(map(names.get, labels.names)):
        return labels
    return io.Labels(tuple(names[number] for number in labels.names), labels.ids)

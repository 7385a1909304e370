"""The layout that CTE, ASOT, MS-TCN and NN-Viterbi share: `groundTruth` beside `features`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from procbench import io
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import files_by_name
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matrices import FeatureMatrix


def has_layout(folder: Path) -> bool:
    return (folder / "groundTruth").is_dir()


def feature_files(folder: Path) -> dict[str, Path]:
    """The feature files in a folder and in its subfolders, by video name."""
    found = files_by_name(folder, io.format_suffixes("features"))
    for subfolder in io.list_folders(folder).values():
        found |= files_by_name(subfolder, io.format_suffixes("features"))
    return found


def add_videos(
    findings: Findings, entry_for: Callable[[str], VideoEntry | None], *, use_mapping: bool = False
) -> None:
    """Add each video for whose name `entry_for` gives an entry, with its labels and features.

    With `use_mapping`, labels that are numbers take their names from mapping.txt.
    """
    mapping = _read_mapping(findings.root) if use_mapping else {}
    read_labels = partial(_read_labels, mapping=mapping)
    label_files = files_by_name(findings.root / "groundTruth", (".txt", ""))
    features = feature_files(findings.root / "features")
    for name in sorted(label_files.keys() | features.keys()):
        entry = entry_for(name)
        if entry is None:
            continue
        entry = replace(
            entry,
            labels=findings.read(read_labels, label_files.get(name)),
            label_file=label_files.get(name),
            features=findings.read(FeatureMatrix.open, features.get(name)),
        )
        findings.add(entry)


def _read_mapping(root: Path) -> dict[str, str]:
    """Each label's name by its number."""
    for path in (root / "mapping.txt", root / "mapping/mapping.txt"):
        if path.exists():
            rows = [cells for _, cells in io.read_table(path, 2)]
            return {number: " ".join(words) for number, *words in rows if number.isdecimal()}
    return {}


def _read_labels(path: Path, mapping: Mapping[str, str]) -> io.Labels:
    labels = io.read_labels(path)
    if all(mapping.get(name) for name in labels.names):
        return io.Labels(tuple(mapping[name] for name in labels.names), labels.ids)
    return labels

"""A task's labels in the `folder` layout: a file for each video, or one file for many."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from procbench import InputError, io
from procbench_datasets.reading.files import NOT_VIDEO_NAMES
from procbench_datasets.reading.findings import Findings

SHARED_NAME = "labels"
"""A file of this name, beside the subfolders, labels several videos."""

# Programs also save their settings so, which is why such a file gives way to any other.
_DOCUMENT_SUFFIXES = (".json", ".xml", ".eaf")


@dataclass
class TaskLabels:
    annotations: dict[str, io.Annotation] = field(default_factory=dict)
    """By video name."""
    unusable: set[str] = field(default_factory=set)
    """The videos whose labels have a problem."""


def read_task_labels(
    folder: Path, shared_folders: Sequence[Path], known: Collection[str], findings: Findings
) -> TaskLabels:
    """Read `folder`, and `labels.*` in `shared_folders`. `known` videos have other files."""
    suffixes = (*io.format_suffixes("labels"), "")
    own = []
    for name, paths in io.list_files(folder, suffixes).items():
        if name.lower() not in NOT_VIDEO_NAMES or name in known:
            own += [(name, path) for path in paths]
    own.sort(key=lambda pair: _is_document(pair[1]))
    names = set(known) or {name for name, path in own if not _is_document(path)}

    labels = TaskLabels()
    for name, path in own:
        try:
            for annotation in io.read_label_file(path, findings.settings, names):
                _add(labels, annotation, findings)
        except InputError as error:
            is_needed = name not in labels.annotations and (name in names or not labels.annotations)
            if is_needed or not _is_document(path):
                findings.problems.append(str(error))
                labels.unusable.add(name)
            findings.leave_unused(path, error)
    for shared_folder in shared_folders:
        for path in io.list_files(shared_folder, suffixes).get(SHARED_NAME, []):
            _add_shared(labels, path, names, findings)
    return labels


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in _DOCUMENT_SUFFIXES


def _add(labels: TaskLabels, annotation: io.Annotation, findings: Findings) -> None:
    name = annotation.video or ""
    earlier = labels.annotations.setdefault(name, annotation)
    if earlier is annotation:
        return
    is_copy = annotation.labels is None and annotation.spans == earlier.spans
    if is_copy or (_is_document(annotation.path) and not _is_document(earlier.path)):
        findings.unused[annotation.path] = f"{earlier.path.name} labels video {name}"
    else:
        labels.unusable.add(name)
        findings.problems.append(
            f"{earlier.path} and {annotation.path.name} both label video {name}. Keep one."
        )


def _add_shared(labels: TaskLabels, path: Path, names: Collection[str], findings: Findings) -> None:
    """It may be for other tasks too, or only list the steps' names."""
    try:
        annotations = io.read_label_file(path, findings.settings, names)
    except InputError as error:
        if not labels.annotations:
            findings.problems.append(str(error))
        findings.leave_unused(path, error)
        return
    findings.unused.setdefault(path, "it names none of the videos")
    if len(annotations) > 1 or annotations[0].spans:
        findings.shared_labels[path] = [annotation.video or "" for annotation in annotations]
    for annotation in annotations:
        if annotation.video in names and annotation.video not in labels.annotations:
            _add(labels, annotation, findings)
        elif annotation.video in names:
            findings.unused[path] = "its videos have label files of their own"

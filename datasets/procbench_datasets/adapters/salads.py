"""50 Salads (Stein and McKenna, UbiComp 2013), with the features of Lea et al. or of MS-TCN."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from procbench import Dataset, Floats, InputError, io
from procbench_datasets.reading import ground_truth
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset, without_sources
from procbench_datasets.reading.entry import VideoEntry, rows_in
from procbench_datasets.reading.files import files_by_name, locate, nonblank_lines
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matlab import read_matlab
from procbench_datasets.reading.matrices import FeatureMatrix
from procbench_datasets.reading.settings import read_settings

_LEA_FOLDER = "features/50Salads/SpatialCNN_mid"
_STEP_NAMES_FILE = "mid_level_actions.txt"
_STEPS = 17
_LEA_FPS = 3
_MS_TCN_FPS = 30
_SEGMENT_SECONDS = 2
_PUBLISHED_VIDEOS = 50
_VIDEOS_A_SPLIT = 10

FilesBySplit = dict[str, dict[str, Path]]
"""Each split's files by video name."""


class Salads(FileAdapter):
    """The CNN saw each split's training labels, so each split is a task of its test videos."""

    layout = f"""\
  Lea et al.:
    {_LEA_FOLDER}/Split_<k>/rgb-<id>.avi.mat
    splits/50Salads/Split_<k>/test.txt
    {_STEP_NAMES_FILE}   step names; optional
  MS-TCN:
    features/rgb-<id>.npy
    groundTruth/rgb-<id>.txt"""
    obtain = """\
  procbench data fetch 50salads   gets the features of Lea et al. for splits 1 to 3
  procbench data fetch standard   gets all that `procbench run standard` needs"""

    background: tuple[str, ...] = (*io.DEFAULT_BACKGROUND, "action_start", "action_end")
    """The labels that are no step, or none."""
    features: Literal["cnn", "accelerometer"] = "cnn"
    """Which features of Lea et al. to use. The CNN's are supervised."""
    splits: tuple[Annotated[int, Field(ge=1, le=5)], ...] = ()
    """Keep only these splits of Lea et al. By default, all that are on disk."""

    def load(self, root: Path) -> Dataset:
        folder = locate(root, _has_any_layout)
        if folder is None:
            return Dataset(())
        if (folder / _LEA_FOLDER).is_dir():
            return self._load_lea(folder)
        return self._load_ms_tcn(folder)

    def _load_lea(self, folder: Path) -> Dataset:
        findings = Findings(self, folder, "Lea et al.", read_settings(folder))
        with findings.catch_problem():
            splits = self._chosen_splits(folder)
            if self.features == "cnn":
                _add_cnn(findings, splits, _label_names(folder))
            else:
                _add_accelerometer(findings, self._joint_task(), splits, _label_names(folder))
        if self.splits:
            findings.note_coverage(_VIDEOS_A_SPLIT * len(set(self.splits)))
        else:
            findings.note_coverage(_PUBLISHED_VIDEOS)
        if self.features == "cnn":
            return build_dataset(findings, "cnn", supervised=True)
        # These features are scaled over all videos, so no single file is their source.
        return without_sources(build_dataset(findings, "accelerometer"))

    def _chosen_splits(self, folder: Path) -> FilesBySplit:
        found = _files_by_split(folder)
        if not self.splits:
            return found
        chosen = {}
        for number in sorted(set(self.splits)):
            split = f"Split_{number}"
            if not found.get(split):
                raise InputError(
                    f"{folder / _LEA_FOLDER / split} is missing or holds no videos. "
                    "`procbench data fetch` gets splits 1 to 3 with `standard`, and the rest with "
                    "`standard-held-out`."
                )
            # The folder may also hold the split's training videos, which other splits test.
            chosen[split] = _test_files(folder, split, found[split])
        return chosen

    def _joint_task(self) -> str:
        """Other splits are other videos, so their task has another name, such as salad_4_5."""
        return "_".join(["salad", *map(str, sorted(set(self.splits)))])

    def _load_ms_tcn(self, folder: Path) -> Dataset:
        if self.splits:
            raise InputError(f"{folder} has the MS-TCN layout, where `splits` doesn't apply.")
        if self.features != "cnn":
            raise InputError(f"{folder} has the MS-TCN layout, which holds no accelerometer data.")
        findings = Findings(self, folder, "MS-TCN", read_settings(folder))
        fps = findings.settings.fps or _MS_TCN_FPS
        ground_truth.add_videos(findings, partial(_entry, "salad", fps=fps), use_mapping=True)
        findings.note_coverage(_PUBLISHED_VIDEOS)
        return build_dataset(findings)


def _has_any_layout(folder: Path) -> bool:
    return (folder / _LEA_FOLDER).is_dir() or ground_truth.has_layout(folder)


def _entry(task: str, name: str, fps: float) -> VideoEntry:
    person = name.removeprefix("rgb-").partition("-")[0]
    segment_rows = rows_in(_SEGMENT_SECONDS, fps)
    return VideoEntry(task=task, name=name, fps=fps, segment_rows=segment_rows, group=person)


def _add_cnn(findings: Findings, splits: FilesBySplit, label_names: tuple[str, ...]) -> None:
    findings.notes.append(
        "The features are supervised: each split's CNN was trained on the labels of other videos."
    )
    read_labels = partial(_read_labels, names=label_names)
    for split, paths in splits.items():
        task = split.lower()
        findings.step_order[task] = label_names
        with findings.catch_problem():
            for name, path in _test_files(findings.root, split, paths).items():
                entry = replace(
                    _entry(task, name, _LEA_FPS),
                    labels=findings.read(read_labels, path),
                    label_file=path,
                    features=findings.read(_open_cnn_features, path),
                )
                findings.add(entry)


def _test_files(root: Path, split: str, paths: dict[str, Path]) -> dict[str, Path]:
    test_list = io.read_text(root / "splits/50Salads" / split / "test.txt")
    tested = {f"rgb-{video_id}" for video_id in test_list.split()}
    return {name: paths[name] for name in sorted(tested & paths.keys())}


def _add_accelerometer(
    findings: Findings, task: str, splits: FilesBySplit, label_names: tuple[str, ...]
) -> None:
    paths: dict[str, Path] = {}
    for split_paths in splits.values():
        paths |= split_paths  # Every split repeats the same sensor data.
    labels = {}
    signals = {}
    for name, path in paths.items():
        with findings.catch_problem():
            labels[name] = _read_labels(path, label_names)
            signals[name] = _read_matrix(path, "S").T
    if not signals:
        return
    if len({signal.shape[1] for signal in signals.values()}) > 1:
        raise InputError(f"{findings.root}: the videos differ in their number of channels in S.")

    deviation = np.concatenate(list(signals.values())).std(axis=0, dtype=float)
    deviation[deviation == 0] = 1
    findings.step_order[task] = label_names
    for name, signal in signals.items():
        scaled = (signal / deviation).astype(np.float32)
        entry = replace(
            _entry(task, name, _LEA_FPS),
            labels=labels[name],
            label_file=paths[name],
            features=FeatureMatrix(paths[name], scaled.shape, scaled.copy, rows_first=True),
        )
        findings.add(entry)


def _label_names(root: Path) -> tuple[str, ...]:
    """The name of each value of Y. Without the file of names, a step is named by its number."""
    path = root / _STEP_NAMES_FILE
    if path.is_file():
        return ("background", *nonblank_lines(path))
    return ("background", *(str(number) for number in range(1, _STEPS + 1)))


def _files_by_split(root: Path) -> FilesBySplit:
    splits = {}
    for split, folder in io.list_folders(root / _LEA_FOLDER).items():
        files = files_by_name(folder, (".mat",))
        splits[split] = {name.removesuffix(".avi"): path for name, path in files.items()}
    return splits


def _read_matrix(path: Path, variable: str) -> Floats:
    """A holds the CNN's features, S the accelerometers' and Y the labels."""
    content = read_matlab(path, variable)
    if variable not in content or content[variable].ndim != 2:
        raise InputError(f"{path}: expected a matrix {variable}.")
    return io.checked_features(content[variable], path)


def _read_labels(path: Path, names: tuple[str, ...]) -> io.Labels:
    ids = _read_matrix(path, "Y").ravel().astype(np.int32)
    if ids.size == 0 or ids.min() < 0 or ids.max() >= len(names):
        raise InputError(
            f"{path}: the labels Y must be from 0 to {len(names) - 1}, as in {_STEP_NAMES_FILE}."
        )
    return io.Labels(names, ids)


def _open_cnn_features(path: Path) -> FeatureMatrix:
    read = partial(_read_matrix, path, "A")
    return FeatureMatrix(path, read().shape, read, rows_first=True)

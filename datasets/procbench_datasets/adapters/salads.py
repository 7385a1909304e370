"""50 Salads (Stein and McKenna, UbiComp 2013), with the features of Lea et al. or of MS-TCN."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from procbench import Dataset, Floats, InputError, io
from procbench_datasets.reading import ground_truth
from procbench_datasets.reading.base import FileAdapter, files, locate, read_settings
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.matrices import Matrix, read_matlab

_FEATURES = "features/50Salads/SpatialCNN_mid"
_NAMES = "mid_level_actions.txt"
_MS_TCN_FPS = 30
_VIDEOS = 50


class Salads(FileAdapter):
    """The CNN saw each split's training labels, so each split is a task of its test videos."""

    layout = f"""\
  Lea et al.:
    {_FEATURES}/Split_<k>/rgb-<id>.avi.mat
    splits/50Salads/Split_<k>/test.txt
    {_NAMES}   step names; optional
  MS-TCN:
    features/rgb-<id>.npy
    groundTruth/rgb-<id>.txt"""
    obtain = """\
  procbench data fetch 50salads   says where the features are"""

    background: tuple[str, ...] = (*io.DEFAULT_BACKGROUND, "action_start", "action_end")
    """The labels that are no step, or none."""
    features: Literal["cnn", "accelerometer"] = "cnn"
    """Which features of Lea et al. to use. The CNN's are supervised."""

    def load(self, root: Path) -> Dataset:
        home = locate(root, lambda at: (at / _FEATURES).is_dir() or ground_truth.holds(at))
        if home is None:
            return Dataset(())
        if not (home / _FEATURES).is_dir():
            return self._load_ms_tcn(home)
        builder = Builder(self, home, "Lea et al.", read_settings(home))
        with builder.attempt():
            (_add_cnn if self.features == "cnn" else _add_accelerometer)(builder, _step_names(home))
        builder.expect(_VIDEOS)
        dataset = builder.finish(self.features, supervised=self.features == "cnn")
        if self.features == "cnn":
            return dataset
        # These features are in memory and depend on every file, not on one.
        tasks = [
            replace(task, videos=tuple(replace(video, sources=()) for video in task.videos))
            for task in dataset.tasks
        ]
        return replace(dataset, tasks=tuple(tasks))

    def _load_ms_tcn(self, home: Path) -> Dataset:
        if self.features != "cnn":
            raise InputError(f"{home} has the MS-TCN layout, which holds no accelerometer data.")
        builder = Builder(self, home, "MS-TCN", read_settings(home))
        fps = builder.settings.fps or _MS_TCN_FPS
        ground_truth.add_videos(builder, lambda name: _entry("salad", name, fps), mapped=True)
        builder.expect(_VIDEOS)
        return builder.finish()


def _entry(task: str, name: str, fps: float = 3) -> Entry:
    person = name.removeprefix("rgb-").partition("-")[0]
    return Entry(task=task, name=name, fps=fps, segment_rows=max(round(2 * fps), 1), group=person)


def _step_names(home: Path) -> tuple[str, ...]:
    if not (home / _NAMES).is_file():
        return ("background", *map(str, range(1, 18)))
    lines = map(str.strip, io.read_text(home / _NAMES).split("\n"))
    return ("background", *filter(None, lines))


def _recordings(home: Path) -> dict[str, dict[str, Path]]:
    """Each split's files by video name."""
    return {
        split: {name.removesuffix(".avi"): path for name, path in files(folder, (".mat",)).items()}
        for split, folder in io.list_folders(home / _FEATURES).items()
    }


def _read(path: Path, variable: str) -> Floats:
    content = read_matlab(path, variable)
    if variable not in content or content[variable].ndim != 2:
        raise InputError(f"{path}: expected a matrix {variable}.")
    return io.checked_features(content[variable], path)


def _labels(path: Path, names: tuple[str, ...]) -> io.Labels:
    ids = _read(path, "Y").ravel().astype(np.int32)
    if not len(ids) or ids.min() < 0 or ids.max() >= len(names):
        raise InputError(
            f"{path}: the labels Y must be from 0 to {len(names) - 1}, as in {_NAMES}."
        )
    return io.Labels(names, ids)


def _cnn(path: Path) -> Matrix:
    return Matrix(path, _read(path, "A").shape, partial(_read, path, "A"), oriented=True)


def _add_cnn(builder: Builder, names: tuple[str, ...]) -> None:
    builder.notes.append(
        "The features are supervised: each split's CNN was trained on the labels of other videos."
    )
    for split, paths in _recordings(builder.root).items():
        builder.step_order[split.lower()] = names
        tested = builder.root / "splits/50Salads" / split / "test.txt"
        with builder.attempt():
            for name in sorted({f"rgb-{n}" for n in io.read_text(tested).split()} & set(paths)):
                entry = replace(
                    _entry(split.lower(), name),
                    labels=builder.read(partial(_labels, names=names), paths[name]),
                    label_file=paths[name],
                    features=builder.read(_cnn, paths[name]),
                )
                builder.add(entry)


def _add_accelerometer(builder: Builder, names: tuple[str, ...]) -> None:
    # Every split repeats the same sensor data.
    paths = {n: path for split in _recordings(builder.root).values() for n, path in split.items()}
    read = {}
    for name, path in paths.items():
        with builder.attempt():
            read[name] = _labels(path, names), _read(path, "S").T
    signals = [signal for _, signal in read.values()]
    if len({signal.shape[1] for signal in signals}) > 1:
        raise InputError(f"{builder.root}: the videos differ in their number of channels in S.")
    spread = np.concatenate(signals).std(axis=0, dtype=float) if signals else np.ones(1)
    builder.step_order["salad"] = names
    for name, (labels, signal) in read.items():
        scaled = (signal / np.where(spread > 0, spread, 1)).astype(np.float32)
        matrix = Matrix(paths[name], scaled.shape, scaled.copy, oriented=True)
        entry = replace(_entry("salad", name), label_file=paths[name])
        builder.add(replace(entry, labels=labels, features=matrix))

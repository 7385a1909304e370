"""procbench's own layout, for anyone's data."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import PositiveInt

from procbench import Dataset, InputError, io
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.columns import counting_note, without_columns
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.feature_files import possible_videos
from procbench_datasets.reading.files import (
    FEATURE_SUFFIXES,
    NOT_VIDEO_NAMES,
    locate,
    subtitle_files,
    task_folders,
    video_files,
)
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.label_files import SHARED_NAME, TaskLabels, read_task_labels
from procbench_datasets.reading.settings import (
    SETTINGS_FILE,
    DatasetSettings,
    Rate,
    RowCount,
    read_settings,
)
from procbench_datasets.reading.task_files import TaskFiles
from procbench_datasets.reading.unused import name_unused_files

_TASK_SUBFOLDERS = ("features", "labels", "videos")
_ARRAY_SUFFIXES = (".npy", ".npz")
_MAX_BYTES_LOOKED_AT = 2**24


class Folder(io.LabelOptions, FileAdapter):
    """Also one task's folder on its own, or a flat folder of feature files."""

    layout = """\
  dataset.yaml                    fps, segment_rows, background; optional
  <task>/features/<video>.npy     rows x width; or .npz, .txt, .csv, .h5
  <task>/labels/<video>.txt       one label a row; or .csv of step, start, end; or .eaf, .json
  <task>/labels.csv               or one table or .json for all videos
  <task>/subtitles/<video>.srt    or .vtt; optional
  <task>/videos/<video>.mp4       optional"""

    fps: Rate | None = None
    """Rows a second. By default as in dataset.yaml, or 1."""
    segment_rows: RowCount | None = None
    """Rows a segment. By default as in dataset.yaml, or 1."""
    labels: bool = True
    """Whether to read the labels."""
    extracted: Path | None = None
    """The folder where `data extract --out` put the features."""
    drop_columns: tuple[PositiveInt, ...] = ()
    """The feature columns to leave out, counted from 1."""

    def load(self, root: Path) -> Dataset:
        findings = self.scan(root)
        if findings is None:
            return Dataset(())
        dataset = _with_counting_note(build_dataset(findings))
        return name_unused_files(dataset, findings, with_labels=self.labels)

    def scan(self, root: Path) -> Findings | None:
        """The videos at or near `root` with their files. None if the layout is not there."""
        root = root.resolve()
        extracted = self.extracted.expanduser() if self.extracted else None
        is_task_subfolder = root.name in (*_TASK_SUBFOLDERS, "subtitles")
        if is_task_subfolder and extracted is None and _has_features_or_labels(root.parent):
            root = root.parent

        if _is_flat(root, extracted):
            return self._scan_one_task(root, extracted)
        folder = locate(root, _has_layout, try_parent=False)
        if folder is None:
            return self._scan_one_task(root, extracted) if _loose_features(root) else None
        if task_folders(folder, _TASK_SUBFOLDERS):
            return self._scan_tasks(folder, extracted)
        return self._scan_one_task(folder, extracted)

    def _scan_tasks(self, root: Path, extracted: Path | None) -> Findings:
        settings = self._settings(extracted or root, root)
        findings = Findings(self, root, "a folder for each task", settings)
        for task, folder in task_folders(root, _TASK_SUBFOLDERS).items():
            with findings.catch_problem():
                files = TaskFiles.find(folder, extracted / folder.name if extracted else None)
                self._add_task(findings, task, folder, files)
        return findings

    def _scan_one_task(self, folder: Path, extracted: Path | None) -> Findings:
        settings_folders = [extracted or folder, folder]
        # One task of a larger dataset follows that dataset's settings.
        if _has_features_or_labels(folder) and not (folder / SETTINGS_FILE).exists():
            settings_folders.append(folder.parent)
        findings = Findings(self, folder, "one task", self._settings(*settings_folders))
        with findings.catch_problem():
            files = _with_loose_files(TaskFiles.find(folder, extracted), folder)
            self._add_task(findings, folder.name, folder, files)
        return findings

    def _settings(self, *folders: Path) -> DatasetSettings:
        """The folders' dataset.yaml, overridden by the options."""
        options = self.model_dump(include=set(DatasetSettings.model_fields), exclude_defaults=True)
        return read_settings(*folders).model_copy(update=options)

    def _add_task(self, findings: Findings, task: str, folder: Path, files: TaskFiles) -> None:
        findings.task_folders[task] = folder
        labels = TaskLabels()
        if self.labels:
            named = io.list_files(folder / "labels", None)
            shared_folders = list(dict.fromkeys([folder, findings.root]))
            known = files.regrouped(named)
            names = {*known.features, *known.openers, *known.videos}
            names |= possible_videos(known.features)
            labels = read_task_labels(folder / "labels", shared_folders, names, findings)
        names = {*labels.annotations, *labels.unusable}
        files = files.regrouped(names)
        names.update(files.videos)
        # Features that were extracted elsewhere may remain after their video was deleted.
        if self.extracted is None or not files.videos:
            names.update(files.features, files.openers)
        for name in sorted(names):
            if name.lower() in NOT_VIDEO_NAMES and name not in files.videos:
                continue
            annotation = labels.annotations.get(name)
            entry = VideoEntry(task=task, name=name, fps=findings.settings.fps)
            if annotation is not None:
                found = annotation.labels or annotation.spans
                entry = replace(
                    entry, labels=found, label_file=annotation.path, annotation=annotation
                )
            entry = files.complete(entry, findings)
            if self.drop_columns and entry.features is not None:
                entry = replace(entry, features=without_columns(entry.features, self.drop_columns))
            findings.add(entry, has_problem=name in labels.unusable)


def _with_counting_note(dataset: Dataset) -> Dataset:
    """Look at the shortest video only, as features are otherwise read on use."""
    videos = [video for task in dataset.tasks for video in task.videos if video.read]
    if not videos:
        return dataset
    video = min(videos, key=lambda video: video.rows)
    note = None
    if video.sources[0].stat().st_size <= _MAX_BYTES_LOOKED_AT:
        with suppress(InputError):
            note = counting_note(video.features())
    return replace(dataset, notes=(*dataset.notes, note)) if note else dataset


def _has_features_or_labels(folder: Path) -> bool:
    return (folder / "features").is_dir() or (folder / "labels").is_dir()


def _has_layout(folder: Path) -> bool:
    """Whether a folder holds tasks, or is one."""
    is_task = any((folder / name).is_dir() for name in _TASK_SUBFOLDERS)
    return is_task or bool(task_folders(folder, _TASK_SUBFOLDERS))


def _is_flat(folder: Path, extracted: Path | None) -> bool:
    """Whether the videos or arrays that lie directly in a folder are its one task."""
    if not video_files(folder) and not io.list_files(folder, _ARRAY_SUFFIXES):
        return False
    if not task_folders(folder, _TASK_SUBFOLDERS):
        return True
    # Beside the folders of tasks, loose files count only if they were extracted as one task.
    return extracted is not None and (extracted / "features").is_dir()


def _loose_features(folder: Path) -> dict[str, list[Path]]:
    """The feature files directly in a folder. Beside arrays or videos, a text file is not one."""
    found = _loose_arrays(folder)
    if not found and not video_files(folder):
        found = _of_videos(io.list_files(folder, FEATURE_SUFFIXES))
    return found or _of_videos(io.list_files(folder, (".h5", ".hdf5", ".hdf")))


def _loose_arrays(folder: Path) -> dict[str, list[Path]]:
    return _of_videos(io.list_files(folder, _ARRAY_SUFFIXES))


def _of_videos(files: dict[str, list[Path]]) -> dict[str, list[Path]]:
    others = (*NOT_VIDEO_NAMES, SHARED_NAME)
    return {name: paths for name, paths in files.items() if name.lower() not in others}


def _with_loose_files(files: TaskFiles, folder: Path) -> TaskFiles:
    """Fill in what the task's subfolders lack with the files that lie directly in `folder`."""
    features = files.features
    if not features and not _has_features_or_labels(folder):
        features = _loose_features(folder)
    elif not (folder / "features").is_dir():
        features = features or _loose_arrays(folder)
    return replace(
        files,
        features=features,
        subtitles=subtitle_files(folder) | files.subtitles,
        videos=files.videos or video_files(folder),
    )

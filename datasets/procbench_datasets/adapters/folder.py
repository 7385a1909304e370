"""procbench's own layout, for anyone's data."""

from dataclasses import replace
from pathlib import Path

from procbench import Dataset, io
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import (
    FEATURE_SUFFIXES,
    locate,
    subtitle_files,
    task_folders,
    video_files,
)
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.settings import (
    SETTINGS_FILE,
    DatasetSettings,
    Rate,
    RowCount,
    read_settings,
)
from procbench_datasets.reading.task_files import TaskFiles

_TASK_SUBFOLDERS = ("features", "labels", "videos")
_LABEL_SUFFIXES = (".txt", ".csv", ".tsv", ".npy", "")
_ARRAY_SUFFIXES = (".npy", ".npz")
_NOT_VIDEO_NAMES = ("readme", "license", "notes", "extraction")


class Folder(FileAdapter):
    """Also one task's folder on its own, or a flat folder of feature files."""

    layout = """\
  dataset.yaml                    fps, segment_rows, background; optional
  <task>/features/<video>.npy     rows x width; or .npz, .txt, .csv
  <task>/labels/<video>.txt       one label a row; or .csv of step, start, end in seconds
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

    def load(self, root: Path) -> Dataset:
        findings = self.scan(root)
        return Dataset(()) if findings is None else build_dataset(findings)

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
        options = self.model_dump(include={"fps", "segment_rows"}, exclude_none=True)
        return read_settings(*folders).model_copy(update=options)

    def _add_task(self, findings: Findings, task: str, folder: Path, files: TaskFiles) -> None:
        label_files = io.list_files(folder / "labels", _LABEL_SUFFIXES) if self.labels else {}
        names = {*label_files, *files.videos}
        # Features that were extracted elsewhere may remain after their video was deleted.
        if self.extracted is None or not files.videos:
            names.update(files.features)
        for name in sorted(names):
            if name.lower() in _NOT_VIDEO_NAMES and name not in files.videos:
                continue
            label_file = findings.single_file(label_files.get(name, []))
            entry = VideoEntry(
                task=task,
                name=name,
                labels=findings.read(io.read_annotation, label_file),
                label_file=label_file,
                fps=findings.settings.fps,
            )
            findings.add(files.complete(entry, findings))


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
    found = io.list_files(folder, _ARRAY_SUFFIXES)
    if not found and not video_files(folder):
        found = io.list_files(folder, FEATURE_SUFFIXES)
    return {name: paths for name, paths in found.items() if name.lower() not in _NOT_VIDEO_NAMES}


def _with_loose_files(files: TaskFiles, folder: Path) -> TaskFiles:
    """Fill in what the task's subfolders lack with the files that lie directly in `folder`."""
    features = files.features
    if not features and not _has_features_or_labels(folder):
        features = _loose_features(folder)
    return replace(
        files,
        features=features,
        subtitles=subtitle_files(folder) | files.subtitles,
        videos=files.videos or video_files(folder),
    )

"""Our own layout, for anyone's data."""

from dataclasses import replace
from pathlib import Path

from procbench import Dataset, io
from procbench_datasets.reading.base import (
    FEATURE_SUFFIXES,
    SETTINGS_FILE,
    FileAdapter,
    Rate,
    Rows,
    Settings,
    files,
    locate,
    read_settings,
    task_folders,
)
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.task_files import TaskFiles, subtitle_files, video_files

_PARTS = ("features", "labels", "videos")
_LABEL_SUFFIXES = (".txt", ".csv", ".tsv", ".npy", "")
_ARRAYS = (".npy", ".npz")
_NO_VIDEOS = ("readme", "license", "notes", "extraction")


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
    segment_rows: Rows | None = None
    """Rows a segment. By default as in dataset.yaml, or 1."""
    labels: bool = True
    """Whether to read the labels."""
    extracted: Path | None = None
    """The folder where `data extract --out` put the features."""

    def load(self, root: Path) -> Dataset:
        root = root.resolve()
        if root.name in (*_PARTS, "subtitles") and not self.extracted and _is_task(root.parent):
            root = root.parent
        extracted = self.extracted.expanduser() if self.extracted else None
        # Loose arrays or videos make a task of their folder, unless they lie beside real tasks.
        flat = bool(video_files(root) or files(root, _ARRAYS)) and (
            not task_folders(root, _PARTS) or bool(extracted and (extracted / "features").is_dir())
        )
        home = root if flat else locate(root, _tasks, above=False)
        if home is None and not _loose_features(root):
            return Dataset(())
        home = home or root
        alone = flat or not task_folders(home, _PARTS)
        layout = "one task" if alone else "a folder for each task"
        builder = Builder(self, home, layout, self._settings(home, extracted, alone=alone))
        for task, folder in ({home.name: home} if alone else _tasks(home)).items():
            with builder.attempt():
                if alone:
                    found = _with_loose_files(TaskFiles.find(folder, extracted), folder)
                else:
                    found = TaskFiles.find(folder, extracted / folder.name if extracted else None)
                self._add_task(builder, task, found, folder / "labels")
        return builder.finish()

    def _settings(self, home: Path, extracted: Path | None, *, alone: bool) -> Settings:
        """One task of a larger dataset follows that dataset's file."""
        inherits = alone and _is_task(home) and not (home / SETTINGS_FILE).exists()
        settings = read_settings(extracted or home, home, home.parent if inherits else home)
        chosen = {"fps": self.fps, "segment_rows": self.segment_rows}
        return settings.model_copy(update={key: value for key, value in chosen.items() if value})

    def _add_task(self, builder: Builder, task: str, found: TaskFiles, labels: Path) -> None:
        label_files = io.list_files(labels, _LABEL_SUFFIXES) if self.labels else {}
        # Features that were extracted elsewhere may outlive their video.
        featured = {} if self.extracted and found.videos else found.features
        for name in sorted({*featured, *label_files, *found.videos}):
            if name.lower() in _NO_VIDEOS and name not in found.videos:
                continue
            path = builder.only(label_files.get(name, []))
            entry = Entry(
                task=task,
                name=name,
                labels=builder.read(io.read_annotation, path),
                label_file=path,
                fps=builder.settings.fps,
            )
            found.add(builder, entry)


def _is_task(folder: Path) -> bool:
    return any((folder / part).is_dir() for part in ("features", "labels"))


def _tasks(root: Path) -> dict[str, Path]:
    own = {root.name: root} if any((root / part).is_dir() for part in _PARTS) else {}
    return task_folders(root, _PARTS) or own


def _loose_features(folder: Path) -> dict[str, list[Path]]:
    """Beside arrays or videos, a text file is something else."""
    arrays = io.list_files(folder, _ARRAYS)
    found = arrays if arrays or video_files(folder) else io.list_files(folder, FEATURE_SUFFIXES)
    return {name: paths for name, paths in found.items() if name.lower() not in _NO_VIDEOS}


def _with_loose_files(found: TaskFiles, folder: Path) -> TaskFiles:
    return replace(
        found,
        features=found.features or ({} if _is_task(folder) else _loose_features(folder)),
        subtitles=subtitle_files(folder) | found.subtitles,
        videos=found.videos or video_files(folder),
    )

"""Loads the user's videos or feature files as an unlabelled dataset."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from procbench import Dataset, InputError, io
from procbench_datasets.adapters.folder import Folder
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import VIDEO_SUFFIXES, subtitle_files
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.settings import DatasetSettings, read_settings
from procbench_datasets.reading.task_files import TaskFiles
from procbench_discover.document import DOCUMENT_FILE
from procbench_discover.extraction import ExtractorChoice, extract_to_cache
from procbench_discover.unused import find_unused

_ARRAY_SUFFIXES = (".npy", ".npz", ".h5", ".hdf5")
_LAYOUT_FOLDERS = ("features", "videos")
_NOT_PEOPLE = ("labels", "subtitles", "superframes")


@dataclass(frozen=True)
class Recordings:
    source: Path
    dataset: Dataset
    video_files: dict[tuple[str, str], Path]
    """By task and video, where there is one."""
    extractor: ExtractorChoice | None
    """What made the features, if that is known."""
    notes: list[str]
    unused: dict[Path, str]
    """Why each other file in `source` is left out."""
    broken: list[str]
    """A message for each video that couldn't be read, and is not in the dataset."""

    def unused_by(self, task: str) -> dict[Path, str]:
        """`unused`, less the files in the folders of other tasks."""
        others = [self.source / each.name for each in self.dataset.tasks if each.name != task]
        return {
            path: reason
            for path, reason in self.unused.items()
            if not any(map(path.is_relative_to, others))
        }


def load_new(source: Path, choice: ExtractorChoice, device: str) -> Recordings:
    """Use the feature files, unless there are none or `choice` names an extractor or parameter."""
    findings = _scan(source, choice.fps)
    if choice.name or choice.params or _has_only_videos(findings):
        return _extract(source, choice, device)
    extractor = ExtractorChoice.read(findings.root) or ExtractorChoice.read(findings.root.parent)
    if findings.settings.features is None:
        extractor = None  # Extraction names its features, so these are the user's own.
    return _build(source, findings, extractor, broken=[])


def load_alike(
    source: Path, extractor: ExtractorChoice | None, settings: DatasetSettings, device: str
) -> Recordings:
    """Load recordings with features like a procedure's, which `settings` describe."""
    findings = _scan(source, fps=None)
    has_videos = any(entry.video_file for entry in findings.entries)
    is_same_kind = findings.settings.features == settings.features
    if extractor is not None and has_videos and (_has_only_videos(findings) or not is_same_kind):
        recordings = _extract(source, extractor, device)
        extractor.warn_if_edited()
        return recordings
    if _has_only_videos(findings):
        raise InputError(
            f"{source} has only videos, but the procedure was found in feature files whose "
            "extractor isn't known. Make features for them in the same way, and give those."
        )
    if findings.settings.fps not in (None, settings.fps):
        raise InputError(
            f"{source} has {findings.settings.fps:g} rows a second, but the procedure was found "
            f"at {settings.fps:g}. Make the features at that rate."
        )
    findings = _scan(source, settings.fps)
    findings.settings = findings.settings.model_copy(update={"segment_rows": settings.segment_rows})
    return _build(source, findings, extractor, broken=[])


def _extract(source: Path, choice: ExtractorChoice, device: str) -> Recordings:
    videos = None
    folders = _people_folders(source)
    if source.is_file():
        videos = [source]
    elif folders:
        videos = [video for folder in folders for video in _files(folder, VIDEO_SUFFIXES)]
        if not videos:
            raise InputError(f"No videos in {source}.")
    extracted, broken = extract_to_cache(source, videos, choice, device)
    stored = read_settings(extracted)
    findings = _scan(source, stored.fps, extracted)
    findings.settings = findings.settings.model_copy(update={"features": stored.features})
    return _build(source, findings, ExtractorChoice.read(extracted), broken)


def _build(
    source: Path, findings: Findings, extractor: ExtractorChoice | None, broken: list[str]
) -> Recordings:
    dataset = build_dataset(findings)
    if dataset.problems:
        raise InputError("\n".join(dataset.problems))
    notes = findings.video_notes.sentences()
    if "no features" in dataset.details:
        notes.append(f"Left out for lack of features: {dataset.details['no features']}.")
    unused = find_unused(_folders(source), findings)
    video_files = {
        (entry.task, entry.name): entry.video_file for entry in findings.entries if entry.video_file
    }
    return Recordings(source, dataset, video_files, extractor, notes, unused, broken)


def _scan(source: Path, fps: float | None, extracted: Path | None = None) -> Findings:
    """Each recording's files. Its features are those in `extracted`, if that is given."""
    adapter = Folder.parse({"labels": False, "fps": fps, "extracted": extracted})
    try:
        folders = _people_folders(source)
        if source.is_file():
            findings: Findings | None = _scan_file(source, adapter)
        elif folders:
            findings = _scan_people(source, folders, adapter)
        else:
            findings = adapter.scan(source)
    except OSError as error:
        raise InputError(f"Can't read {source}: {error}") from error
    if findings is None or not (findings.entries or findings.problems):
        raise InputError(f"Found neither videos nor feature files in {source}.")
    return findings


def _scan_file(path: Path, adapter: Folder) -> Findings:
    folder = path.parent
    name = unicodedata.normalize("NFC", path.stem)
    if path.suffix.lower() in VIDEO_SUFFIXES:
        files = replace(TaskFiles.find(folder, adapter.extracted), videos={name: path})
        if adapter.extracted is None:
            files = replace(files, features={})
    else:
        task_folder = folder.parent if folder.name == "features" else folder
        files = replace(TaskFiles.find(task_folder), features={name: [path]})
        folder = task_folder
    files = replace(files, subtitles=subtitle_files(folder) | files.subtitles)

    in_layout = (folder / "features").is_dir()
    settings = read_settings(folder, folder.parent) if in_layout else read_settings(folder)
    settings = settings.model_copy(update={"fps": adapter.fps or settings.fps})
    findings = Findings(adapter, folder, "one file", settings)
    findings.add(files.complete(VideoEntry(task=name, name=name, fps=settings.fps), findings))
    return findings


def _scan_people(root: Path, folders: Sequence[Path], adapter: Folder) -> Findings:
    """One job, whose recordings are named after their subfolder, as in alice/take1."""
    settings = read_settings(root)
    settings = settings.model_copy(update={"fps": adapter.fps or settings.fps})
    merged = Findings(adapter, root, "a folder for each person", settings)
    for folder in folders:
        relative = folder.relative_to(root)
        extracted = adapter.extracted / relative if adapter.extracted else None
        found = Folder(labels=False, fps=settings.fps, extracted=extracted).scan(folder)
        if found is None:
            continue
        merged.problems += found.problems
        merged.unused |= found.unused
        person = relative.parts[0] if relative.parts else None
        for entry in found.entries:
            name = "/".join([*relative.parts, entry.name])
            merged.files[root.name, name] = found.files[entry.task, entry.name]
            merged.add(replace(entry, task=root.name, name=name, group=person))
    return merged


def _people_folders(source: Path) -> list[Path]:
    """The folders with recordings, if some are subfolders and this is not the `folder` layout."""
    folders = list(_folders(source))
    if any(folder.name in _LAYOUT_FOLDERS for folder in folders[1:]):
        return []
    with_recordings = [
        folder
        for folder in folders
        if folder.name not in _NOT_PEOPLE and _files(folder, VIDEO_SUFFIXES + _ARRAY_SUFFIXES)
    ]
    return [] if with_recordings == [source] else with_recordings


def _folders(root: Path) -> Iterator[Path]:
    """`root` and the folders below it, but for hidden ones and those that we wrote."""
    for folder, subfolders, _ in os.walk(root):
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not name.startswith((".", "__MACOSX"))
            and not Path(folder, name, DOCUMENT_FILE).exists()
        ]
        yield Path(folder)


def _files(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return sorted(path for paths in io.list_files(folder, suffixes).values() for path in paths)


def _has_only_videos(findings: Findings) -> bool:
    return bool(findings.entries) and all(entry.features is None for entry in findings.entries)

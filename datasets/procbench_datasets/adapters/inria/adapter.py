"""Chooses among Inria's four layouts, and reads the three small ones."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from procbench import Dataset, InputError, io
from procbench_datasets.adapters.inria import release
from procbench_datasets.reading import ground_truth
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.entry import ASSUMED_FPS, VideoEntry, rows_in
from procbench_datasets.reading.files import LayoutTest, files_by_name, locate, task_folders
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.frames import frame_span, read_xml_attributes
from procbench_datasets.reading.matrices import FeatureMatrix
from procbench_datasets.reading.notes import counted
from procbench_datasets.reading.settings import read_settings
from procbench_datasets.reading.task_files import TaskFiles
from procbench_datasets.video.optional import probe_if_installed

_VIDEO_NAME = re.compile(r"(?P<task>.+)_\d+")
_PUBLISHED_VIDEOS = 150


class Inria(FileAdapter):
    """Five tasks of 30 videos. In both published feature sets a row covers 10 frames."""

    layout = """\
  Authors' features:  VISION/<task>/features/full_dataset.mat, VISION/<task>/videos_info/
                      NLP/<task>/simple_trlst/<video>.trlst, NLP/<task>/count_files/
  CTE, ASOT (YTI):    groundTruth/<video>, features/<task>/<video>.txt
  Raw release:        <task>/videos/<video>.mpg, <task>/annot/<video>.xgtf,
                      <task>/subtitles/manual/<video>.srt
  Step CSVs:          csvs/<video>.csv
  A video is named like changing_tire_0001."""
    obtain = """\
  procbench data fetch inria   gets the authors' features and narration"""

    def load(self, root: Path) -> Dataset:
        folder = locate(root, lambda candidate: bool(_layouts_in(candidate)))
        if folder is None:
            return Dataset(())
        layout = _layouts_in(folder)[0]
        findings = Findings(self, folder, layout.name, read_settings(folder))
        layout.add_videos(findings)
        findings.note_coverage(_PUBLISHED_VIDEOS)
        return build_dataset(findings)


class _Layout(NamedTuple):
    name: str
    is_in: LayoutTest
    add_videos: Callable[[Findings], None]


def _layouts_in(folder: Path) -> list[_Layout]:
    """The layouts that a folder has, the preferred one first."""
    layouts = [
        _Layout("authors' features", release.has_layout, release.add_videos),
        _Layout("YTI", ground_truth.has_layout, _add_yti),
        _Layout("raw release", _has_raw_release, _add_raw_release),
        _Layout("step CSVs", _has_step_csvs, _add_step_csvs),
    ]
    return [layout for layout in layouts if layout.is_in(folder)]


def _entry(findings: Findings, name: str, default_fps: float | None) -> VideoEntry | None:
    match = _VIDEO_NAME.fullmatch(name)
    if match is not None:
        return VideoEntry(task=match["task"], name=name, fps=findings.settings.fps or default_fps)
    # YTI comes with files named *_idt, which are no videos and need no note.
    if not name.endswith("_idt"):
        findings.note_ignored_file(name)
    return None


def _note_unknown_rate(findings: Findings) -> None:
    if findings.settings.fps is None:
        findings.notes.append(f"This layout has no rate; {ASSUMED_FPS:g} rows a second is assumed.")


def _add_yti(findings: Findings) -> None:
    _note_unknown_rate(findings)
    ground_truth.add_videos(findings, partial(_entry, findings, default_fps=ASSUMED_FPS))


def _has_step_csvs(folder: Path) -> bool:
    return (folder / "csvs").is_dir()


def _add_step_csvs(findings: Findings) -> None:
    features = ground_truth.feature_files(findings.root / "features")
    default_fps = None
    if features:
        _note_unknown_rate(findings)
        default_fps = ASSUMED_FPS
    for name, path in files_by_name(findings.root / "csvs", (".csv",)).items():
        entry = _entry(findings, name, default_fps)
        if entry is None:
            continue
        entry = replace(
            entry,
            labels=findings.read(io.read_spans, path),
            label_file=path,
            features=findings.read(FeatureMatrix.open, features.get(name)),
        )
        findings.add(entry)


def _has_raw_release(folder: Path) -> bool:
    return bool(task_folders(folder, ("annot",)))


def _add_raw_release(findings: Findings) -> None:
    fps = findings.settings.fps
    missing_videos = 0
    for task, folder in task_folders(findings.root, ("annot",)).items():
        files = TaskFiles.find(folder)
        if files.features:
            findings.require_rate()
        for name, path in files_by_name(folder / "annot", (".xgtf",)).items():
            if name not in files.videos:
                missing_videos += 1
                continue
            entry = VideoEntry(
                task=task,
                name=name,
                labels=findings.read(partial(_read_viper, video_file=files.videos[name]), path),
                label_file=path,
                fps=fps,
                segment_rows=rows_in(seconds=1, fps=fps or 1),
            )
            findings.add(files.complete(entry, findings))
    if not missing_videos:
        return
    left_out = counted(missing_videos)
    message = f"Left out {left_out} whose file is missing, and with it the frame rate."
    if findings.entries:
        findings.notes.append(message)
    else:
        findings.problems.append(message)


def _read_viper(path: Path, video_file: Path) -> list[io.Span]:
    """The ViPER format counts frames, so the video's frame rate is needed for seconds."""
    video = probe_if_installed(video_file)
    if video is None:
        raise InputError(f'{path}: reading it needs the video extra: pip install ".[video]"')
    spans = []
    for step in read_xml_attributes(path, "object"):
        for frame_range in step.get("framespan", "").replace(",", " ").split():
            first, _, last = frame_range.partition(":")
            span = frame_span(step.get("name", ""), first, last, video.fps, path)
            if span is not None:
                spans.append(span)
    return spans

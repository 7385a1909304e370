"""The Inria instructional videos (Alayrac et al., CVPR 2016), also known as YTI."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from procbench import Dataset, InputError, io
from procbench_datasets.adapters.inria import release as inria_release
from procbench_datasets.reading import ground_truth
from procbench_datasets.reading.base import (
    FileAdapter,
    files,
    locate,
    probe,
    read_settings,
    task_folders,
)
from procbench_datasets.reading.builder import ASSUMED_FPS, Builder, Entry, counted
from procbench_datasets.reading.frames import frame_span, read_elements
from procbench_datasets.reading.matrices import Matrix
from procbench_datasets.reading.task_files import TaskFiles

_NAME = re.compile(r"(.+)_\d+")
_VIDEOS = 150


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
        layouts = {
            "authors' features": (inria_release.holds, inria_release.add_videos),
            "YTI": (ground_truth.holds, _add_yti),
            "raw release": (_raw_tasks, _add_raw),
            "step CSVs": (lambda folder: (folder / "csvs").is_dir(), _add_csvs),
        }
        home = locate(root, lambda at: any(holds(at) for holds, _ in layouts.values()))
        if home is None:
            return Dataset(())
        layout, add = next((name, add) for name, (holds, add) in layouts.items() if holds(home))
        builder = Builder(self, home, layout, read_settings(home))
        add(builder)
        builder.expect(_VIDEOS)
        return builder.finish()


def _entry(builder: Builder, name: str, fps: float | None) -> Entry | None:
    if match := _NAME.fullmatch(name):
        return Entry(task=match[1], name=name, fps=builder.settings.fps or fps)
    if not name.endswith("_idt"):
        builder.ignore(name)
    return None


def _note_unknown_rate(builder: Builder) -> None:
    if builder.settings.fps is None:
        builder.notes.append(f"This layout has no rate; {ASSUMED_FPS:g} rows a second is assumed.")


def _add_yti(builder: Builder) -> None:
    _note_unknown_rate(builder)
    ground_truth.add_videos(builder, lambda name: _entry(builder, name, ASSUMED_FPS))


def _add_csvs(builder: Builder) -> None:
    features = ground_truth.feature_files(builder.root / "features")
    if features:
        _note_unknown_rate(builder)
    for name, path in files(builder.root / "csvs", (".csv",)).items():
        if entry := _entry(builder, name, ASSUMED_FPS if features else None):
            found = replace(
                entry,
                labels=builder.read(io.read_spans, path),
                label_file=path,
                features=builder.read(Matrix.open, features.get(name)),
            )
            builder.add(found)


def _raw_tasks(folder: Path) -> dict[str, Path]:
    return task_folders(folder, ("annot",))


def _add_raw(builder: Builder) -> None:
    fps, absent = builder.settings.fps, 0
    for task, folder in _raw_tasks(builder.root).items():
        found = TaskFiles.find(folder)
        builder.require_rate(found.features)
        for name, path in files(folder / "annot", (".xgtf",)).items():
            if name not in found.videos:
                absent += 1
                continue
            entry = Entry(
                task=task,
                name=name,
                labels=builder.read(partial(_read_viper, video=found.videos[name]), path),
                label_file=path,
                fps=fps,
                segment_rows=max(round(fps or 1), 1),
            )
            found.add(builder, entry)
    if absent:
        message = f"Left out {counted(absent)} whose file is missing, and with it the frame rate."
        (builder.notes if builder.entries else builder.problems).append(message)


def _read_viper(path: Path, video: Path) -> list[io.Span]:
    """ViPER counts frames, so only the video can turn them into seconds."""
    if (facts := probe(video)) is None:
        raise InputError(f'{path}: reading it needs the video extra: pip install ".[video]"')
    spans = []
    for element in read_elements(path, "object"):
        for frames in element.get("framespan", "").replace(",", " ").split():
            first, _, last = frames.partition(":")
            spans.append(frame_span(element.get("name", ""), first, last, facts.fps, path))
    return list(filter(None, spans))

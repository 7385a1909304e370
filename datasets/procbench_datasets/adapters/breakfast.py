"""Breakfast (Kuehne et al., CVPR 2014): a task is an activity, and the group is the person."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from procbench import Dataset, InputError, io
from procbench_datasets.reading import ground_truth
from procbench_datasets.reading.base import FileAdapter, files, locate, read_settings
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.frames import frame_span, read_elements
from procbench_datasets.reading.matrices import Matrix

Split = Annotated[int, Field(ge=1, le=4)]

_FPS = 15
_VIDEOS = 1712
_SPLITS = {1: range(3, 16), 2: range(16, 29), 3: range(29, 42), 4: range(42, 55)}
_NAME = re.compile(r"(P(\d+))_[^_]+_P\d+_([A-Za-z]+)")
_SPAN = re.compile(r"(\d+)\s*-\s*(\d+)[\s,;]+(\S+)")
_OFFICIAL_WIDTH = 65


class Breakfast(FileAdapter):
    """Most recordings were filmed by several cameras, each of which is a video."""

    layout = """\
  CTE, ASOT:           groundTruth/<video>       features/<activity>/<video>.txt or .npy
  MS-TCN, NN-Viterbi:  groundTruth/<video>.txt   features/<video>.npy
  Official:            segmentation_coarse/<activity>/<video>.txt or .xml
                       breakfast_data/s1/<activity>/<video>.txt
  A video is named like P03_cam01_P03_coffee. Features are optional."""
    obtain = """\
  procbench data fetch breakfast   gets MS-TCN's features and labels"""

    splits: Annotated[tuple[Split, ...], Field(min_length=1)] = (1, 2, 3, 4)
    """Keep only the people that these splits test."""

    def load(self, root: Path) -> Dataset:
        home = locate(root, lambda at: ground_truth.holds(at) or _is_official(at))
        if home is None:
            return Dataset(())
        official = not ground_truth.holds(home)
        layout = "official" if official else "groundTruth and features (CTE, ASOT, MS-TCN)"
        builder = Builder(self, home, layout, read_settings(home))
        if official:
            self._add_official(builder)
        else:
            ground_truth.add_videos(builder, lambda name: self._entry(name, builder), mapped=True)
        if set(self.splits) == set(_SPLITS):
            builder.expect(_VIDEOS)
        return builder.finish("fisher" if official else "features")

    def _entry(self, name: str, builder: Builder) -> Entry | None:
        if (match := _NAME.fullmatch(name)) is None:
            builder.ignore(name)
            return None
        chosen = set(self.splits)
        if chosen != set(_SPLITS) and not any(int(match[2]) in _SPLITS[n] for n in chosen):
            return None
        fps = builder.settings.fps or _FPS
        return Entry(task=match[3], name=name, fps=fps, segment_rows=10, group=match[1], whole=True)

    def _add_official(self, builder: Builder) -> None:
        labels: dict[str, Path] = {}
        for folder in io.list_folders(builder.root / "segmentation_coarse").values():
            labels |= files(folder, (".txt", ".xml"))
        features: dict[str, Path] = {}
        for split in io.list_folders(builder.root / "breakfast_data").values():
            features = ground_truth.feature_files(split) | features
        for name in sorted({*labels, *features}):
            if entry := self._entry(name, builder):
                found = replace(
                    entry,
                    labels=builder.read(_read_spans, labels.get(name)),
                    label_file=labels.get(name),
                    features=builder.read(_open_official, features.get(name)),
                )
                builder.add(found)


def _is_official(folder: Path) -> bool:
    return (folder / "segmentation_coarse").is_dir()


def _open_official(path: Path) -> Matrix:
    """The official features have a first row and a first column that are no data."""
    whole = Matrix.open(path)
    rows, width = whole.shape
    if width != _OFFICIAL_WIDTH:
        return whole
    return Matrix(path, (rows - 1, width - 1), lambda: whole.read()[1:, 1:], oriented=True)


def _read_spans(path: Path) -> list[io.Span]:
    spans = []
    if path.suffix.lower() == ".xml":
        for label in read_elements(path, "MotionLabel"):
            name, first, last = (label.get(key, "") for key in ("name", "startPoint", "endPoint"))
            spans.append(frame_span(name, first, last, _FPS, path))
    else:
        for number, line in enumerate(map(str.strip, io.read_text(path).split("\n")), 1):
            if match := _SPAN.fullmatch(line):
                spans.append(
                    frame_span(match[3], match[1], match[2], _FPS, f"{path}, line {number}")
                )
            elif line and (spans or line[0].isdigit()):
                raise InputError(f"{path}, line {number}: expected a span such as `1-30 SIL`.")
    if not spans:
        raise InputError(f"{path}: the file holds no spans.")
    return list(filter(None, spans))

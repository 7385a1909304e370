"""Breakfast (Kuehne et al., CVPR 2014): a task is an activity, and the group is the person."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from procbench import Dataset, Floats, InputError, io
from procbench_datasets.reading import ground_truth
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import files_by_name, locate
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.frames import frame_span, read_xml_attributes
from procbench_datasets.reading.matrices import FeatureMatrix
from procbench_datasets.reading.settings import read_settings

Split = Annotated[int, Field(ge=1, le=4)]

_FPS = 15
_PUBLISHED_VIDEOS = 1712
_TESTED_PEOPLE = {1: range(3, 16), 2: range(16, 29), 3: range(29, 42), 4: range(42, 55)}
_VIDEO_NAME = re.compile(r"P(?P<person>\d+)_[^_]+_P\d+_(?P<activity>[A-Za-z]+)")
_SPAN_LINE = re.compile(r"(?P<first>\d+)\s*-\s*(?P<last>\d+)[\s,;]+(?P<step>\S+)")
_OFFICIAL_COLUMNS = 65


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
        folder = locate(root, _has_any_layout)
        if folder is None:
            return Dataset(())
        settings = read_settings(folder)
        if ground_truth.has_layout(folder):
            layout = "groundTruth and features (CTE, ASOT, MS-TCN)"
            findings = Findings(self, folder, layout, settings)
            ground_truth.add_videos(findings, partial(self._entry, findings), use_mapping=True)
            feature_kind = "features"
        else:
            findings = Findings(self, folder, "official", settings)
            self._add_official(findings)
            feature_kind = "fisher"
        if self._keeps_everyone():
            findings.note_coverage(_PUBLISHED_VIDEOS)
        return build_dataset(findings, feature_kind)

    def _keeps_everyone(self) -> bool:
        return set(self.splits) == set(_TESTED_PEOPLE)

    def _keeps(self, person: int) -> bool:
        is_tested = any(person in _TESTED_PEOPLE[split] for split in self.splits)
        return is_tested or self._keeps_everyone()

    def _entry(self, findings: Findings, name: str) -> VideoEntry | None:
        match = _VIDEO_NAME.fullmatch(name)
        if match is None:
            findings.note_ignored_file(name)
            return None
        if not self._keeps(int(match["person"])):
            return None
        return VideoEntry(
            task=match["activity"],
            name=name,
            fps=findings.settings.fps or _FPS,
            segment_rows=10,
            group=f"P{match['person']}",
            spans_reach_end=True,
        )

    def _add_official(self, findings: Findings) -> None:
        label_files: dict[str, Path] = {}
        for activity in io.list_folders(findings.root / "segmentation_coarse").values():
            label_files |= files_by_name(activity, (".txt", ".xml"))
        features: dict[str, Path] = {}
        for split in io.list_folders(findings.root / "breakfast_data").values():
            # Where several splits have a video, the first split's file is used.
            features = ground_truth.feature_files(split) | features

        for name in sorted({*label_files, *features}):
            entry = self._entry(findings, name)
            if entry is None:
                continue
            entry = replace(
                entry,
                labels=findings.read(_read_spans, label_files.get(name)),
                label_file=label_files.get(name),
                features=findings.read(_open_official_features, features.get(name)),
            )
            findings.add(entry)


def _has_any_layout(folder: Path) -> bool:
    return ground_truth.has_layout(folder) or (folder / "segmentation_coarse").is_dir()


def _open_official_features(path: Path) -> FeatureMatrix:
    """The official features have a first row and a first column that are no data."""
    stored = FeatureMatrix.open(path)
    rows, columns = stored.shape
    if columns != _OFFICIAL_COLUMNS:
        return stored

    def read() -> Floats:
        return stored.read()[1:, 1:]

    return FeatureMatrix(path, (rows - 1, columns - 1), read, rows_first=True)


def _read_spans(path: Path) -> list[io.Span]:
    spans = _read_xml_spans(path) if path.suffix.lower() == ".xml" else _read_text_spans(path)
    if not spans:
        raise InputError(f"{path}: the file holds no spans.")
    return [span for span in spans if span is not None]


def _read_xml_spans(path: Path) -> list[io.Span | None]:
    spans = []
    for label in read_xml_attributes(path, "MotionLabel"):
        first, last = label.get("startPoint", ""), label.get("endPoint", "")
        spans.append(frame_span(label.get("name", ""), first, last, _FPS, path))
    return spans


def _read_text_spans(path: Path) -> list[io.Span | None]:
    spans: list[io.Span | None] = []
    for number, raw_line in enumerate(io.read_text(path).split("\n"), start=1):
        line = raw_line.strip()
        is_title = not spans and not line[:1].isdigit()
        if not line or is_title:
            continue
        where = f"{path}, line {number}"
        match = _SPAN_LINE.fullmatch(line)
        if match is None:
            raise InputError(f"{where}: expected a span such as `1-30 SIL`.")
        spans.append(frame_span(match["step"], match["first"], match["last"], _FPS, where))
    return spans

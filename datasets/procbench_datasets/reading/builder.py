"""From the files that an adapter found to a dataset: lengths, coverage, notes and problems."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from procbench import Caption, Dataset, InputError, Ints, Task, Video, io
from procbench_datasets.reading.base import FileAdapter, Settings, probe
from procbench_datasets.reading.matrices import Matrix
from procbench_datasets.reading.truth import check_background, labelled_task

Content = TypeVar("Content")

ASSUMED_FPS = 3.0
_MAX_WIDTH = 200_000

_NOTES = {
    "trimmed": "Features and labels differed slightly in length in {}; cut to the shorter.",
    "forced": "Features and labels differed much in length in {}; cut to the shorter.",
    "skipped": "Left out {} whose features and labels differ much in length.",
    "gaps": "Spans end far from the end of the features in {}; cut or padded with background.",
    "sampled": "Labels for every frame were sampled at the features' rate in {}.",
    "transposed": "Features were saved as width x rows in {}; transposed.",
    "assumed": f"Without features, labels in seconds use {ASSUMED_FPS:g} rows a second in {{}}.",
    "open-ended": "The last span stands for the unknown end of {}.",
}


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What an adapter found of one video."""

    task: str
    name: str
    labels: io.Labels | Sequence[io.Span] | None = None
    label_file: Path | None = None
    features: Matrix | None = None
    fps: float | None = None
    """Rows a second. Where it is unknown, spans are laid on `ASSUMED_FPS`."""
    duration: float | None = None
    whole: bool = False
    """Whether the spans are meant to reach the end of the video."""
    segment_rows: int = 1
    superframes: Ints | None = None
    narration: tuple[Caption, ...] = ()
    group: str | None = None
    video_file: Path | None = None


@dataclass
class Builder:
    """Collects entries and every problem with their files."""

    options: FileAdapter
    root: Path
    layout: str
    settings: Settings
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    step_order: dict[str, Sequence[str]] = field(default_factory=dict)
    _spoilt: bool = False
    _touched: Mapping[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Note a problem with the files of one video or task, and go on to the next."""
        try:
            yield
        except InputError as error:
            self.problems.append(str(error))

    def read(self, reader: Callable[[Path], Content], path: Path | None) -> Content | None:
        """Read one file of the next entry. A problem is noted, so that its other files are read."""
        try:
            return reader(path) if path else None
        except InputError as error:
            self.problems.append(str(error))
            self._spoilt = True
            return None

    def only(self, paths: Sequence[Path]) -> Path | None:
        """The one file of a kind that the next entry has, if any."""
        if len(paths) > 1:
            self.problems.append(f"{paths[0]} and {paths[1].name} are for one video. Keep one.")
            self._spoilt = True
        return paths[0] if paths else None

    def ignore(self, name: str) -> None:
        """Note a file whose name is no video's."""
        self._touched["ignored"].append(name)

    def expect(self, videos: int) -> None:
        """Note it if some of the published dataset's videos aren't here."""
        if 0 < len(self.entries) < videos and not self.settings.synthetic and not self.problems:
            self.notes.append(f"Coverage: found {len(self.entries):,} of the {videos:,} videos.")

    def require_rate(self, features: Mapping[str, object]) -> None:
        """Spans in seconds can't be laid on features of an unknown rate."""
        if features and self.settings.fps is None:
            option = ", or pass -o fps=2" if hasattr(self.options, "fps") else ""
            raise InputError(
                f"{self.root}: the features' rate is unknown. Put a line such as `fps: 2` (rows a "
                f"second) in dataset.yaml there{option}."
            )

    def add(self, entry: Entry) -> None:
        """Add an entry, unless one of its files couldn't be read."""
        if not self._spoilt:
            self.entries.append(entry)
        self._spoilt = False

    def finish(self, features: str = "features", *, supervised: bool = False) -> Dataset:
        """`features` names the kind of features, unless dataset.yaml does."""
        entries = self._covered()
        width, turned = self._orientation(entries)
        tasks: dict[str, list[tuple[Video, io.Labels | None]]] = defaultdict(list)
        for entry in entries:
            try:
                if built := self._build(entry, width, turned):
                    tasks[entry.task].append(built)
            except InputError as error:
                self.problems.append(str(error))
        background = self._background([ids for pairs in tasks.values() for _, ids in pairs if ids])
        built_tasks = [self._task(name, pairs, background) for name, pairs in tasks.items()]
        if entries and not tasks and not self.problems:
            self.problems.append(f"{self.root}: no video's features and labels agree in length.")
        touched = {kind: self._touched[kind] for kind in _NOTES if self._touched[kind]}
        notes = [_NOTES[kind].format(counted(len(names))) for kind, names in touched.items()]
        listed = ("trimmed", "forced", "skipped", "gaps", "no features", "no labels", "ignored")
        return Dataset(
            tuple(task for task in built_tasks if task),
            features=(self.settings.features or f"{features}-{width}") if width else "",
            synthetic=self.settings.synthetic,
            supervised_features=supervised and width > 0,
            background=background,
            notes=(*self.notes, *notes),
            problems=tuple(dict.fromkeys(self.problems)),
            details={
                "layout": self.layout,
                "folder": str(self.root),
                **{kind: ", ".join(self._touched[kind]) for kind in listed if self._touched[kind]},
            },
        )

    def _background(self, labels: list[io.Labels]) -> tuple[str, ...]:
        if "background" in self.options.model_fields_set:
            check_background(self.options.background, [] if self.problems else labels)
        elif self.settings.background is not None:
            return self.settings.background
        return self.options.background

    def _covered(self) -> list[Entry]:
        """Where only some videos have labels or features, those that have."""
        entries = self.entries
        labelled = [entry for entry in entries if entry.labels is not None]
        if labelled and len(labelled) < len(entries):
            self._touched["no labels"] += [e.name for e in entries if e.labels is None]
            self.notes.append(f"Left out {counted(len(entries) - len(labelled))} without labels.")
            if any(e.features for e in entries) and not any(e.features for e in labelled):
                self.problems.append(
                    f"{self.root}: no feature file is named like a label file. For instance, "
                    f"{next(e.name for e in entries if e.features)} has only features and "
                    f"{labelled[0].name} only labels."
                )
        entries = labelled or entries
        ready = [entry for entry in entries if entry.features]
        if ready and len(ready) < len(entries):
            self._touched["no features"] += [e.name for e in entries if not e.features]
            self.notes.append(
                f"Coverage: {len(ready):,} of {counted(len(entries))} have features; "
                "the others are left out."
            )
        if entries and not ready and not labelled:
            self.problems.append(
                f"{self.root}: found {counted(len(entries))}, but neither features nor labels. "
                "`procbench data extract` computes features."
            )
        return ready or labelled

    def _orientation(self, entries: list[Entry]) -> tuple[int, bool]:
        """The feature width, and whether most files have it first."""
        found = [(entry.features, entry) for entry in entries if entry.features]
        shapes = [matrix.shape for matrix, _ in found]
        votes: Counter[int] = Counter()
        for matrix, entry in found:
            votes.update(_width_votes(matrix, entry))
        width = max(votes, key=votes.__getitem__, default=0)
        if width > _MAX_WIDTH:
            raise InputError(f"{found[0][0].path}: wider than the limit of {_MAX_WIDTH:,} columns.")
        return width, sum((a == width) - (b == width) for a, b in shapes) > 0

    def _build(
        self, entry: Entry, width: int, turned: bool
    ) -> tuple[Video, io.Labels | None] | None:
        matrix, labels, rows = entry.features, entry.labels, None
        fps = entry.fps or (1.0 if matrix or isinstance(labels, io.Labels) else ASSUMED_FPS)
        transposed = False
        if matrix:
            first, second = matrix.shape
            transposed = first == width and (second != width or turned) and not matrix.oriented
            rows, found = (second, first) if transposed else (first, second)
            if found != width:
                raise InputError(
                    f"{matrix.path}: {first:,} x {second:,} features, but the other videos' are "
                    f"{width:,} wide."
                )
            self._touched["transposed"] += [entry.name] * transposed
        if labels is not None and not isinstance(labels, io.Labels):
            labels = self._lay_out(entry, labels, fps, rows)
        elif labels is not None and rows is not None and rows != len(labels.ids):
            if sampled := _sample_frames(entry, labels, fps, rows):
                self._touched["sampled"].append(entry.name)
            elif not self._may_trim(entry, rows, len(labels.ids)):
                return None
            labels = sampled or labels.cut(rows)
        rows = len(labels.ids) if labels is not None else rows
        if not rows:
            raise InputError(f"{entry.label_file}: no spans, so the video's length is unknown.")
        video = Video(
            entry.name,
            rows,
            fps,
            read=partial(matrix.rows, rows, transposed=transposed) if matrix else None,
            segment_rows=self.settings.segment_rows or entry.segment_rows,
            superframes=entry.superframes,
            narration=entry.narration,
            group=entry.group,
            sources=(matrix.path,) if matrix else (),
            thumbnail=partial(_thumbnail, entry.video_file) if entry.video_file else None,
        )
        return video, labels

    def _lay_out(
        self, entry: Entry, spans: Sequence[io.Span], fps: float, rows: int | None
    ) -> io.Labels:
        if rows is None:
            self._touched["assumed"] += [entry.name] * (entry.fps is None)
            video = probe(entry.video_file) if entry.video_file else None
            duration = video.duration if video else entry.duration
            if duration and math.isfinite(duration):
                rows = max(math.ceil(duration * fps - 1e-6), 1)
            elif not entry.whole:
                self._touched["open-ended"].append(entry.name)
        try:
            labels = io.label_rows(spans, fps, rows)
        except InputError as error:
            raise InputError(f"{entry.label_file}: {error}") from None
        end, rows = round(max((span.end for span in spans), default=0) * fps), len(labels.ids)
        if (end > rows or entry.whole) and not io.lengths_agree(end, rows):
            self._touched["gaps"].append(f"{entry.name} (spans {end:,}, rows {rows:,})")
        return labels

    def _may_trim(self, entry: Entry, rows: int, labels: int) -> bool:
        outcome = {"error": None, "trim": "forced", "skip": "skipped"}[self.options.mismatch]
        kind = "trimmed" if io.lengths_agree(rows, labels) else outcome
        if kind is None:
            raise InputError(
                f"{entry.label_file}: {labels:,} labels, but video {entry.name} has {rows:,} rows "
                "of features. To go on anyway, pass -o mismatch=trim or -o mismatch=skip."
            )
        self._touched[kind].append(f"{entry.name} (labels {labels:,}, rows {rows:,})")
        return kind != "skipped"

    def _task(
        self, name: str, pairs: list[tuple[Video, io.Labels | None]], background: Sequence[str]
    ) -> Task | None:
        videos = tuple(video for video, _ in pairs)
        labels = [labels for _, labels in pairs if labels is not None]
        if not labels:
            return Task(name, videos)
        task = labelled_task(name, videos, labels, background, self.step_order.get(name, ()))
        if task.steps:
            return task
        self.problems.append(f"{self.root}: every label of task {name} is background.")
        return None


def counted(number: int, noun: str = "video") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _width_votes(matrix: Matrix, entry: Entry) -> dict[int, int]:
    """The width is the axis that the videos share and that their labels don't run along."""
    first, second = matrix.shape
    if matrix.oriented:
        return {second: 6}
    # The second axis is counted first, so it wins a tie.
    votes = {second: 2, first: 2}
    if isinstance(entry.labels, io.Labels):
        along = [io.lengths_agree(len(entry.labels.ids), length) for length in matrix.shape]
        if along[0] != along[1]:
            votes[second if along[0] else first] += 4
    elif entry.labels:
        # Spans say less, as they may end early or have the wrong rate.
        end = max(span.end for span in entry.labels) * (entry.fps or 1)
        votes[first] += max(first + 10, second / 2) < end <= second + 1
    return votes


def _sample_frames(entry: Entry, labels: io.Labels, fps: float, rows: int) -> io.Labels | None:
    """Where there is a label for each frame of the video file, those in the middle of each row."""
    if entry.video_file is None or abs(rows - len(labels.ids)) <= 1:
        return None
    if (video := probe(entry.video_file)) is None or abs(video.fps / fps - 1) < 0.01:
        return None
    for length, rate in ((len(labels.ids), video.fps), (rows, fps)):
        if not io.lengths_agree(length, round(video.duration * rate)):
            return None
    frames = ((np.arange(rows) + 0.5) / fps * video.fps + 1e-6).astype(int)
    return io.Labels(labels.names, labels.ids.take(frames, mode="clip"))


def _thumbnail(path: Path, seconds: float) -> bytes:
    from procbench_datasets.video.decode import thumbnail

    return thumbnail(path, seconds)

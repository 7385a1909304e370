"""Keeps many records in little memory: their counts as arrays, and what they share only once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field, SkipValidation

from procbench import Floats, Ints, Record

# Records that lie side by side in a folder mostly agree in these.
# Not the method and the dataset, where a parameter of 1 would equal one of True.
_SHARED_FIELDS = ("settings", "cohort", "steps", "versions", "scorer", "command")


@dataclass(frozen=True, slots=True, eq=False)
class _Counts:
    shape: tuple[int, int, int]
    cells: Ints
    """The flat index of each cell of `Record.overlap_counts` that the record lists."""
    rows: Ints
    video_scores: dict[str, Floats]


class PackedRecord(Record):
    """It has no curves, and its `videos` hold only names and groups. Its methods are unchanged."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    counts: SkipValidation[_Counts] = Field(exclude=True)

    @property
    def clusters_used(self) -> int:
        return int(np.count_nonzero(self.overlap_counts().sum(axis=(0, 2))[:-1]))

    def video_scores(self, metric: str) -> Floats:
        return self.counts.video_scores.get(metric, np.full(len(self.videos), np.nan))

    def overlap_counts(self) -> Ints:
        counts = np.zeros(self.counts.shape, dtype=int)
        counts.flat[self.counts.cells] = self.counts.rows
        return counts


@dataclass
class Packer:
    _previous: dict[str, Any] = field(default_factory=dict)
    _videos: dict[tuple[tuple[str, str | None], ...], Sequence[Any]] = field(default_factory=dict)
    _field_names: set[str] = field(default_factory=lambda: set(PackedRecord.model_fields))

    def pack(self, record: Record) -> PackedRecord:
        values = dict(vars(record))
        for name in _SHARED_FIELDS:
            if values[name] == self._previous.get(name):
                values[name] = self._previous[name]
        self._previous = values
        values.update(videos=self._bare_videos(record), curves={}, counts=_counts(record))
        return PackedRecord.model_construct(self._field_names, **values)

    def _bare_videos(self, record: Record) -> Sequence[Any]:
        key = tuple((video.name, video.group) for video in record.videos)
        if key not in self._videos:
            nothing: dict[str, Any] = {"overlaps": (), "scores": {}}
            self._videos[key] = tuple(video.model_copy(update=nothing) for video in record.videos)
        return self._videos[key]


def _counts(record: Record) -> _Counts:
    shape = len(record.videos), record.clusters + 1, len(record.steps) + 1
    listed = [video.overlaps for video in record.videos]
    numbers = np.fromiter(chain.from_iterable(chain.from_iterable(listed)), dtype=int)
    clusters, steps, rows = numbers.reshape(-1, 3).T
    videos = np.repeat(np.arange(len(listed)), [len(overlaps) for overlaps in listed])
    # Wrapping puts background, which is -1, last.
    cells = (
        np.ravel_multi_index((videos, clusters, steps), shape, mode="wrap") if len(rows) else rows
    )
    metrics = {metric for video in record.videos for metric in video.scores}
    scores = {metric: record.video_scores(metric) for metric in metrics}
    return _Counts(shape, _smallest(cells), _smallest(rows), scores)


def _smallest(numbers: Ints) -> Ints:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))

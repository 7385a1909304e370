"""Feeds the rows of several videos to one model in full batches, and sorts out its answers."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from procbench import Extractor, Floats, InputError
from procbench_datasets.extract.decoding import Broken, Decoders, Finished, Row, decode_videos
from procbench_datasets.video.scaling import Pictures


@dataclass(frozen=True)
class LoadedExtractor:
    """An extractor with its model in memory."""

    extractor: Extractor
    encode: Callable[[Pictures], ArrayLike]
    batch_rows: int


@dataclass(frozen=True)
class Features:
    """The features of a video's next rows."""

    video: Path
    rows: Floats


Event = Features | Finished | Broken


def encode_videos(
    videos: Sequence[Path], loaded: LoadedExtractor, fps: float, decoders: Decoders
) -> Generator[Event, None, None]:
    """For each video, its features in order, and then either `Finished` or `Broken`."""
    batch = _Batch(loaded)
    decoded = decode_videos(
        videos,
        loaded.extractor,
        fps,
        decoders,
        rows_ahead=loaded.batch_rows,
        unwanted=batch.refused,
    )
    with closing(decoded):
        for event in decoded:
            batch.add(event)
            if len(batch.rows) in (0, loaded.batch_rows):
                yield from batch.encode()
    yield from batch.encode()


@dataclass
class _Batch:
    """The rows that wait for the model, and the ends of videos that must come after them."""

    loaded: LoadedExtractor
    rows: list[Row] = field(default_factory=list)
    _ends: list[Finished | Broken] = field(default_factory=list)
    refused: set[Path] = field(default_factory=set)
    """The videos for which the model gave a wrong answer."""
    _width: int | None = None

    def add(self, event: Row | Finished | Broken) -> None:
        if not isinstance(event, Row):
            self._ends.append(event)
        elif event.video not in self.refused:
            self.rows.append(event)

    def encode(self) -> Iterator[Event]:
        rows, ends = self.rows, self._ends
        self.rows, self._ends = [], []
        if rows:
            for event in self._features_by_video(rows):
                if isinstance(event, Broken):
                    self.refused.add(event.video)
                yield event
        yield from (end for end in ends if end.video not in self.refused)

    def _features_by_video(self, rows: Sequence[Row]) -> Iterator[Features | Broken]:
        videos = dict.fromkeys(row.video for row in rows)
        try:
            features = self._features(np.stack([row.pictures for row in rows]))
        except InputError as error:
            yield from (Broken(video, f"{video}: {error}") for video in videos)
            return
        for video in videos:
            own = features[[row.video == video for row in rows]]
            if np.isfinite(own).all():
                yield Features(video, own)
            else:
                yield Broken(video, f"{video}: the extractor gave NaN or infinite features.")

    def _features(self, pictures: Pictures) -> Floats:
        features = np.asarray(self.loaded.encode(pictures), dtype=np.float32)
        if self._width is None and features.ndim == 2:
            self._width = features.shape[1]
        if not self._width or features.shape != (len(pictures), self._width):
            raise InputError(
                f"the extractor gave shape {features.shape} for {len(pictures)} rows, "
                "where it must give one vector of a fixed width for each."
            )
        return features

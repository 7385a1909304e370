"""From a video to its rows of features, as a stream.

Row r covers the seconds from r / fps to (r + 1) / fps. It shows the picture on screen at its
middle, and exists if that middle lies within the video.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from itertools import islice, pairwise
from math import ceil
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from procbench import Extractor, InputError, Ints
from procbench_datasets.video.decode import SLACK, Scaler, Shown, frames_at, play
from procbench_datasets.video.motion import MotionMeter
from procbench_datasets.video.superframes import superframe_rows

Pictures = NDArray[np.uint8]

BATCH_ROWS = {"cpu": 16, "cuda": 64}
_SAMPLE_ROWS = 512
_SEEK_SECONDS = 4
"""A seek decodes from the keyframe before, so playing through a shorter gap is quicker."""


def write_features(
    video: Path,
    file: BinaryIO,
    extractor: Extractor,
    encode: Callable[[Pictures], ArrayLike],
    fps: float,
    device: str,
    advance: Callable[[int], None],
) -> Ints:
    """Write a video's features as .npy, and return the first row of each of its superframes."""
    meter = MotionMeter()
    frames = play(video, partial(_holds_a_picture, extractor.offsets, fps))
    pictures = row_pictures(_watched(frames, meter), extractor, fps)
    rows = width = 0
    with closing(_one_ahead(_batches(pictures, BATCH_ROWS[device]))) as batches:
        for batch in batches:
            features = np.asarray(encode(batch), dtype="<f4")
            if not rows and features.ndim == 2:
                width = features.shape[1]
                _write_header(file, 0, width)
            if not width or features.shape != (len(batch), width):
                raise InputError(
                    f"{video}: the extractor gave shape {features.shape} for {len(batch)} rows, "
                    "where it must give one vector of a fixed width for each."
                )
            if not np.isfinite(features).all():
                raise InputError(f"{video}: the extractor gave NaN or infinite features.")
            file.write(features.tobytes())
            rows += len(batch)
            advance(len(batch))
    file.seek(0)
    _write_header(file, rows, width)
    return superframe_rows(meter.times, meter.amounts, rows, fps)


def row_pictures(frames: Iterable[Shown], extractor: Extractor, fps: float) -> Iterator[Pictures]:
    """For each row in turn, its offsets x height x width x 3 pictures."""
    scale = Scaler(*extractor.picture_size())
    waiting: list[deque[Pictures]] = [deque() for _ in extractor.offsets]
    row = 0

    def due(row: int, offset: float, shown: Shown) -> bool:
        return (row + 0.5) / fps + offset + SLACK < shown.end

    for shown in frames:
        picture = None
        for queue, offset in zip(waiting, extractor.offsets, strict=True):
            while due(row + len(queue), offset, shown):
                picture = scale(shown.frame) if picture is None else picture
                queue.append(picture)
        while all(waiting) and due(row, 0, shown):
            yield np.stack([queue.popleft() for queue in waiting])
            row += 1
    while row == 0 or due(row, 0, shown):
        yield np.stack([queue.popleft() if queue else scale(shown.frame) for queue in waiting])
        row += 1


def sample_batches(
    videos: Sequence[Path], durations: Sequence[float], extractor: Extractor, fps: float
) -> Iterator[Pictures]:
    """Rows spread evenly over all the videos' time, for an extractor to fit."""
    starts = np.cumsum([0, *durations])
    gap = max(starts[-1] / _SAMPLE_ROWS, 1 / fps)
    moments = np.arange(gap / 2, starts[-1], gap)
    scale = Scaler(*extractor.picture_size())

    def rows_of(video: Path, start: float, end: float) -> Iterator[Pictures]:
        if gap < _SEEK_SECONDS or not len(moments):
            yield from row_pictures(play(video), extractor, 1 / gap)
            return
        for moment in moments[(start <= moments) & (moments < end)] - start:
            frames = frames_at(video, [max(0, moment + offset) for offset in extractor.offsets])
            yield np.stack([scale(frame) for frame in frames])

    def rows() -> Iterator[Pictures]:
        found = False
        for video, (start, end) in zip(videos, pairwise(starts), strict=True):
            with suppress(InputError):  # A broken video is reported when its turn comes.
                for row in rows_of(video, start, end):
                    found = True
                    yield row
        if not found:
            raise InputError("None of the videos has a readable picture.")

    return _batches(rows(), BATCH_ROWS["cpu"])


def _holds_a_picture(offsets: Sequence[float], fps: float, start: float, end: float) -> bool:
    """Whether some row's picture is taken between two times, or within rounding of them."""
    return any(
        ceil((start - offset - 2 * SLACK) * fps - 0.5) <= (end - offset) * fps - 0.5
        for offset in offsets
    )


def _watched(frames: Iterable[Shown], meter: MotionMeter) -> Iterator[Shown]:
    for shown in frames:
        meter.watch(shown)
        yield shown


def _batches(rows: Iterator[Pictures], size: int) -> Iterator[Pictures]:
    while batch := list(islice(rows, size)):
        yield np.stack(batch)


def _one_ahead(batches: Iterator[Pictures]) -> Generator[Pictures, None, None]:
    """Decode the next batch on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def _write_header(file: BinaryIO, rows: int, width: int) -> None:
    # NumPy pads the header so that its length doesn't depend on the number of rows.
    header = {"descr": "<f4", "fortran_order": False, "shape": (rows, width)}
    np.lib.format.write_array_header_1_0(file, header)

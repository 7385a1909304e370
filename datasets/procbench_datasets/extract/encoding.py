"""Encodes one video: its rows go through the extractor and straight to a .npy file."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from procbench import Extractor, Floats, InputError, Ints
from procbench_datasets.extract.rows import in_batches, row_pictures, takes_picture_between
from procbench_datasets.video.decode import TimedFrame, decode_frames
from procbench_datasets.video.motion import MotionMeter
from procbench_datasets.video.scaling import Pictures
from procbench_datasets.video.superframes import superframe_rows

_DTYPE = "<f4"


@dataclass(frozen=True)
class LoadedExtractor:
    """An extractor with its model in memory."""

    extractor: Extractor
    encode: Callable[[Pictures], ArrayLike]
    batch_rows: int


def write_features(
    video: Path,
    file: BinaryIO,
    loaded: LoadedExtractor,
    fps: float,
    report_rows: Callable[[int], None],
) -> Ints:
    """Write a video's features as .npy, and return the first row of each of its superframes."""
    meter = MotionMeter()
    frames = decode_frames(video, partial(takes_picture_between, loaded.extractor.offsets, fps))
    pictures = row_pictures(_measure_motion(frames, meter), loaded.extractor, fps)
    rows = 0
    width = 0
    with closing(_prefetch(in_batches(pictures, loaded.batch_rows))) as batches:
        for batch in batches:
            features = np.asarray(loaded.encode(batch), dtype=_DTYPE)
            if rows == 0 and features.ndim == 2:
                width = features.shape[1]
                _write_header(file, 0, width)
            _check_features(features, len(batch), width, video)
            file.write(features.tobytes())
            rows += len(batch)
            report_rows(len(batch))
    # NumPy pads the header, so it can be written again now that the number of rows is known.
    file.seek(0)
    _write_header(file, rows, width)
    return superframe_rows(meter.times, meter.amounts, rows, fps)


def _check_features(features: Floats, rows: int, width: int, video: Path) -> None:
    if width == 0 or features.shape != (rows, width):
        raise InputError(
            f"{video}: the extractor gave shape {features.shape} for {rows} rows, "
            "where it must give one vector of a fixed width for each."
        )
    if not np.isfinite(features).all():
        raise InputError(f"{video}: the extractor gave NaN or infinite features.")


def _measure_motion(frames: Iterable[TimedFrame], meter: MotionMeter) -> Iterator[TimedFrame]:
    for timed in frames:
        meter.add(timed)
        yield timed


def _prefetch(batches: Iterator[Pictures]) -> Generator[Pictures, None, None]:
    """Decode the next batch on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(next, batches, None).result()
        while batch is not None:
            upcoming = pool.submit(next, batches, None)
            yield batch
            batch = upcoming.result()


def _write_header(file: BinaryIO, rows: int, width: int) -> None:
    header = {"descr": _DTYPE, "fortran_order": False, "shape": (rows, width)}
    np.lib.format.write_array_header_1_0(file, header)

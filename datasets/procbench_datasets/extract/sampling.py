"""The sample of rows that an extractor is fitted on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from procbench import Extractor, Floats, InputError
from procbench_datasets.extract.rows import BATCH_ROWS, in_batches, row_pictures
from procbench_datasets.video.decode import decode_frames
from procbench_datasets.video.scaling import Pictures, Scaler, converting_colours
from procbench_datasets.video.seek import frames_at

_SAMPLE_ROWS = 512
_MIN_SEEK_SECONDS = 4
"""A seek decodes from the keyframe before, so decoding through a shorter gap is quicker."""


def sample_batches(
    videos: Sequence[Path], durations: Sequence[float], extractor: Extractor, fps: float
) -> Iterator[Pictures]:
    """Batches of rows spread evenly over all the videos' time. They are decoded on demand."""
    return in_batches(_sample_rows(videos, durations, extractor, fps), BATCH_ROWS["cpu"])


def _sample_rows(
    videos: Sequence[Path], durations: Sequence[float], extractor: Extractor, fps: float
) -> Iterator[Pictures]:
    # Times run on from one video to the next.
    bounds = np.cumsum([0, *durations])
    total = bounds[-1]
    gap = max(total / _SAMPLE_ROWS, 1 / fps)
    times = np.arange(gap / 2, total, gap)
    should_seek = gap >= _MIN_SEEK_SECONDS and len(times) > 0

    found_any = False
    for video, (start, end) in zip(videos, pairwise(bounds), strict=True):
        if should_seek:
            in_video = (start <= times) & (times < end)
            rows = _seek_rows(video, times[in_video] - start, extractor)
        else:
            rows = row_pictures(decode_frames(video), extractor, 1 / gap)
        # A broken video is reported when it is extracted.
        with suppress(InputError), converting_colours(video):
            for row in rows:
                found_any = True
                yield row
    if not found_any:
        raise InputError("None of the videos has a readable picture.")


def _seek_rows(video: Path, times: Floats, extractor: Extractor) -> Iterator[Pictures]:
    scale = Scaler(*extractor.picture_size())
    for time in times:
        frames = frames_at(video, [max(0, time + offset) for offset in extractor.offsets])
        yield np.stack([scale(frame) for frame in frames])

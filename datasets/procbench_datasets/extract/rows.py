"""The pictures that each row of a video shows, as a stream.

Row r covers the seconds from r / fps to (r + 1) / fps. It shows the picture on screen at its
middle, and exists if that middle lies within the video.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from procbench import Extractor
from procbench_datasets.video.container import TIME_TOLERANCE
from procbench_datasets.video.decode import TimedFrame
from procbench_datasets.video.scaling import Pictures, Scaler

BATCH_ROWS = {"cpu": 16, "cuda": 64}


def row_pictures(
    frames: Iterable[TimedFrame], extractor: Extractor, fps: float
) -> Iterator[Pictures]:
    """For each row in turn, its offsets x height x width x 3 pictures."""
    scale = Scaler(*extractor.picture_size())
    # For each offset, the pictures taken so far for `next_row` and the rows after it.
    queues: list[deque[Pictures]] = [deque() for _ in extractor.offsets]
    next_row = 0

    def time_of(row: int, offset: float = 0) -> float:
        return (row + 0.5) / fps + offset + TIME_TOLERANCE

    for timed in frames:
        picture = None
        for queue, offset in zip(queues, extractor.offsets, strict=True):
            while time_of(next_row + len(queue), offset) < timed.end:
                if picture is None:
                    picture = scale(timed.frame)
                queue.append(picture)
        while all(queues) and time_of(next_row) < timed.end:
            yield np.stack([queue.popleft() for queue in queues])
            next_row += 1

    # Offsets past the end get the last frame. Even the shortest video has one row.
    last = timed
    while next_row == 0 or time_of(next_row) < last.end:
        yield np.stack([queue.popleft() if queue else scale(last.frame) for queue in queues])
        next_row += 1


def takes_picture_between(offsets: Sequence[float], fps: float, start: float, end: float) -> bool:
    """Whether some row's picture is taken between two times, or within rounding of them."""
    for offset in offsets:
        first_row = (start - offset - 2 * TIME_TOLERANCE) * fps - 0.5
        last_row = (end - offset) * fps - 0.5
        if math.ceil(first_row) <= last_row:
            return True
    return False


def in_batches(rows: Iterator[Pictures], size: int) -> Iterator[Pictures]:
    while True:
        batch = list(islice(rows, size))
        if not batch:
            return
        yield np.stack(batch)

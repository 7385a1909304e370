"""Decodes several videos at once into one stream of rows.

Threads are enough, as FFmpeg and OpenCV release the interpreter's lock.
"""

import threading
from collections.abc import Container, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, Queue

from procbench import Extractor, InputError, Ints
from procbench_datasets.extract.rows import row_pictures, takes_picture_between
from procbench_datasets.video.decode import TimedFrame, decode_frames
from procbench_datasets.video.motion import MotionMeter
from procbench_datasets.video.scaling import Pictures, converting_colours
from procbench_datasets.video.superframes import superframe_rows


@dataclass(frozen=True)
class Row:
    """The pictures of a video's next row."""

    video: Path
    pictures: Pictures


@dataclass(frozen=True)
class Finished:
    """Follows a video's last row."""

    video: Path
    superframes: Ints
    """The first row of each."""


@dataclass(frozen=True)
class Broken:
    """Ends a video whose rows so far must not be kept."""

    video: Path
    message: str


@dataclass(frozen=True)
class Decoders:
    """How much decodes at once."""

    videos: int = 1
    threads: int = 1
    """For each video."""


def decode_videos(
    videos: Sequence[Path],
    extractor: Extractor,
    fps: float,
    decoders: Decoders,
    *,
    rows_ahead: int,
    unwanted: Container[Path],
) -> Generator[Row | Finished | Broken, None, None]:
    """Each video's rows in order, and then its end. Videos that decode at once are interleaved.

    A video that the caller adds to `unwanted` ends early.
    """
    events: Queue[Row | Finished | Broken | BaseException] = Queue(rows_ahead)
    stopped = threading.Event()

    def decode(video: Path) -> None:
        try:
            for event in _decode_video(video, extractor, fps, decoders.threads):
                if stopped.is_set():
                    return
                if video in unwanted:
                    raise InputError(f"{video}: its rows are no longer wanted.")
                events.put(event)
        except InputError as error:
            events.put(Broken(video, str(error)))
        except BaseException as error:
            events.put(error)

    pool = ThreadPoolExecutor(decoders.videos)
    started: list[Future[None]] = []
    try:
        for video in videos:
            started.append(pool.submit(decode, video))
        ended = 0
        while ended < len(videos):
            event = events.get()
            if isinstance(event, BaseException):
                raise event
            if not isinstance(event, Row):
                ended += 1
            yield event
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
        # A thread that waits for room in the queue can end only once it has some.
        while not all(future.done() for future in started):
            with suppress(Empty):
                events.get(timeout=0.01)


def _decode_video(
    video: Path, extractor: Extractor, fps: float, threads: int
) -> Iterator[Row | Finished]:
    meter = MotionMeter()
    is_needed = partial(takes_picture_between, extractor.offsets, fps)
    frames = _measure_motion(decode_frames(video, is_needed, threads), meter)
    rows = 0
    with converting_colours(video):
        for pictures in row_pictures(frames, extractor, fps):
            rows += 1
            yield Row(video, pictures)
    yield Finished(video, superframe_rows(meter.times, meter.amounts, rows, fps))


def _measure_motion(frames: Iterable[TimedFrame], meter: MotionMeter) -> Iterator[TimedFrame]:
    for timed in frames:
        meter.add(timed)
        yield timed

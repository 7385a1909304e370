"""Decodes a video from start to end, holding only a few frames in memory.

Times count from the first frame, so callers need not handle variable frame rates or a late first
timestamp.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from procbench import InputError
from procbench_datasets.extra import video_extra
from procbench_datasets.video.container import (
    DEFAULT_FRAME_RATE,
    check_duration,
    open_video,
    packet_time,
)

with video_extra():
    import av
    from av.container import InputContainer

IntervalTest = Callable[[float, float], bool]
"""Takes a start and an end, in seconds."""

# Containers that store when each frame is shown. In others, such as AVI, that is a guess.
_FORMATS_WITH_EXACT_TIMES = ("mov", "matroska")
_MAX_THREADS = 8
_UNSKIPPED_PACKETS = 32
"""Frames can be skipped once the first has come out, which more threads delay. Waiting longer than
any delay makes the same frames come with any number of threads."""
_TOLERATED_LOSS = 0.02
"""The share of a video's length that may be missing, and of its frames that may be damaged."""


@dataclass(frozen=True)
class TimedFrame:
    """A decoded frame, and the seconds between which it is on screen."""

    frame: av.VideoFrame
    start: float
    end: float


def decode_frames(
    path: Path, is_needed: IntervalTest | None = None, threads: int = 1
) -> Iterator[TimedFrame]:
    """Every frame in turn. A file that ends well before its stated length is an `InputError`.

    `is_needed` tells whether the caller uses the picture at any time in an interval. A frame that
    is not needed, and that no other is predicted from, may be skipped: the one before it then stays
    on screen.
    """
    with open_video(path) as (container, stream):
        stream.thread_type = "AUTO"
        stream.thread_count = min(_MAX_THREADS, threads)
        usual_duration = 1 / float(stream.guessed_rate or stream.average_rate or DEFAULT_FRAME_RATE)

        previous: av.VideoFrame | None = None  # Its end is known only when the next frame comes.
        start = 0.0  # Of `previous`.
        origin = 0.0  # The time of the stream that counts as 0.

        def can_skip(stream_start: float, stream_end: float) -> bool:
            if is_needed is None or previous is None:
                return False
            return not is_needed(stream_start - origin, stream_end - origin)

        for frame in _decode_packets(path, container, stream, can_skip):
            stream_time = frame.time or 0.0
            if previous is None:
                origin = stream_time
            else:
                # Timestamps start again where two recordings were joined.
                has_restarted = stream_time - origin < start - 1
                if frame.pts is None or has_restarted:
                    origin = stream_time - start - usual_duration
                end = max(start, stream_time - origin)
                check_duration(path, end)
                yield TimedFrame(previous, start, end)
                start = end
            previous = frame

        if previous is None:
            raise InputError(f"{path}: the video has no readable picture.")
        stated_duration = float(previous.duration * (previous.time_base or 0))
        end = start + (stated_duration or usual_duration)
        check_duration(path, end)
        yield TimedFrame(previous, start, end)


def _decode_packets(
    path: Path, container: InputContainer, stream: av.VideoStream, can_skip: IntervalTest
) -> Iterator[av.VideoFrame]:
    """The stream's frames. At their end, raises if too much was missing or damaged."""
    has_exact_times = container.format.name.startswith(_FORMATS_WITH_EXACT_TIMES)
    recent_starts: deque[float] = deque(maxlen=16)
    packets = 0
    damaged = 0
    reached = 0.0
    # All streams are read, because the stated length is the longest one's.
    for packet in container.demux():
        time = packet_time(packet)
        if time is not None:
            reached = max(reached, time + float((packet.duration or 0) * packet.time_base))
        if packet.stream.index != stream.index:
            continue
        packets += 1
        if has_exact_times and packet.pts is not None:
            # A frame is stored after those that it is predicted from. So a frame that is shown
            # later, and that bounds this one's time on screen, has often been read already.
            start = float(packet.pts * packet.time_base)
            later_starts = [other for other in recent_starts if other > start]
            may_skip = packets > _UNSKIPPED_PACKETS and bool(later_starts)
            skip = may_skip and can_skip(start, min(later_starts))
            stream.codec_context.skip_frame = "NONREF" if skip else "DEFAULT"
            recent_starts.append(start)
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            damaged += 1  # The frame before stays on screen, as in a player.

    stated = (container.duration or 0) / av.time_base
    if reached < stated - max(1.0, _TOLERATED_LOSS * stated):
        raise InputError(f"{path}: the file is cut short, at {reached:.1f} s of {stated:.1f} s.")
    if damaged > max(2, _TOLERATED_LOSS * packets):
        raise InputError(f"{path}: {damaged} of its {packets} frames are damaged.")

"""Opens a video file, and reads what it says of itself without decoding it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from procbench import InputError
from procbench_datasets.extra import video_extra

with video_extra():
    import av
    from av.container import InputContainer

MAX_SECONDS = 48 * 3600
DEFAULT_FRAME_RATE = 25
"""For a stream that states none."""
TIME_TOLERANCE = 1e-6
"""Added to a time, so that the border between two frames is the later one's despite rounding."""


@dataclass(frozen=True)
class VideoInfo:
    duration: float
    """In seconds."""
    fps: float
    """The mean number of frames a second."""


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """A file and its main video stream. Any failure of FFmpeg becomes an `InputError`."""
    try:
        # Absolute, or FFmpeg would read a name such as "take:1.mp4" as a protocol.
        with av.open(str(path.absolute()), metadata_errors="replace") as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise InputError(f"{path}: the file holds no video.")
            yield container, stream
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a readable video ({error.strerror}).") from error


def probe(path: Path) -> VideoInfo:
    """A video's length and frame rate."""
    with open_video(path) as (container, stream):
        fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FRAME_RATE)
        if stream.frames and stream.duration and stream.time_base:
            duration = float(stream.duration * stream.time_base)
        else:
            # Without an index of frames, the stated length is a guess, or the sound's, or absent.
            times = [packet_time(packet) for packet in container.demux(stream)]
            known = [time for time in times if time is not None]
            duration = max(known, default=0) - min(known, default=0) + 1 / fps
    check_duration(path, duration)
    return VideoInfo(duration, fps)


def frame_times(path: Path) -> NDArray[np.float64]:
    """The start of each frame and the end of the last, in seconds from the first frame."""
    with open_video(path) as (container, stream):
        fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FRAME_RATE)
        packets = container.demux(stream)
        stated = [
            packet_time(packet) for packet in packets if packet.size and not packet.is_discard
        ]
    if not stated:
        raise InputError(f"{path}: the video has no readable picture.")
    starts = np.unique([time for time in stated if time is not None])
    if len(starts) < max(len(stated), 2):
        # Some frames have no time of their own.
        return np.arange(len(stated) + 1, dtype=np.float64) / fps
    times: NDArray[np.float64] = np.append(starts, 2 * starts[-1] - starts[-2]) - starts[0]
    return times


def packet_time(packet: "av.Packet[Any]") -> float | None:
    """When a packet is shown, or else when it is decoded, in seconds. None if it says neither."""
    ticks = packet.dts if packet.pts is None else packet.pts
    if ticks is None:
        return None
    return float(ticks * packet.time_base)


def check_duration(path: Path, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise InputError(f"{path}: longer than the limit of {MAX_SECONDS // 3600} hours.")

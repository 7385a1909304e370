"""Reads the pictures at a few times by seeking, without decoding the whole video."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from procbench import InputError
from procbench_datasets.extra import video_extra
from procbench_datasets.video.container import MAX_SECONDS, TIME_TOLERANCE, open_video
from procbench_datasets.video.scaling import Scaler, converting_colours, is_sideways

with video_extra():
    import av
    from PIL import Image

_THUMBNAIL_SIDE = 320
_SEEK_MARGINS = (0, 2, 30, MAX_SECONDS)
"""MPEG streams have no index, so a seek can land late. Each retry aims this many seconds early."""


def frames_at(path: Path, times: Sequence[float]) -> list[av.VideoFrame]:
    """The frames on screen at a few nearby times. A time past the end gets the last frame."""
    with open_video(path) as (container, stream):
        origin = float((stream.start_time or 0) * (stream.time_base or 0))
        stream_times = [origin + time + TIME_TOLERANCE for time in times]
        for margin in _SEEK_MARGINS:
            target = max(min(stream_times) - margin, 0)
            container.seek(int(target * av.time_base))
            frames = _pick_frames(container.decode(stream), stream_times, from_start=target == 0)
            if frames:
                return frames
    raise InputError(f"{path}: the video has no readable picture.")


def _pick_frames(
    decoded: Iterator[av.VideoFrame], times: Sequence[float], *, from_start: bool
) -> list[av.VideoFrame]:
    """For each time, the last frame that has begun by then. Empty if the seek landed too late."""
    picked: list[av.VideoFrame] = []
    for frame in decoded:
        frame_time = frame.time or 0.0
        if not picked:
            if frame_time > min(times) and not from_start:
                return []
            picked = [frame] * len(times)
        for index, time in enumerate(times):
            if frame_time <= time:
                picked[index] = frame
        if frame_time > max(times):
            break
    return picked


def thumbnail(path: Path, seconds: float, longest_side: int = _THUMBNAIL_SIDE) -> bytes:
    """A small JPEG of the picture at a time."""
    (frame,) = frames_at(path, [seconds])
    scale = Scaler(*shown_size(path, frame, longest_side))
    with converting_colours(path):
        picture = scale(frame)
    jpeg = io.BytesIO()
    Image.fromarray(picture).save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()


def shown_size(path: Path, frame: av.VideoFrame, longest_side: int) -> tuple[int, int]:
    """The height and width at which a player shows a frame of a file, shrunk to fit a square."""
    with open_video(path) as (_, stream):
        pixel_aspect = float(stream.sample_aspect_ratio or 1)
    height, width = float(frame.height), frame.width * pixel_aspect
    if is_sideways(frame):
        height, width = width, height
    shrink = min(1, longest_side / max(height, width))
    return math.ceil(height * shrink), math.ceil(width * shrink)

"""From decoded frames to upright arrays, whatever rotation the file asks for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from procbench import InputError
from procbench_datasets.extra import video_extra

with video_extra():
    import av
    from av.video.reformatter import VideoReformatter

Pictures = NDArray[np.uint8]
"""One picture, or several along the leading axes."""


class Scaler:
    """Turns frames into upright arrays of one size."""

    def __init__(self, height: int, width: int, pixel_format: str = "rgb24") -> None:
        self._height = height
        self._width = width
        self._pixel_format = pixel_format
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Pictures:
        height, width = self._height, self._width
        if is_sideways(frame):
            height, width = width, height
        scaled = self._reformatter.reformat(
            frame, width, height, self._pixel_format, interpolation="AREA", threads=1
        )
        upright = np.rot90(scaled.to_ndarray(), _quarter_turns(frame))
        return np.ascontiguousarray(upright, dtype=np.uint8)


@contextmanager
def converting_colours(path: Path) -> Iterator[None]:
    """Names the file when a `Scaler` fails on one of its frames, as on a YCgCo matrix."""
    try:
        yield
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: FFmpeg can't convert its colours to RGB ({error.strerror}). "
            "Export the video again with BT.709 colours."
        ) from error


def is_sideways(frame: av.VideoFrame) -> bool:
    """Whether turning the frame upright swaps its height and width."""
    return _quarter_turns(frame) in (1, 3)


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4

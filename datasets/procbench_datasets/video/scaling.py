"""From decoded frames to upright arrays, whatever rotation the file asks for."""

import numpy as np
from numpy.typing import NDArray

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


def is_sideways(frame: av.VideoFrame) -> bool:
    """Whether turning the frame upright swaps its height and width."""
    return _quarter_turns(frame) in (1, 3)


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4

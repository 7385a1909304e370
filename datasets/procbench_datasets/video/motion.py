"""How much a video moves over time, by dense optical flow. Superframes are cut from this."""

import numpy as np

from procbench_datasets.extra import video_extra
from procbench_datasets.video.decode import TimedFrame
from procbench_datasets.video.scaling import Pictures, Scaler

with video_extra():
    import cv2

_PICTURE_SIDE = 64
_MIN_GAP_SECONDS = 0.125
# Only the flow's mean is used, so its 8-pixel patches need hardly overlap.
_PATCH_STRIDE = 7
# Motion is given in pixels a frame, as if each video were 640 wide at 30 frames a second.
_UNIT = 640 / _PICTURE_SIDE / 30


class MotionMeter:
    """Measures motion between small copies of the frames it is given, a few times a second."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.amounts: list[float] = []
        self._scale = Scaler(_PICTURE_SIDE, _PICTURE_SIDE, "gray")
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setPatchStride(_PATCH_STRIDE)
        self._last_picture: Pictures | None = None
        self._last_time = -np.inf

    def add(self, timed: TimedFrame) -> None:
        gap = timed.start - self._last_time
        if gap < _MIN_GAP_SECONDS:
            return
        picture = self._scale(timed.frame)
        if self._last_picture is not None:
            flow = self._flow.calc(self._last_picture, picture, None)  # type: ignore[call-overload]
            mean_distance = float(np.hypot(flow[..., 0], flow[..., 1]).mean())
            self.times.append((self._last_time + timed.start) / 2)
            self.amounts.append(mean_distance / gap * _UNIT)
        self._last_picture = picture
        self._last_time = timed.start

"""Which video files browsers play, and a small copy of one that they don't."""

from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

from procbench_datasets.extra import video_extra
from procbench_datasets.video.container import TIME_TOLERANCE, open_video, probe
from procbench_datasets.video.decode import decode_frames
from procbench_datasets.video.scaling import Scaler, converting_colours
from procbench_datasets.video.seek import frames_at, shown_size

with video_extra():
    import av

# What Chrome, Firefox and Safari all play. HEVC and AV1 depend on the machine.
_BROWSER_CODECS = {
    ".m4v": ("h264",),
    ".mov": ("h264",),
    ".mp4": ("h264",),
    ".webm": ("vp8", "vp9"),
}
_BROWSER_PIXEL_FORMATS = ("yuv420p", "yuvj420p")
_BROWSER_CONTAINERS = ("mov", "matroska")
_MAX_START_SECONDS = 0.25
"""Our times count from the first frame, and a browser's from the file's own zero."""

_COPY_SIDE = 640
_COPY_MAX_FPS = 15


def plays_in_browsers(path: Path) -> bool:
    with open_video(path) as (container, stream):
        start = float((stream.start_time or 0) * (stream.time_base or 0))
        return (
            container.format.name.startswith(_BROWSER_CONTAINERS)
            and stream.codec_context.name in _BROWSER_CODECS.get(path.suffix.lower(), ())
            and stream.codec_context.pix_fmt in _BROWSER_PIXEL_FORMATS
            and abs(start) <= _MAX_START_SECONDS
        )


def write_playable_copy(path: Path, file: BinaryIO) -> None:
    """Write a video as a small, upright MP4 without sound, whose times are the original's."""
    fps = min(_COPY_MAX_FPS, max(1, round(probe(path).fps)))
    (first_frame,) = frames_at(path, [0])
    # H.264 stores colour for blocks of two by two pixels.
    height, width = (side + side % 2 for side in shown_size(path, first_frame, _COPY_SIDE))
    scale = Scaler(height, width)

    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "crf": "28"})
        assert isinstance(stream, av.VideoStream)
        stream.height = height
        stream.width = width
        stream.codec_context.gop_size = 2 * fps  # A seek decodes from the keyframe before.
        written = 0
        for timed in decode_frames(path):
            while written / fps + TIME_TOLERANCE < timed.end:
                with converting_colours(path):
                    picture = scale(timed.frame)
                frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                frame.pts = written
                frame.time_base = Fraction(1, fps)
                container.mux(stream.encode(frame))
                written += 1
        container.mux(stream.encode())

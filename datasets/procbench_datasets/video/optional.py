"""What adapters ask of video files. Importing this doesn't need the `video` extra."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from procbench_datasets.video.container import VideoInfo


def probe_if_installed(path: Path) -> "VideoInfo | None":
    """A video file's length and frame rate, or None without the `video` extra."""
    if find_spec("av") is None:
        return None
    from procbench_datasets.video.container import probe

    return probe(path)


def frame_times_if_installed(path: Path) -> "NDArray[np.float64] | None":
    """When a video file's frames start and the last one ends, or None without the `video` extra."""
    if find_spec("av") is None:
        return None
    from procbench_datasets.video.container import frame_times

    return frame_times(path)


def read_thumbnail(path: Path, seconds: float) -> bytes:
    """A small JPEG of the picture at a time. Without the `video` extra, an `InputError`."""
    from procbench_datasets.video.seek import thumbnail

    return thumbnail(path, seconds)

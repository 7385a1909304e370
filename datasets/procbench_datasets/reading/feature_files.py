"""Features that aren't one file for each video: video_features' output, and HDF5 for many."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from procbench import Floats, InputError, io
from procbench_datasets.reading.matrices import FeatureMatrix

Opener = Callable[[], FeatureMatrix]

_TIMESTAMPS = "timestamps_ms"
_METADATA = ("fps", _TIMESTAMPS)
# The endings that video_features gives to its arrays, in the order in which they are joined.
_STREAMS = ("rgb", "flow", "r21d", "s3d", "resnet", "clip", "timm", "vggish")


def regroup_features(
    files: Mapping[str, list[Path]], videos: Collection[str]
) -> tuple[dict[str, list[Path]], dict[str, Opener]]:
    """The files that are one video each, and how to open the rest. `videos` are known names."""
    plain = dict(files)
    openers: dict[str, Opener] = {}
    for video, parts in _parts_by_video(files, videos).items():
        is_output = video in videos or len(parts) > 1
        if is_output and video not in files and parts.keys() & set(_STREAMS):
            openers[video] = partial(_join_streams, parts)
            for ending in parts:
                del plain[f"{video}_{ending}"]
    for name, (path, *_) in list(plain.items()):
        arrays = _videos_inside(path, videos) if name not in videos else []
        if arrays:
            del plain[name]
        for array in arrays:
            if array in openers:
                raise InputError(f"{path}: another file also has features of video {array}.")
            if array not in files:
                openers[array] = partial(FeatureMatrix.open, path, array)
    return plain, openers


def _parts_by_video(
    files: Mapping[str, list[Path]], videos: Collection[str]
) -> dict[str, dict[str, Path]]:
    parts: dict[str, dict[str, Path]] = {}
    for name, paths in files.items():
        for ending in (*_STREAMS, *_METADATA):
            if name.endswith(f"_{ending}") and name not in videos and paths[0].suffix == ".npy":
                parts.setdefault(name.removesuffix(f"_{ending}"), {})[ending] = paths[0]
    return parts


def _videos_inside(path: Path, videos: Collection[str]) -> list[str]:
    """The arrays of a file that holds one for each video. A damaged file is reported on opening."""
    names = []
    with suppress(InputError):
        names = io.list_arrays(path)
    if set(names) & set(videos):
        return names
    if len(names) > 1:
        try:
            io.feature_shape(path)
        except InputError:
            return names
    return []


def _join_streams(parts: Mapping[str, Path]) -> FeatureMatrix:
    paths = [parts[stream] for stream in _STREAMS if stream in parts]
    shapes = [io.feature_shape(path) for path in paths]
    rows = shapes[0][0]
    for path, (other_rows, _) in zip(paths, shapes, strict=True):
        if other_rows != rows:
            raise InputError(f"{path}: {other_rows:,} rows, but {paths[0].name} has {rows:,}.")
    streams = " and ".join(f"_{stream}" for stream in _STREAMS if stream in parts)
    return FeatureMatrix(
        paths[0],
        (rows, sum(width for _, width in shapes)),
        partial(_read_joined, paths),
        rows_first=True,
        other_paths=tuple(path for path in parts.values() if path != paths[0]),
        fps=_row_rate(parts[_TIMESTAMPS]) if _TIMESTAMPS in parts else None,
        notes=(f"The features are the files that end in {streams}",),
    )


def _read_joined(paths: list[Path]) -> Floats:
    return np.hstack([io.read_features(path) for path in paths])


def _row_rate(timestamps: Path) -> float | None:
    """The `_fps` file has the video's frame rate, which is not that of the rows."""
    milliseconds = io.read_features(timestamps).ravel().tolist()
    elapsed = milliseconds[-1] - milliseconds[0]
    return 1000 * (len(milliseconds) - 1) / elapsed if elapsed > 0 else None

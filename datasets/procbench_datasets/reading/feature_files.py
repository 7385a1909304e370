"""Features that aren't one file for each video: video_features' output, and HDF5 for many."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from procbench import Floats, InputError, io
from procbench_datasets.reading.files import VIDEO_SUFFIXES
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
        arrays = _videos_inside(path, videos) if name not in videos else {}
        if arrays:
            del plain[name]
        for video, array in arrays.items():
            if video in openers:
                raise InputError(f"{path}: another file also has features of video {video}.")
            if video not in files or video == name:
                openers[video] = partial(FeatureMatrix.open, path, array)
    return plain, openers


def possible_videos(files: Mapping[str, list[Path]]) -> set[str]:
    """The names that these files would give to videos, if a table of labels confirmed them."""
    names = set(_parts_by_video(files, ()))
    for path, *_ in files.values():
        names.update(_arrays_by_video(path))
    return names


def _parts_by_video(
    files: Mapping[str, list[Path]], videos: Collection[str]
) -> dict[str, dict[str, Path]]:
    parts: dict[str, dict[str, Path]] = {}
    for name, paths in files.items():
        for ending in (*_STREAMS, *_METADATA):
            if name.endswith(f"_{ending}") and name not in videos and paths[0].suffix == ".npy":
                parts.setdefault(name.removesuffix(f"_{ending}"), {})[ending] = paths[0]
    return parts


def _arrays_by_video(path: Path) -> dict[str, str]:
    """What an HDF5 file holds at its top. A damaged file is reported on opening."""
    arrays: dict[str, str] = {}
    with suppress(InputError):
        for array in io.list_arrays(path):
            video = array.rpartition(".")[0] if array.lower().endswith(VIDEO_SUFFIXES) else array
            arrays[array if video in arrays else video] = array
    return arrays


def _videos_inside(path: Path, videos: Collection[str]) -> dict[str, str]:
    """Each video's array, if the file holds one for each video."""
    arrays = _arrays_by_video(path)
    if arrays.keys() & set(videos):
        return arrays
    if len(arrays) > 1 and not arrays.keys() & set(_STREAMS):
        try:
            io.feature_shape(path)
        except InputError:
            return arrays
    return {}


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
        fps=_row_rate(parts[_TIMESTAMPS], rows) if _TIMESTAMPS in parts else None,
        notes=(f"The features are the files that end in {streams}",),
    )


def _read_joined(paths: list[Path]) -> Floats:
    return np.hstack([io.read_features(path) for path in paths])


def _row_rate(timestamps: Path, rows: int) -> float | None:
    """The `_fps` file has the video's frame rate, which is not that of the rows."""
    try:
        milliseconds = io.read_features(timestamps).ravel().tolist()
    except InputError:  # Some of its models leave the file empty.
        return None
    if len(milliseconds) != rows:  # Then they are the times of frames, and not of rows.
        return None
    elapsed = milliseconds[-1] - milliseconds[0]
    return 1000 * (len(milliseconds) - 1) / elapsed if elapsed > 0 else None

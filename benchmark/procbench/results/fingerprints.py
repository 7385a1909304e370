"""Hashes that tell whether two results were made on the same data."""

import numpy as np

from procbench.cache.digest import digest, file_stamp
from procbench.cache.store import remember
from procbench.contracts.arrays import run_bounds
from procbench.contracts.data import Task, Video
from procbench.errors import InputError, wrap_plugin_errors


def fingerprint(task: Task) -> str:
    """A hash of a task's videos, timing and truth. It reads no features.

    Args:
        task: A task of a loaded dataset.

    Returns:
        The hash that a record made on this task has in `cohort[task.name].labels`.

    Example:
        >>> import procbench
        >>> task = procbench.load_dataset("demo").tasks[0]
        >>> record = procbench.run("uniform", "demo", tasks=task.name).results[0].records[0]
        >>> procbench.fingerprint(task) == record.cohort[task.name].labels
        True
    """
    names = (*task.steps, None)
    videos = []
    for index, video in enumerate(task.videos):
        superframes = None if video.superframes is None else video.bounds.tolist()
        timing = (int(video.rows), float(video.fps), int(video.segment_rows), superframes)
        narration = [(float(c.start), float(c.end), c.text, c.parsed) for c in video.narration]
        runs = None
        if task.truth is not None:
            starts = run_bounds(task.truth[index])[:-1]
            runs = starts.tolist(), [names[step] for step in task.truth[index][starts].tolist()]
        videos.append(ascii((video.name, video.group, timing, narration, runs)))
    return digest(videos)


def feature_fingerprint(task: Task, reader: str | None = None) -> str:
    """A hash of the features themselves, which are checked on the way.

    `reader` identifies the adapter and its options. With it, unchanged files are read only once.
    """
    if reader is None or not all(video.sources for video in task.videos):
        return _read_and_hash(task)
    stamps = [(v.name, v.rows, [file_stamp(path) for path in v.sources]) for v in task.videos]
    stored = remember(digest(reader, stamps), lambda: {"hash": np.array(_read_and_hash(task))})
    return str(stored["hash"])


def _read_and_hash(task: Task) -> str:
    hashes: list[str] = []
    first: tuple[Video, int] | None = None
    for video in task.videos:
        with wrap_plugin_errors(f"Reading {video.name}", InputError):
            features = video.features()
        if features.ndim != 2 or len(features) != video.rows or not features.size:
            raise InputError(
                f"{_where(video)} has {video.rows} rows, but features of shape {features.shape}."
            )
        if not np.isfinite(features).all():
            raise InputError(f"{_where(video)} has NaN or infinite features.")
        first = first or (video, features.shape[1])
        if features.shape[1] != first[1]:
            raise InputError(
                f"{_where(video)} has {features.shape[1]} features a row, "
                f"but {_where(first[0])} has {first[1]}."
            )
        hashes.append(digest(features))
    return digest(hashes)


def _where(video: Video) -> str:
    return str(video.sources[0]) if video.sources else f"Video {video.name}"

"""Writes features to disk as they come. A video's files appear only when it has finished."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress

import numpy as np

from procbench import Floats, Ints, atomic_write
from procbench_datasets.extract.decoding import Finished
from procbench_datasets.extract.encoding import Event, Features
from procbench_datasets.extract.manifest import Manifest
from procbench_datasets.extract.paths import VideoPaths

_DTYPE = "<f4"


def save_videos(
    events: Iterable[Event],
    videos: Iterable[VideoPaths],
    manifest: Manifest,
    file_version: str | None,
    report_rows: Callable[[int], None],
) -> list[str]:
    """Returns a message for each video that turned out to be broken."""
    writers = {paths.video: _Writer(paths, manifest) for paths in videos}
    broken = []
    try:
        for event in events:
            writer = writers[event.video]
            if isinstance(event, Features):
                writer.add(event.rows)
                report_rows(len(event.rows))
            elif isinstance(event, Finished):
                manifest.add_file_version(file_version)
                writer.finish(event.superframes)
            else:
                writer.discard()
                writer.remove_earlier()
                broken.append(event.message)
    finally:
        for writer in writers.values():
            writer.discard()
    return sorted(broken)


def remove_partial_files(videos: Iterable[VideoPaths]) -> None:
    """What `atomic_write` had open when an earlier command was killed."""
    folders = {file.parent for paths in videos for file in (paths.features, paths.superframes)}
    for folder in folders:
        for path in folder.glob(".*.partial"):
            path.unlink()


class _DiscardedError(Exception):
    pass


class _Writer:
    """One video's files. Nothing is opened before its first rows come."""

    def __init__(self, paths: VideoPaths, manifest: Manifest) -> None:
        self._paths = paths
        self._manifest = manifest
        self._open = ExitStack()
        self._rows = 0

    def add(self, rows: Floats) -> None:
        if self._rows == 0:
            self._manifest.save_started(self._paths)
            self.remove_earlier()
            self._file = self._open.enter_context(atomic_write(self._paths.features))
            self._width = rows.shape[1]
            self._write_header()
        self._file.write(rows.astype(_DTYPE, copy=False).tobytes())
        self._rows += len(rows)

    def finish(self, superframes: Ints) -> None:
        # NumPy pads the header, so it can be written again now that the number of rows is known.
        self._file.seek(0)
        self._write_header()
        self._open.close()
        with atomic_write(self._paths.superframes) as file:
            np.savetxt(file, superframes, fmt="%d")
        self._manifest.save_finished(self._paths)

    def discard(self) -> None:
        """`atomic_write` keeps nothing when its block raises. After `finish`, this does nothing."""
        with suppress(_DiscardedError), self._open:
            raise _DiscardedError

    def remove_earlier(self) -> None:
        """The features of a video that this one has replaced."""
        self._paths.features.unlink(missing_ok=True)

    def _write_header(self) -> None:
        header = {"descr": _DTYPE, "fortran_order": False, "shape": (self._rows, self._width)}
        np.lib.format.write_array_header_1_0(self._file, header)

"""Predictions that were made elsewhere."""

import re
from collections.abc import Sequence
from pathlib import Path

from procbench.contracts.data import Task, Video
from procbench.errors import InputError
from procbench.io.labels import Labels, parse_label_table, parse_labels, read_labels
from procbench.io.limits import lengths_agree
from procbench.io.spans import Span, holds_spans, label_rows, parse_spans
from procbench.io.text import composed, read_text, scan, split_table

_SECOND_CELL = re.compile(r'\s*[^\s",;][^",;\t]*[,;\t] *[^\s,;]')
_TABLES = (".csv", ".tsv")
_SUFFIXES = (".txt", ".npy", *_TABLES)


def read_annotation(path: Path) -> Labels | tuple[Span, ...]:
    """Spans from a .csv or .tsv file of three columns, and otherwise one label a row."""
    if not path.name.lower().endswith(_TABLES):
        return read_labels(path)
    text = read_text(path)
    head = text[:10_000]
    if not head.strip() or holds_spans(split_table(head, path, 3)):
        return parse_spans(text, path)
    lines = head.split("\n")
    several = sum(bool(_SECOND_CELL.match(line)) for line in lines)
    return (parse_label_table if 2 * several >= len(lines) else parse_labels)(text, path)


def find_predictions(folder: Path, tasks: Sequence[Task]) -> dict[tuple[str, str], Path]:
    """The file for each (task, video) that has one, at `<task>/<video>` or `<video>`.

    It ends in .txt, .npy, .csv, .tsv or nothing. A second candidate is an error.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of predictions.")
    flat, subfolders = _listing(folder)
    found: dict[tuple[str, str], Path] = {}
    owners: dict[str, str] = {}
    for task in tasks:
        nested = _listing(subfolders[task.name])[0] if task.name in subfolders else {}
        for video in task.videos:
            name = composed(video.name)
            paths = [*nested.get(name, ()), *flat.get(name, ())]
            if len(paths) > 1:
                raise InputError(
                    f"Both {paths[0]} and {paths[1]} predict video {video.name}. Keep one."
                )
            if name in flat and owners.setdefault(name, task.name) != task.name:
                raise InputError(
                    f"{paths[0]} could be for task {owners[name]} or {task.name}, as each has a "
                    f"video {video.name}. Put predictions in a folder for each task."
                )
            if paths:
                found[task.name, video.name] = paths[0]
    return found


def _listing(folder: Path) -> tuple[dict[str, list[Path]], dict[str, Path]]:
    """The files by the video that each may be for, and the subfolders."""
    files: dict[str, list[Path]] = {}
    folders = {}
    for entry in scan(folder):
        name, path = composed(entry.name), folder / entry.name
        if entry.is_dir():
            folders[name] = path
        else:
            # Not Path.stem: a video's own name may hold a dot.
            stem = name[:-4] if name.lower().endswith(_SUFFIXES) else name
            files.setdefault(stem, []).append(path)
    return files, folders


def read_prediction(path: Path, video: Video, *, mismatch: str = "error") -> Labels | None:
    """Read a prediction of at most `video.rows` rows. Spans are turned into exactly that many.

    A length that differs by more than 1% or 10 rows is an error, unless `mismatch` is "trim",
    or is "skip", which gives None.
    """
    found = read_annotation(path)
    if not isinstance(found, Labels):
        try:
            return label_rows(found, video.fps, video.rows)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    if mismatch != "trim" and not lengths_agree(len(found.ids), video.rows):
        if mismatch == "skip":
            return None
        raise InputError(
            f"{path}: {len(found.ids):,} rows, but video {video.name} has {video.rows:,}. "
            "To go on anyway, pass -o mismatch=trim or -o mismatch=skip."
        )
    return found.cut(video.rows)

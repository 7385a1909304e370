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
    r"""Read one video's labels, whether they are given by row or by time.

    Args:
        path: A file that `read_labels` or `read_spans` can read.

    Returns:
        Spans from a .csv or .tsv file of three columns, and otherwise a label for each row.

    Raises:
        InputError: The file is unreadable, or holds neither.

    Example:
        >>> _ = Path("a.csv").write_text("step,start,end\nboil,0,1.5\n")
        >>> io.read_annotation(Path("a.csv"))
        (Span(name='boil', start=0.0, end=1.5),)
    """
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
    r"""Find the file that predicts each video.

    Args:
        folder: Holds `<task>/<video>` or `<video>`, ending in .txt, .npy, .csv, .tsv or nothing.
        tasks: The tasks whose videos to look for.

    Returns:
        The file for each (task, video) that has one, by their names.

    Raises:
        InputError: There is no such folder, two files fit one video, or one file fits two.

    Example:
        >>> task = procbench.Task("tea", (procbench.Video("a", 2), procbench.Video("b", 2)))
        >>> _ = Path("a.txt").write_text("0\n1\n")
        >>> list(io.find_predictions(Path("."), [task]))
        [('tea', 'a')]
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
    r"""Read another program's prediction for one video.

    For a prediction that procbench stored, see `procbench.read_prediction`.

    Args:
        path: A file that `read_annotation` can read.
        video: The video that it predicts.
        mismatch: What to do if their lengths don't agree: "error", "trim" or "skip".

    Returns:
        Labels of at most `video.rows` rows; from spans, exactly that many. None if skipped.

    Raises:
        InputError: The file is unusable, or the lengths don't agree under "error".

    Example:
        >>> _ = Path("a.csv").write_text("step,start,end\nboil,1,3\n")
        >>> io.read_prediction(Path("a.csv"), procbench.Video("a", rows=4)).ids.tolist()
        [-1, 0, 0, -1]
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

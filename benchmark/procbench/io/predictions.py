"""Predictions that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from procbench.contracts.data import Task, Video
from procbench.errors import InputError
from procbench.io.annotations.align import align_annotation
from procbench.io.annotations.annotation import Annotation
from procbench.io.annotations.files import NO_LABELS, read_label_file
from procbench.io.annotations.options import LabelOptions
from procbench.io.formats import format_suffixes
from procbench.io.labels import Labels
from procbench.io.limits import length_advice, lengths_agree
from procbench.io.spans import label_rows
from procbench.io.text import composed, scan

_ONE_VIDEO_SUFFIXES = (".npy", ".txt", "")
_DOCUMENT_SUFFIXES = (".json", ".xml", ".eaf")


@dataclass
class FoundPredictions:
    annotations: dict[tuple[str, str], Annotation] = field(default_factory=dict)
    """By the names of the task and the video."""
    unused: dict[Path, str] = field(default_factory=dict)
    """The other files, each with the reason."""


def collect_predictions(
    source: Path, tasks: Sequence[Task], options: LabelOptions
) -> FoundPredictions:
    """Read a folder's predictions: a file for each video, or files that hold several videos."""
    found = FoundPredictions()
    own_files = find_predictions(source, tasks) if source.is_dir() else {}
    for (task, video), path in own_files.items():
        name = composed(video)
        annotations = read_label_file(path, options, [name])
        own = [annotation for annotation in annotations if annotation.video == name]
        if not own:
            raise InputError(f"{path}: it holds several videos, but not {video}.")
        found.annotations[task, video] = own[0]

    used = set(own_files.values())
    folders = _folders(source, tasks)
    for folder, candidates in folders.items():
        paths = [folder / entry.name for entry in scan(folder)] if folder.is_dir() else [folder]
        for path in paths:
            if path in used or (path in folders and path != source):
                continue
            if path.is_dir():
                found.unused[path] = "it is the folder of no task that is scored"
            else:
                _add_shared_file(found, path, candidates, options, is_named=path == source)
    return found


def _folders(source: Path, tasks: Sequence[Task]) -> dict[Path, Sequence[Task]]:
    """Each place to look in, with the tasks that its files may be for."""
    folders = {source: tasks}
    if source.is_dir():
        subfolders = _listing(source)[1]
        folders |= {subfolders[task.name]: [task] for task in tasks if task.name in subfolders}
    return folders


def _add_shared_file(
    found: FoundPredictions,
    path: Path,
    tasks: Sequence[Task],
    options: LabelOptions,
    *,
    is_named: bool,
) -> None:
    """Add the videos of a file that isn't named after one, or else say why it is not used."""
    suffix = path.suffix.lower()
    found.unused[path] = "it is for no video that is scored"
    # Reading the files of all other videos would only take time.
    if not is_named and suffix in _ONE_VIDEO_SUFFIXES and found.annotations:
        return
    if path.stem.lower() in NO_LABELS or suffix not in (*format_suffixes("labels"), ""):
        found.unused[path] = "it is not in a format of labels"
        return
    owners: dict[str, list[tuple[str, str]]] = {}
    for task in tasks:
        for video in task.videos:
            owners.setdefault(composed(video.name), []).append((task.name, video.name))
    try:
        annotations = read_label_file(path, options, owners)
    except InputError as error:
        # Beside the files of single videos, it may be anything, such as a log.
        if is_named or not found.annotations:
            raise
        found.unused[path] = str(error).removeprefix(str(path)).lstrip(":, ").rstrip(".")
        return
    for annotation in annotations:
        keys = owners.get(annotation.video or "", [])
        if len(keys) > 1:
            raise InputError(
                f"{path} could be for task {keys[0][0]} or {keys[1][0]}, as each has a video "
                f"{annotation.video}. Put predictions in a folder for each task."
            )
        if not keys:
            continue
        earlier = found.annotations.setdefault(keys[0], annotation)
        if earlier is annotation:
            found.unused.pop(path, None)
        elif earlier.path.stem != annotation.video:
            raise InputError(
                f"Both {earlier.path} and {path} predict video {annotation.video}. Keep one."
            )
        elif path in found.unused:
            found.unused[path] = "its videos have files of their own"


def find_predictions(folder: Path, tasks: Sequence[Task]) -> dict[tuple[str, str], Path]:
    r"""Find the file that predicts each video.

    Args:
        folder: Holds `<task>/<video>` or `<video>`, with the ending of a label format or none.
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
            # A program may save its settings as JSON or XML beside each prediction.
            paths = [p for p in paths if p.suffix.lower() not in _DOCUMENT_SUFFIXES] or paths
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
    suffixes = format_suffixes("labels")
    for entry in scan(folder):
        name, path = composed(entry.name), folder / entry.name
        if entry.is_dir():
            folders[name] = path
        else:
            # Not Path.stem: a video's own name may hold a dot.
            stem = name.rpartition(".")[0] if name.lower().endswith(suffixes) else name
            files.setdefault(stem, []).append(path)
    return files, folders


def read_prediction(path: Path, video: Video, *, mismatch: str = "error") -> Labels | None:
    r"""Read another program's prediction for one video.

    For a prediction that procbench stored, see `procbench.read_prediction`.

    Args:
        path: A file that `read_label_file` can read without options.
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
    name = composed(video.name)
    annotations = read_label_file(path, videos=[name])
    own = [each for each in annotations if each.video == name or len(annotations) == 1]
    if not own:
        raise InputError(f"{path}: it holds several videos, but not {video.name}.")
    return fit_prediction(own[0], video, LabelOptions(), mismatch)[0]


def fit_prediction(
    annotation: Annotation, video: Video, options: LabelOptions, mismatch: str
) -> tuple[Labels | None, tuple[str, ...]]:
    """The labels as `read_prediction` gives them, and what was assumed."""
    aligned = align_annotation(
        annotation,
        options,
        rows=video.rows,
        fps=video.fps,
        frame_times=video.frame_times,
        mismatch=mismatch if video.has_known_end else "trim",
    )
    if aligned is None:
        return None, ()
    path, labels = annotation.path, aligned.labels
    if labels is None:
        try:
            return label_rows(aligned.spans, video.fps, video.rows), aligned.notes
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    if mismatch != "trim" and not lengths_agree(len(labels.ids), video.rows):
        if mismatch == "skip":
            return None, ()
        advice = length_advice(len(labels.ids), video.rows, video.fps)
        raise InputError(
            f"{path}: {len(labels.ids):,} rows, but video {video.name} has {video.rows:,}. {advice}"
        )
    return labels.cut(video.rows), aligned.notes

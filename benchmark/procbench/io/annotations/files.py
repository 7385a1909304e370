"""The public readers of label files."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from procbench.contracts.data import Video
from procbench.errors import InputError, wrap_plugin_errors
from procbench.io.annotations.align import align_annotation
from procbench.io.annotations.annotation import Annotation, checked_span, name_videos
from procbench.io.annotations.json_forms import read_json_labels
from procbench.io.annotations.options import LabelOptions
from procbench.io.annotations.text_forms import parse_table, parse_text
from procbench.io.annotations.xml_forms import read_xml_labels
from procbench.io.formats import format_suffixes, read_by_plugin
from procbench.io.labels import Labels, read_label_array
from procbench.io.limits import length_advice, lengths_agree
from procbench.io.spans import Span, label_spans
from procbench.io.text import composed, read_text, scan

log = logging.getLogger("procbench")

_DOCUMENTS = {".json": read_json_labels, ".eaf": read_xml_labels, ".xml": read_xml_labels}
NO_LABELS = ("readme", "license", "notes")


def read_label_file(
    path: Path, options: LabelOptions | None = None, videos: Collection[str] = ()
) -> list[Annotation]:
    r"""Read a file of labels in any format, for one video or for many.

    Args:
        path: The file.
        options: What the user stated about it.
        videos: The names of the videos that it may be for. A file for one video belongs to the
            one that it is named after, or else to the one that it names.

    Returns:
        An annotation for each video in the file, with the video's name.

    Raises:
        InputError: The file is unreadable, or allows several readings. The message names the
            option that settles it.

    Example:
        >>> _ = Path("all.csv").write_text("video,step,start,end\na.mp4,boil,0,2\nb.mp4,pour,1,3\n")
        >>> [(each.video, each.spans[0].name) for each in io.read_label_file(Path("all.csv"))]
        [('a', 'boil'), ('b', 'pour')]
    """
    options = options or LabelOptions()
    suffix = path.suffix.lower()
    found = read_by_plugin(path, "labels")
    if found is not None:
        with wrap_plugin_errors(f"Using what a plugin read from {path}", InputError):
            annotations = _from_plugin(found, path)
    elif suffix in _DOCUMENTS:
        annotations = _DOCUMENTS[suffix](path, options)
    elif suffix == ".npy":
        annotations = [Annotation(path, labels=read_label_array(path))]
    else:
        annotations = parse_text(read_text(path), path, options)
    if not annotations:
        raise InputError(f"{path}: the file holds no labels.")
    return name_videos(annotations, videos)


def _from_plugin(found: Any, path: Path) -> list[Annotation]:
    annotations = []
    for video, content in (found if isinstance(found, Mapping) else {None: found}).items():
        if isinstance(content, Labels):
            annotations.append(Annotation(path, video=video, labels=content))
        else:
            spans = tuple(checked_span(span, path) for span in content)
            annotations.append(Annotation(path, video=video, spans=spans, unit="seconds"))
    return annotations


def read_video_spans(
    path: Path, videos: Sequence[Video] = (), options: Mapping[str, Any] | None = None
) -> dict[str, tuple[Span, ...]]:
    r"""Read the labelled spans of each video, from a file or a folder of files in any format.

    What was assumed, and each file that isn't used, is logged as a warning.

    Args:
        path: A label file, or a folder of them.
        videos: The videos that they may be for. Their lengths and rates place labels that are
            given by row or by frame, and show spans that can't be right.
        options: Values for the fields of `LabelOptions`, which may all be text.

    Returns:
        Spans in seconds under each video's name, also for names that aren't among `videos`.

    Raises:
        InputError: A file or an option is unusable, or two files label one video.

    Example:
        >>> _ = Path("a.csv").write_text("step,start_ms,duration_ms\nboil,500,2000\n")
        >>> io.read_video_spans(Path("a.csv"))
        {'a': (Span(name='boil', start=0.5, end=2.5),)}
    """
    stated = LabelOptions.parse(options or {}, kind="label option")
    by_name = {composed(video.name): video for video in videos}
    spans: dict[str, tuple[Span, ...]] = {}
    sources: dict[str, Path] = {}
    for file in _label_files(path) if path.is_dir() else [path]:
        annotations = read_label_file(file, stated, by_name)
        has_known_video = any(annotation.video in by_name for annotation in annotations)
        for annotation in annotations:
            video = by_name.get(annotation.video or "")
            if video is None and has_known_video and _lacks_rate(annotation, stated):
                log.warning("%s: video %s is not here, and is left out.", file, annotation.video)
                continue
            name = video.name if video else annotation.video or ""
            if sources.setdefault(name, file) != file:
                raise InputError(f"Both {sources[name]} and {file} label video {name}. Keep one.")
            spans[name] = _spans_in_seconds(annotation, video, stated)
    return spans


def _label_files(folder: Path) -> list[Path]:
    files = []
    for entry in scan(folder):
        path = folder / entry.name
        is_read = path.suffix.lower() in (*format_suffixes("labels"), "")
        if is_read and not entry.is_dir() and path.stem.lower() not in NO_LABELS:
            files.append(path)
        else:
            log.warning("%s is not used: it is not a label file.", path)
    return files


def _lacks_rate(annotation: Annotation, options: LabelOptions) -> bool:
    """Whether only its video could tell the annotation's times."""
    if annotation.spans:
        return annotation.unit == "frames" and options.frame_rate is None
    return annotation.labels is not None and options.label_fps in (None, "fit")


def _spans_in_seconds(
    annotation: Annotation, video: Video | None, options: LabelOptions
) -> tuple[Span, ...]:
    if video is None:
        if annotation.spans and _lacks_rate(annotation, options):
            raise _no_rate(annotation, "frame_rate")
        aligned = align_annotation(annotation, options)
        fps = options.label_fps
    else:
        aligned = align_annotation(
            annotation, options, rows=video.rows, fps=video.fps, frame_times=video.frame_times
        )
        fps = video.fps
    assert aligned is not None  # Only mismatch="skip" gives None.
    for note in aligned.notes:
        log.warning("%s: %s.", annotation.path, note)
    if aligned.labels is None:
        return aligned.spans
    if fps is None or fps == "fit":
        raise _no_rate(annotation, "label_fps")
    labels = aligned.labels
    if video is not None:
        if not lengths_agree(len(labels.ids), video.rows):
            advice = length_advice(len(labels.ids), video.rows, video.fps)
            raise InputError(
                f"{annotation.path}: {len(labels.ids):,} labels, but video {video.name} has "
                f"{video.rows:,} rows. {advice}"
            )
        labels = labels.cut(video.rows)
    return label_spans(labels, np.arange(len(labels.ids) + 1, dtype=np.float64) / fps)


def _no_rate(annotation: Annotation, option: str) -> InputError:
    return InputError(
        f"{annotation.path}: it counts the frames of video {annotation.video}, which is not "
        f"here, so their rate is unknown. Name it after its video, or pass -o {option}=N."
    )


def read_annotation(path: Path) -> Labels | tuple[Span, ...]:
    r"""Read one video's labels, whether they are given by row or by time.

    Args:
        path: A file that `read_labels` or `read_spans` can read.

    Returns:
        A label for each row, or spans in seconds.

    Raises:
        InputError: The file is unreadable, or needs what `read_video_spans` takes.

    Example:
        >>> _ = Path("a.csv").write_text("step,start,end\nboil,0,1.5\n")
        >>> io.read_annotation(Path("a.csv"))
        (Span(name='boil', start=0.0, end=1.5),)
    """
    annotation = _only_video(read_label_file(path))
    return _timed_spans(annotation) if annotation.labels is None else annotation.labels


def read_labels(path: Path) -> Labels:
    r"""Read one label for each row of a video.

    Whole numbers are named alike however they are written, so `3.0` is "3".

    Args:
        path: Text with a label on each line, a .npy array, or a result file of MS-TCN or
            NN-Viterbi.

    Returns:
        The distinct names, and which one each row has. An empty label has the id -1.

    Raises:
        InputError: The file is unreadable, empty, or holds something other than labels.

    Example:
        >>> _ = Path("a.txt").write_text("boil\nboil\npour\npour\n")
        >>> labels = io.read_labels(Path("a.txt"))
        >>> labels.names, labels.ids.tolist()
        (('boil', 'pour'), [0, 0, 1, 1])
    """
    labels = _only_video(read_label_file(path)).labels
    if labels is None:
        raise InputError(f"{path}: expected one label a line, but found spans.")
    return labels


def read_spans(path: Path) -> tuple[Span, ...]:
    r"""Read when each step of a video starts and ends.

    Args:
        path: A table of step, start and end, in seconds or [hh:]mm:ss. A header may reorder them.
            Also any other format that gives one video's times.

    Returns:
        The spans, in the file's order.

    Raises:
        InputError: The file is unreadable or empty, or a line is no span.

    Example:
        >>> _ = Path("a.csv").write_text("start,end,step\n0:58,1:02.5,pour\n")
        >>> io.read_spans(Path("a.csv"))
        (Span(name='pour', start=58.0, end=62.5),)
    """
    if path.suffix.lower() in (".csv", ".tsv", ".txt", ""):
        return _timed_spans(_only_video(parse_table(read_text(path), path, LabelOptions())))
    return _timed_spans(_only_video(read_label_file(path)))


def _only_video(annotations: Sequence[Annotation]) -> Annotation:
    first = annotations[0]
    if len(annotations) > 1:
        raise InputError(
            f"{first.path}: expected one video, but it holds {len(annotations):,}, such as "
            f"{first.video} and {annotations[1].video}."
        )
    return first


def _timed_spans(annotation: Annotation) -> tuple[Span, ...]:
    if annotation.unit == "frames":
        raise InputError(f"{annotation.path}: expected times in seconds, but it counts frames.")
    if annotation.labels is not None or any(np.isinf(span.end) for span in annotation.spans):
        raise InputError(f"{annotation.path}: expected step, start, end, but found no ends.")
    return annotation.spans

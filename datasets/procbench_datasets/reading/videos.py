"""From one entry to a `Video` and its labels."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from procbench import InputError, Video, io
from procbench_datasets.reading.base import Mismatch
from procbench_datasets.reading.entry import ASSUMED_FPS, VideoEntry
from procbench_datasets.reading.lengths import fit_labels, labels_from_spans
from procbench_datasets.reading.matrices import FeatureMatrix
from procbench_datasets.reading.notes import VideoNotes
from procbench_datasets.reading.orientation import Orientation
from procbench_datasets.video.optional import frame_times_if_installed, read_thumbnail


class BuiltVideo(NamedTuple):
    video: Video
    labels: io.Labels | None


def build_video(
    entry: VideoEntry,
    orientation: Orientation,
    options: io.LabelOptions,
    mismatch: Mismatch,
    notes: VideoNotes,
) -> BuiltVideo | None:
    """None if the lengths differ and `mismatch` says to skip such a video."""
    matrix = entry.features
    rows = None
    transposed = False
    if matrix is not None:
        transposed = orientation.is_transposed(matrix)
        rows = _count_rows(matrix, orientation.width, transposed=transposed)
        if transposed:
            notes.add("transposed", entry.name)
        notes.add_remarks(matrix.notes, entry.name)

    frame_times = partial(frame_times_if_installed, entry.video_file) if entry.video_file else None
    if entry.annotation is not None:
        aligned = io.align_annotation(
            entry.annotation,
            options,
            rows=rows,
            fps=entry.fps,
            frame_times=frame_times,
            mismatch=mismatch,
        )
        if aligned is None:
            notes.add("skipped", entry.name)
            return None
        notes.add_remarks(aligned.notes, entry.name)
        if entry.fps is None and matrix is None:
            entry = replace(entry, fps=_rate_of_labels(entry, aligned, options))
        entry = replace(entry, labels=aligned.labels or aligned.spans)

    fps = _row_rate(entry)
    if matrix is not None:
        notes.add_remarks(matrix.rate_notes(fps), entry.name)
    has_known_end = True
    labels = entry.labels
    if isinstance(labels, io.Labels):
        if rows is not None:
            labels = fit_labels(entry, labels, fps, rows, mismatch, notes)
            if labels is None:
                return None
    elif labels is not None:
        has_known_end = bool(rows or entry.video_file or entry.duration or entry.spans_reach_end)
        labels = labels_from_spans(entry, labels, fps, rows, notes)

    if labels is not None:
        rows = len(labels.ids)
    if not rows:
        raise InputError(f"{entry.label_file}: no spans, so the video's length is unknown.")
    video = Video(
        entry.name,
        rows,
        fps,
        read=partial(matrix.read_rows, rows, transposed=transposed) if matrix else None,
        segment_rows=entry.segment_rows,
        superframes=entry.superframes,
        narration=entry.narration,
        group=entry.group,
        sources=(matrix.path, *matrix.other_paths) if matrix else (),
        thumbnail=partial(read_thumbnail, entry.video_file) if entry.video_file else None,
        frame_times=frame_times,
        has_known_end=has_known_end,
    )
    return BuiltVideo(video, labels)


def _rate_of_labels(
    entry: VideoEntry, aligned: io.Annotation, options: io.LabelOptions
) -> float | None:
    """Without features and a rate for them, each label or frame of the file is a row."""
    if aligned.labels is not None:
        return None if options.label_fps == "fit" else options.label_fps
    if entry.annotation is None or entry.annotation.unit != "frames":
        return None
    return options.frame_rate or (None if entry.video_file else 1.0)


def _row_rate(entry: VideoEntry) -> float:
    if entry.fps:
        return entry.fps
    has_rows = entry.features is not None or isinstance(entry.labels, io.Labels)
    return 1.0 if has_rows else ASSUMED_FPS


def _count_rows(matrix: FeatureMatrix, expected_width: int, *, transposed: bool) -> int:
    first, second = matrix.shape
    rows, width = (second, first) if transposed else (first, second)
    if width != expected_width:
        raise InputError(
            f"{matrix.path}: {first:,} x {second:,} features, but the other videos' are "
            f"{expected_width:,} wide."
        )
    return rows

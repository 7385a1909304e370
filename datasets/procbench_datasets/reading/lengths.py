"""Gives a video one length: lays its labels on its rows, and settles what doesn't agree."""

import math
from collections.abc import Sequence

from procbench import InputError, io
from procbench_datasets.reading.base import Mismatch
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.notes import NoteKind, VideoNotes
from procbench_datasets.video.optional import probe_if_installed

_ROUNDING = 1e-6


def labels_from_spans(
    entry: VideoEntry, spans: Sequence[io.Span], fps: float, rows: int | None, notes: VideoNotes
) -> io.Labels:
    """A label for each row. `rows` is the length of the features, or None without features."""
    if rows is None:
        if entry.fps is None:
            notes.add("assumed", entry.name)
        rows = _rows_from_duration(entry, fps)
        if rows is None and not entry.spans_reach_end:
            notes.add("open-ended", entry.name)
    try:
        labels = io.label_rows(spans, fps, rows)
    except InputError as error:
        raise InputError(f"{entry.label_file}: {error}") from None

    rows = len(labels.ids)
    last_second = max((span.end for span in spans), default=0)
    end_row = round(last_second * fps)
    should_agree = entry.spans_reach_end or end_row > rows
    if should_agree and not io.lengths_agree(end_row, rows):
        notes.add("gaps", f"{entry.name} (spans {end_row:,}, rows {rows:,})")
    return labels


def fit_labels(
    entry: VideoEntry,
    labels: io.Labels,
    fps: float,
    rows: int,
    mismatch: Mismatch,
    notes: VideoNotes,
) -> io.Labels | None:
    """The labels for features of `rows` rows, or None if the video is to be left out."""
    label_count = len(labels.ids)
    if label_count == rows:
        return labels

    kind: NoteKind
    if io.lengths_agree(rows, label_count):
        kind = "trimmed"
    elif mismatch == "trim":
        kind = "forced"
    elif mismatch == "skip":
        kind = "skipped"
    else:
        raise InputError(
            f"{entry.label_file}: {label_count:,} labels, but video {entry.name} has {rows:,} rows "
            f"of features. {io.length_advice(label_count, rows, fps)}"
        )
    notes.add(kind, f"{entry.name} (labels {label_count:,}, rows {rows:,})")
    return None if kind == "skipped" else labels.cut(rows)


def _rows_from_duration(entry: VideoEntry, fps: float) -> int | None:
    video = probe_if_installed(entry.video_file) if entry.video_file else None
    duration = video.duration if video else entry.duration
    if not duration or not math.isfinite(duration):
        return None
    return max(math.ceil(duration * fps - _ROUNDING), 1)

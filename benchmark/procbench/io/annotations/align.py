"""Lays an annotation on a video's rows, and checks that the two fit."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from procbench.errors import InputError
from procbench.io.annotations.annotation import EMPTY_LABELS, Annotation, overlap_heavily
from procbench.io.annotations.options import LabelOptions
from procbench.io.labels import Labels
from procbench.io.limits import FAR, MAX_ROWS, lengths_agree
from procbench.io.spans import Span

FrameTimes = Callable[[], NDArray[np.float64] | None]

_ROUNDING = 1e-6
_MIN_ROWS_TO_JUDGE = 8
_MIN_SPANS_TO_JUDGE = 4
_MISSING_VALUES = {"NA", "nan", "NaN", "#N/A"}


def align_annotation(
    annotation: Annotation,
    options: LabelOptions,
    *,
    rows: int | None = None,
    fps: float | None = None,
    frame_times: FrameTimes | None = None,
    mismatch: str = "error",
) -> Annotation | None:
    r"""Bring an annotation to a video's rows or to seconds, and check that it fits the video.

    Args:
        annotation: As `read_label_file` gives it.
        options: What the user stated about it.
        rows: The video's length, if known.
        fps: Its rows a second. If unknown, 1 is assumed.
        frame_times: Gives the start of each frame of the video file in seconds, and the last
            one's end. It is called only if needed.
        mismatch: What to do if spans end far past the video: "error", "trim" or "skip".

    Returns:
        An annotation with either `labels` at the rate of the rows or `spans` in seconds, and with
        `notes` on what was assumed. Neither is cut to `rows`. None if the video is to be skipped.

    Raises:
        InputError: Frames have no known rate, or spans can't be meant for such a video.

    Example:
        >>> _ = Path("a.csv").write_text("step,start_frame,end_frame\nboil,1,50\n")
        >>> (annotation,) = io.read_label_file(Path("a.csv"))
        >>> io.align_annotation(annotation, io.LabelOptions(frame_rate=25)).spans
        (Span(name='boil', start=0.0, end=2.0),)
    """
    labels = annotation.labels
    if labels is not None and not _is_placed_by_time(annotation, options, rows, fps, frame_times):
        if annotation.spans:
            annotation = replace(annotation, spans=())
        return _align_labels(annotation, labels, options, rows, fps, frame_times)
    annotation = replace(annotation, labels=None)
    if annotation.unit == "frames":
        annotation = _in_seconds(annotation, options, rows, fps, frame_times)
    annotation = _close_spans(annotation, 0 if rows is None else rows / (fps or 1))
    annotation = _check_timeline(annotation)
    if rows is None or not annotation.spans:
        return annotation
    return _check_spans(annotation, rows, fps, mismatch)


def _is_placed_by_time(
    annotation: Annotation,
    options: LabelOptions,
    rows: int | None,
    fps: float | None,
    frame_times: FrameTimes | None,
) -> bool:
    """Whether labels that each have a time or frame need it, as they are not one for each row."""
    if not annotation.spans or annotation.labels is None:
        return False
    if rows is None:
        return annotation.unit != "frames" or options.frame_rate is not None
    # Too few labels that reach the last row lack the first rows, and would shift if counted.
    last_row = annotation.spans[-1].end * (1 if annotation.unit == "frames" else fps or 1)
    if len(annotation.labels.ids) < rows - 1 and abs(last_row - rows) <= 1:
        return True
    if _is_one_a_row(len(annotation.labels.ids), rows):
        return False
    return annotation.unit != "frames" or options.frame_rate is not None or frame_times is not None


def _is_one_a_row(labels: int, rows: int) -> bool:
    return abs(labels - rows) <= max(1, rows / 100)


def _align_labels(
    annotation: Annotation,
    labels: Labels,
    options: LabelOptions,
    rows: int | None,
    fps: float | None,
    frame_times: FrameTimes | None,
) -> Annotation:
    if len(labels.ids) >= _MIN_ROWS_TO_JUDGE and len(labels.names) > 0.8 * len(labels.ids):
        annotation = _noted(
            annotation,
            "Nearly every row has a label of its own; if the lines hold more than a label, give "
            "them a header or pass -o columns",
        )
    for name in sorted(_MISSING_VALUES.intersection(labels.names)):
        note = f"The label {name} was read as a step; for background, leave the label empty"
        annotation = _noted(annotation, note)
    if len(labels.ids) == rows:
        return annotation
    for reading in annotation._other_readings:
        if len(reading.ids) == rows:
            notes = (EMPTY_LABELS,) if (reading.ids < 0).any() else ()
            return replace(annotation, labels=reading, notes=notes)

    sampled = _sample(labels, options, rows, fps, frame_times)
    if sampled is not None:
        note = "Labels for every frame were sampled at the features' rate"
        return _noted(replace(annotation, labels=sampled), note)
    return annotation


def _sample(
    labels: Labels,
    options: LabelOptions,
    rows: int | None,
    fps: float | None,
    frame_times: FrameTimes | None,
) -> Labels | None:
    """The label in the middle of each row, if the labels are known to have another rate."""
    count, rate = len(labels.ids), options.label_fps
    if rate is not None:
        if rate == "fit":
            labels_a_row = count / (rows or count)
        else:
            # Without features and their rate, the labels are the rows.
            labels_a_row = rate / (fps or (rate if rows is None else 1))
        length = max(round(count / labels_a_row), 1)
        is_nearer_as_it_is = rows is not None and abs(count - rows) < abs(length - rows)
        if labels_a_row == 1 or is_nearer_as_it_is or length > MAX_ROWS:
            return None
        chosen = ((np.arange(length) + 0.5) * labels_a_row + _ROUNDING).astype(int)
        return Labels(labels.names, labels.ids.take(chosen, mode="clip"))

    # Finding the frame times reads the whole video file.
    if rows is None or frame_times is None or _is_one_a_row(count, rows):
        return None
    times = frame_times()
    if times is None or not lengths_agree(count, len(times) - 1):
        return None
    video_rows = times[-1] * (fps or 1)
    is_same_rate = abs(video_rows / (len(times) - 1) - 1) < 0.01
    if is_same_rate or not lengths_agree(rows, round(video_rows)):
        return None
    middles = (np.arange(rows) + 0.5) / (fps or 1)
    chosen = np.searchsorted(times, middles + _ROUNDING, side="right") - 1
    return Labels(labels.names, labels.ids.take(chosen, mode="clip"))


def _in_seconds(
    annotation: Annotation,
    options: LabelOptions,
    rows: int | None,
    fps: float | None,
    frame_times: FrameTimes | None,
) -> Annotation:
    """Spans of frames as spans of seconds."""
    if not annotation.spans:
        return replace(annotation, unit="seconds")
    lowest = min(span.start for span in annotation.spans)
    first = options.first_frame if annotation._first_frame is None else annotation._first_frame
    if first is None:
        first = 0 if lowest == 0 else 1
        if lowest > 0:
            note = "Frames were counted from 1; if they count from 0, pass -o first_frame=0"
            annotation = _noted(annotation, note)
    if lowest < first:
        raise InputError(f"{annotation.path}: it has a frame 0, but frames count from {first}.")
    # A format that fixes its first frame also includes a span's last.
    end_frame = options.end_frame if annotation._first_frame is None else "inclusive"
    past_end = 0 if end_frame == "exclusive" else 1
    if end_frame is None and any(a.end == b.start for a, b in pairwise(annotation.spans)):
        note = "A span's end was read as its last frame; if not, pass -o end_frame=exclusive"
        annotation = _noted(annotation, note)
    frames = np.array([(s.start - first, s.end - first + past_end) for s in annotation.spans])
    last = frames[np.isfinite(frames)].max()

    times = frame_times() if frame_times and options.frame_rate is None else None
    if options.frame_rate is not None:
        seconds = frames / options.frame_rate
    elif times is not None:
        count = len(times) - 1
        if last > count and not lengths_agree(int(last), count):
            raise InputError(
                f"{annotation.path}: it reaches frame {last:,.0f}, but the video has {count:,}. If "
                "it counts frames at another rate, pass -o frame_rate=N."
            )
        seconds = np.interp(frames, np.arange(len(times)), times)
    elif (rows is None and fps is None) or (rows is not None and abs(last - rows) <= 1):
        seconds = frames / (fps or 1)
        annotation = _noted(annotation, "Each frame was read as a row; if not, pass -o frame_rate")
    else:
        raise InputError(
            f"{annotation.path}: the spans count frames, whose rate is unknown. Pass "
            f"-o frame_rate=N (frames a second; {fps or 1:g} if each frame is a row), or put "
            "`frame_rate: N` in dataset.yaml."
        )
    spans = [
        Span(span.name, start, end)
        for span, (start, end) in zip(annotation.spans, seconds.tolist(), strict=True)
    ]
    return replace(annotation, spans=tuple(spans), unit="seconds")


def _close_spans(annotation: Annotation, video_end: float) -> Annotation:
    spans = [
        replace(span, end=max(span.start, video_end)) if math.isinf(span.end) else span
        for span in annotation.spans
    ]
    return replace(annotation, spans=tuple(spans))


def _check_timeline(annotation: Annotation) -> Annotation:
    spans = annotation.spans
    if 2 * sum(span.start == span.end for span in spans) > len(spans) > 1:
        note = "Most spans have no length, so each labels one row; if not, pass -o columns"
        return _noted(annotation, note)
    if len(spans) >= _MIN_SPANS_TO_JUDGE and overlap_heavily(spans):
        return _noted(
            annotation,
            "The spans overlap heavily, and a row takes the one that starts later; if they are of "
            "several videos or annotators, name that column `video` or `tier`",
        )
    return annotation


def _check_spans(
    annotation: Annotation, rows: int, fps: float | None, mismatch: str
) -> Annotation | None:
    length = rows / (fps or 1)
    end = max(span.end for span in annotation.spans)
    advice = []
    if annotation.unit is None:
        advice.append("if they don't count seconds, pass -o unit=frames or -o unit=milliseconds")
    if fps is None:
        advice.append("1 row a second was assumed, so give the features' rate by -o fps=N")

    if end > FAR * length:
        loses_spans = any(span.start >= length for span in annotation.spans)
        if advice and loses_spans and mismatch == "skip":
            return None
        if advice and loses_spans and mismatch == "error":
            raise InputError(
                f"{annotation.path}: the spans end at {end:g} s, {end / length:.3g} times the "
                f"video's length of {length:g} s; {'; '.join(advice)}. If they are right, "
                "-o mismatch=trim cuts them."
            )
        return _noted(annotation, "; ".join(["Spans end far past the video", *advice]))
    if end < length / 20 or (fps is None and end < length / FAR):
        advice = advice or ["check their unit and the features' rate"]
        return _noted(annotation, "; ".join(["Spans cover only the video's start", *advice]))
    if annotation.unit is None and follow_as_frames(annotation.spans):
        note = "Spans that follow each other like frames were read as seconds; -o unit settles it"
        return _noted(annotation, note)
    return annotation


def follow_as_frames(spans: Sequence[Span]) -> bool:
    """Whether each span starts at the whole number after the end of the one before."""
    gaps = {other.start - one.end for one, other in pairwise(spans)}
    return gaps == {1} and spans[0].start <= 1 and all(span.end % 1 == 0 for span in spans)


def _noted(annotation: Annotation, note: str) -> Annotation:
    return replace(annotation, notes=(*annotation.notes, note))

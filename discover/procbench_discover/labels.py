"""The spans that the user gives: files under --labels, and edited files of the output."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from procbench import InputError, Video, io
from procbench_discover.clock import format_clock
from procbench_discover.matching import match_videos
from procbench_discover.naming import shared_seconds
from procbench_discover.procedure import Procedure
from procbench_discover.spreadsheets import without_quote
from procbench_discover.timeline import GivenLabels, is_background
from procbench_leaderboard.text import first_few

_OTHER_FILES = ("config", "extraction", "license", "notes", "readme")
_MIN_COVERAGE = 0.5
"""Spans that cover less of a recording are examples, and say nothing about the time between."""
_MAX_PAUSE = 0.15
"""A gap of a larger share of a recording is a part that wasn't labelled, and not a pause."""
_MAX_OVERRUN = 0.05
_MAX_OVERRUN_SECONDS = 2.0


@dataclass(frozen=True)
class LabelFile:
    """What one file says about one recording."""

    path: Path
    video: str
    spans: tuple[io.Span, ...]
    is_edit: bool = False
    """Whether it is a file of the output, which speaks of the whole recording."""
    is_matched: bool = True
    """If not, `video` is none of the recordings yet, and the spans label nothing."""


def read_spans_by_video(
    path: Path, videos: Sequence[Video] = (), options: Mapping[str, Any] | None = None
) -> dict[str, tuple[io.Span, ...]]:
    """As `io.read_video_spans`, without the quotes that our CSV files put before formulas."""
    found = {}
    for video, spans in io.read_video_spans(path, videos, options).items():
        found[without_quote(video)] = tuple(
            replace(span, name=without_quote(span.name)) for span in spans
        )
    return found


def find_label_files(
    source: Path, videos: Sequence[Video], options: Mapping[str, Any]
) -> tuple[list[LabelFile], list[str]]:
    """What a file, or the files in a folder, say about these videos. Also notes on the rest."""
    folder = source if source.is_dir() else source.parent
    paths = sorted(source.rglob("[!.]*")) if source.is_dir() else [source]
    found = []
    unused = []
    unknown_by_file = {}
    notes = []
    for path in filter(Path.is_file, paths):
        file_name = path.relative_to(folder).as_posix()
        if path != source and not _may_hold_labels(path):
            unused.append(file_name)
            continue
        matches, unknown = match_videos(path, folder, videos, options)
        # The reader needs each video under the name that the file has for it.
        renamed = [replace(video, name=name) for name, video in matches.items()]
        spans_by_video = read_spans_by_video(path, renamed, options)
        for name, spans in spans_by_video.items():
            if name in matches:
                found.append(LabelFile(path, matches[name].name, spans))
        for name, video_name in unknown.items():
            spans = spans_by_video.get(name, ())
            found.append(LabelFile(path, video_name, spans, is_matched=False))
        if path.parent != folder and path.stem in matches:
            video = matches[path.stem]
            if "/" in video.name and video.group not in path.parts:
                notes.append(f"{file_name} is taken for {video.name}, the only one of that name.")
        if unknown:
            unknown_by_file[file_name] = list(unknown.values())
    if unknown_by_file:
        names = [name for unknown in unknown_by_file.values() for name in unknown]
        notes.append(_note_on_unknown(first_few(list(unknown_by_file)), names))
    if not any(file.is_matched for file in found):
        cause = f"{notes[0]} " if notes else ""
        raise InputError(
            f"--labels {source} has no spans for any of the recordings. {cause}Name each file "
            f"after its recording, as in {videos[0].name}.csv, with the columns step, start and "
            "end."
        )
    if unused:
        notes.append(f"Not used as labels, being of another kind: {first_few(unused)}.")
    return found, notes


def choose_labels(
    files: Sequence[LabelFile], videos: Sequence[Video], earlier: Procedure | None
) -> tuple[dict[str, GivenLabels], list[str]]:
    """Each recording's labels, from its newest file. Also notes that say what was taken."""
    files_by_video = defaultdict(list)
    for file in sorted(files, key=lambda file: file.path.stat().st_mtime_ns):
        if file.is_matched:
            files_by_video[file.video].append(file)
    labels = {}
    notes = []
    for video in videos:
        if video.name not in files_by_video:
            continue
        *older, newest = files_by_video.pop(video.name)
        seconds = video.rows / video.fps
        _check_length(newest, seconds, earlier)
        given = GivenLabels(newest.spans, is_whole=True)
        if not newest.is_edit:
            given = _with_pauses(newest.spans, seconds)
        labels[video.name] = given
        notes += _notes_on_overlaps(newest)

        overruled = [file.path for file in older if file.spans != newest.spans]
        if overruled:
            first, *others = _distinct_names([newest.path, *overruled])
            notes.append(
                f"For {video.name}, {first} counts, as it is newer than {first_few(others)}."
            )
    whole = [name for name, given in labels.items() if given.is_whole]
    partial = [name for name, given in labels.items() if not given.is_whole]
    if whole:
        notes.append(f"Labelled by you: {first_few(whole)}.")
    if partial:
        notes.append(f"Labelled by you in part, and elsewhere by the method: {first_few(partial)}.")
    for name, unmatched in files_by_video.items():
        path = unmatched[-1].path
        if any(file.path == path and file.video in labels for file in files):
            notes.append(_note_on_unknown(path.name, [name]))
        else:
            notes.append(f"{path.name} is kept but not used: {name} is not among these.")
    return labels, notes


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """The files' names, with their folders if two are alike."""
    names = [path.name for path in paths]
    if len(set(names)) == len(names):
        return names
    return [f"{path.absolute().parent.name}/{path.name}" for path in paths]


def _may_hold_labels(path: Path) -> bool:
    """An array is taken for features, as labels may lie beside the recordings."""
    suffix = path.suffix.lower()
    is_label_format = suffix in io.format_suffixes("labels") and suffix != ".npy"
    return is_label_format and path.stem.lower() not in _OTHER_FILES


def _note_on_unknown(file_name: str, videos: Sequence[str]) -> str:
    verb = "is" if len(videos) == 1 else "are"
    return (
        f"{first_few(videos)} {verb} not among the recordings, so those spans in {file_name} "
        "are not used."
    )


def _notes_on_overlaps(file: LabelFile) -> list[str]:
    """Steps may run at once, so the spans stand. But mostly only one side of a cut was moved."""
    spans = [span for span in file.spans if not is_background(span.name)]
    spans.sort(key=lambda span: span.start)
    overlaps = []
    for index, first in enumerate(spans):
        for second in spans[index + 1 :]:
            if second.start >= first.end:
                break
            seconds = round(shared_seconds(first, second), 3)
            if seconds > 0:
                at = format_clock(second.start)
                overlaps.append(f"{first.name} and {second.name} for {seconds:g} s from {at}")
    if not overlaps:
        return []
    return [
        f"In {file.path.name}, spans of {file.video} overlap: {first_few(overlaps)}. That time "
        "counts for both, so the steps' times may add up to more than the cycle's."
    ]


def _check_length(file: LabelFile, seconds: float, earlier: Procedure | None) -> None:
    tolerance = max(_MAX_OVERRUN_SECONDS, _MAX_OVERRUN * seconds)
    end = max((span.end for span in file.spans), default=0)
    if end > seconds + tolerance:
        raise InputError(
            f"{file.path} runs to {format_clock(end)}, but {file.video} ends at "
            f"{format_clock(seconds)}. Times are in seconds, and feature files may need --fps."
        )
    if not file.is_edit or earlier is None:
        return
    for timeline in earlier.timelines:
        # Cameras number their files alike.
        if timeline.name == file.video and abs(timeline.seconds - seconds) > tolerance:
            raise InputError(
                f"{file.path} was edited for a recording of {format_clock(timeline.seconds)}, but "
                f"{file.video} now lasts {format_clock(seconds)}. "
                "Move it away, or use another --out."
            )


def _with_pauses(spans: tuple[io.Span, ...], seconds: float) -> GivenLabels:
    """Mark as background the gaps that are pauses, and not parts that were left unlabelled."""
    gaps = []
    reached = 0.0
    for start, end in sorted([*((span.start, span.end) for span in spans), (seconds, seconds)]):
        if start > reached:
            gaps.append(io.Span(io.DEFAULT_BACKGROUND[0], reached, start))
        reached = max(reached, end)
    uncovered = sum(gap.end - gap.start for gap in gaps)
    if uncovered > (1 - _MIN_COVERAGE) * seconds:
        return GivenLabels(spans, is_whole=False)
    pauses = [gap for gap in gaps if gap.end - gap.start <= _MAX_PAUSE * seconds]
    return GivenLabels((*spans, *pauses), is_whole=len(pauses) == len(gaps))

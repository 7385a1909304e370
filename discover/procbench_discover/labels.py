"""The spans that the user gives: files under --labels, and edited files of the output."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from procbench import InputError, Video, io
from procbench_discover.clock import format_clock
from procbench_discover.procedure import Procedure
from procbench_discover.timeline import GivenLabels
from procbench_leaderboard.render.escape import csv_cell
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
    key: str
    """What tells the file from others at a later run, also if its folder has moved."""
    video: str
    spans: tuple[io.Span, ...]
    is_edit: bool = False
    """Whether it is a file of the output, which speaks of the whole recording."""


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
    for path in filter(Path.is_file, paths):
        file_name = path.relative_to(folder).as_posix()
        if path != source and not _may_hold_labels(path):
            unused.append(file_name)
            continue
        matches = _match_videos(path, file_name, videos, options)
        # The reader needs each video under the name that the file has for it.
        renamed = [replace(video, name=name) for name, video in matches.items()]
        for name, spans in read_spans_by_video(path, renamed, options).items():
            if name in matches:
                found.append(LabelFile(path, f"labels/{file_name}", matches[name].name, spans))
            else:
                unused.append(file_name if name == path.stem else f"{name} in {file_name}")
    if not found:
        raise InputError(
            f"--labels {source} has no spans for any of the recordings. Name each file after its "
            f"recording, as in {videos[0].name}.csv, with the columns step, start and end."
        )
    if unused:
        return found, [f"Not used, as they label none of the recordings: {first_few(unused)}."]
    return found, []


def choose_labels(
    files: Sequence[LabelFile], videos: Sequence[Video], earlier: Procedure | None
) -> tuple[dict[str, GivenLabels], list[str]]:
    """Each recording's labels, from its newest file. Also notes that say what was taken."""
    files_by_video = defaultdict(list)
    for file in sorted(files, key=lambda file: file.path.stat().st_mtime_ns):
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

        overruled = [file.path.name for file in older if file.spans != newest.spans]
        if overruled:
            notes.append(
                f"For {video.name}, {newest.path.name} counts, as it is newer than "
                f"{first_few(overruled)}."
            )
    whole = [name for name, given in labels.items() if given.is_whole]
    partial = [name for name, given in labels.items() if not given.is_whole]
    if whole:
        notes.append(f"Labelled by you: {first_few(whole)}.")
    if partial:
        notes.append(f"Labelled by you in part, and elsewhere by the method: {first_few(partial)}.")
    for name, unmatched in files_by_video.items():
        notes.append(f"{unmatched[-1].path.name} is kept but not used: {name} is not among these.")
    return labels, notes


def without_quote(text: str) -> str:
    """Undoes the quote that keeps a spreadsheet from taking a name for a formula."""
    return text[1:] if csv_cell(text[1:]) == text else text


def _may_hold_labels(path: Path) -> bool:
    """An array is taken for features, as labels may lie beside the recordings."""
    suffix = path.suffix.lower()
    is_label_format = suffix in io.format_suffixes("labels") and suffix != ".npy"
    return is_label_format and path.stem.lower() not in _OTHER_FILES


def _match_videos(
    path: Path, file_name: str, videos: Sequence[Video], options: Mapping[str, Any]
) -> dict[str, Video]:
    """The recordings that a file labels, under the names that it has for them."""
    by_name = {video.name: video for video in videos}
    stated = io.LabelOptions.parse(options, kind="label option")
    names = [each.video or "" for each in io.read_label_file(path, stated, by_name)]
    own_name = unicodedata.normalize("NFC", file_name.rpartition(".")[0])
    matches = {}
    for name in map(without_quote, names):
        match = None
        if len(names) == 1 and (name not in by_name or name == own_name.rpartition("/")[2]):
            match = _match_name(own_name, by_name, path)
        match = match or _match_name(name, by_name, path)
        if match is not None:
            matches[name] = by_name[match]
    return matches


def _match_name(name: str, videos: Collection[str], path: Path) -> str | None:
    """A label's name may have more or fewer folders than the recording's."""
    with_fewer_folders = [video for video in videos if f"/{name}".endswith(f"/{video}")]
    if with_fewer_folders:
        return max(with_fewer_folders, key=len)
    with_more_folders = [video for video in videos if video.endswith(f"/{name}")]
    if len(with_more_folders) > 1:
        raise InputError(
            f"{path} may be for any of {first_few(with_more_folders)}. "
            "Put it into a subfolder that is named as the recording's is."
        )
    return next(iter(with_more_folders), None)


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

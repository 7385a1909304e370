"""What a label file says of one video, before it is laid on the video's rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from procbench.errors import InputError
from procbench.io.annotations.options import LabelOptions
from procbench.io.labels import Labels, label_name
from procbench.io.limits import FAR, MAX_NAME_LENGTH
from procbench.io.spans import Span
from procbench.io.text import composed

SpanUnit = Literal["seconds", "frames"]

EMPTY_LABELS = "Empty labels were read as background"

_MEDIA_ENDING = re.compile(
    r"\.(3gp|avi|eaf|flv|m4[av]|mkv|mov|mp[34g]|mpeg|m2?ts|mxf|ogv|ts|wav|webm|wmv)(\?.*)?$", re.I
)
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
# A tier can't hold spans that overlap, so those go on in "steps 2".
_STEP_TIER = re.compile(r"steps?( \d+)?", re.I)


@dataclass(frozen=True, eq=False)
class Annotation:
    """What a label file says of one video. `align_annotation` lays it on the video's rows."""

    path: Path
    """The file."""
    _: KW_ONLY
    video: str | None = None
    """The video's name, where the file gives it."""
    labels: Labels | None = None
    """A label for each line, where the file has that form."""
    spans: tuple[Span, ...] = ()
    """The spans, in `unit`. An infinite end is the video's end."""
    unit: SpanUnit | None = None
    """None if neither the file nor an option gives it, so that seconds are assumed."""
    notes: tuple[str, ...] = ()
    """What was assumed in reading it. Each is a sentence without its full stop."""
    _first_frame: int | None = None
    _other_readings: tuple[Labels, ...] = ()


class Entry(NamedTuple):
    """One span of a file that may hold several videos and tiers."""

    video: str | None
    tier: str | None
    span: Span
    unit: SpanUnit | None = "seconds"


def group_entries(
    path: Path, entries: Sequence[Entry], options: LabelOptions, videos: Iterable[str | None] = ()
) -> list[Annotation]:
    """An annotation for each video, from one tier. `videos` get one even without entries."""
    tiers = choose_tiers([entry.tier for entry in entries if entry.span.name], path, options)
    by_video: dict[str | None, list[Entry]] = defaultdict(list, {video: [] for video in videos})
    for entry in entries:
        if entry.tier in tiers:
            by_video[entry.video].append(entry)
    annotations = []
    for video, own in by_video.items():
        units = {entry.unit for entry in own}
        if len(units) > 1:
            raise InputError(f"{path}: some spans count frames and others seconds.")
        spans = [checked_span(entry.span, path) for entry in own]
        named = tuple(span for span in spans if span.name)
        notes = (EMPTY_LABELS,) if len(named) < len(spans) else ()
        unit = units.pop() if units else "seconds"
        annotations.append(Annotation(path, video=video, spans=named, unit=unit, notes=notes))
    return annotations


def checked_span(span: Span, path: Path) -> Span:
    if len(span.name) > MAX_NAME_LENGTH:
        raise InputError(f"{path}: a label is longer than {MAX_NAME_LENGTH:,} characters.")
    if not 0 <= span.start <= span.end or span.start == float("inf"):
        raise InputError(f"{path}: {span.name!r} can't run from {span.start:g} to {span.end:g}.")
    return replace(span, name=label_name(span.name))


def overlap_heavily(spans: Sequence[Span]) -> bool:
    """Whether the spans together last far longer than the time that they cover."""
    total = covered = reached = 0.0
    for span in sorted(spans, key=lambda span: span.start):
        total += span.end - span.start
        covered += max(span.end - max(span.start, reached), 0)
        reached = max(reached, span.end)
    return total > FAR * covered


def choose_tiers(
    tiers: Iterable[str | None], path: Path, options: LabelOptions
) -> Collection[str | None]:
    """The tiers that hold the steps. In a file without tiers, that is the tier None."""
    known = [tier for tier in dict.fromkeys(tiers) if tier is not None]
    if not known or (options.tier is None and len(known) == 1):
        return {*known, None}
    if options.tier is None:
        matches = [tier for tier in known if _STEP_TIER.fullmatch(tier)]
    else:
        matches = [tier for tier in known if composed(tier) == composed(options.tier)]
    if matches:
        return set(matches)
    cause = "several tiers" if options.tier is None else f"no tier {options.tier!r}"
    raise InputError(
        f"{path}: it has {cause}. Name the one with the steps by -o tier=NAME, out of "
        f"{', '.join(map(repr, known[:20]))}."
    )


def has_media_ending(text: str) -> bool:
    return _MEDIA_ENDING.search(text) is not None


def name_videos(annotations: Sequence[Annotation], known: Collection[str]) -> list[Annotation]:
    """Give each annotation of one file the name of its video, a `known` one if any fits."""
    named: dict[str, Annotation] = {}
    for annotation in annotations:
        path = annotation.path
        stem = composed(path.stem)
        stated = composed(annotation.video or stem)
        # The video's path or address, and each of its tails down to the bare name.
        parts = re.split(r"[/\\]|\?d=", _MEDIA_ENDING.sub("", stated))[-8:]
        candidates = [stated, *("/".join(parts[first:]) for first in range(len(parts)))]
        # Label Studio puts a code before an upload's name, and ActivityNet's files have v_.
        candidates += [_UPLOAD_PREFIX.sub("", parts[-1]), f"v_{parts[-1]}"]
        if len(annotations) == 1:
            candidates = [stem, composed(path.name), *candidates]
        fallback = parts[-1] if has_media_ending(stated) else stated
        name = next((name for name in candidates if name in known), fallback)
        if name in named:
            raise InputError(f"{path}: two of its videos are named {name}. Rename one.")
        named[name] = replace(annotation, video=name)
    return list(named.values())

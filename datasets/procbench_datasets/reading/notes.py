"""What loading did to which videos, and how results and `data check` say so."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from procbench_datasets.reading.entry import ASSUMED_FPS

NoteKind = Literal[
    "trimmed",
    "forced",
    "skipped",
    "gaps",
    "transposed",
    "assumed",
    "open-ended",
    "no features",
    "no labels",
    "ignored",
]

# The kinds that get a sentence in `Dataset.notes`, where {} is the number of videos.
_SENTENCES: dict[NoteKind, str] = {
    "trimmed": "Features and labels differed slightly in length in {}; cut to the shorter.",
    "forced": "Features and labels differed much in length in {}; cut to the shorter.",
    "skipped": "Left out {} whose features and labels differ much in length.",
    "gaps": "Spans end far from the end of the features in {}; cut or padded with background.",
    "transposed": "Features were saved as width x rows in {}; transposed.",
    "assumed": f"Without features, labels in seconds use {ASSUMED_FPS:g} rows a second in {{}}.",
    "open-ended": "The last span stands for the unknown end of {}.",
}

# The kinds whose videos are named in `Dataset.details`.
_LISTED: tuple[NoteKind, ...] = (
    "trimmed",
    "forced",
    "skipped",
    "gaps",
    "no features",
    "no labels",
    "ignored",
)


class VideoNotes:
    """For each kind of note, the videos that it applies to."""

    def __init__(self) -> None:
        self._videos: dict[NoteKind, list[str]] = defaultdict(list)
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def add(self, kind: NoteKind, video: str) -> None:
        self._videos[kind].append(video)

    def add_remarks(self, remarks: Iterable[str], video: str) -> None:
        """Add what a reader of files assumed, as sentences without their full stops."""
        for remark in remarks:
            self._remarks[remark].append(video)

    def sentences(self) -> list[str]:
        remarks = [f"{text} ({_some(videos)})." for text, videos in self._remarks.items()]
        return remarks + [
            sentence.format(counted(len(self._videos[kind])))
            for kind, sentence in _SENTENCES.items()
            if kind in self._videos
        ]

    def details(self) -> dict[str, str]:
        return {kind: ", ".join(self._videos[kind]) for kind in _LISTED if kind in self._videos}


def _some(videos: list[str]) -> str:
    return (
        f"video {videos[0]}" if len(videos) == 1 else f"{len(videos):,} videos, such as {videos[0]}"
    )


def counted(number: int, noun: str = "video") -> str:
    """Such as "1 video" or "1,712 videos"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"

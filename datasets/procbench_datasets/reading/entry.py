"""What an adapter reports of one video."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from procbench import Caption, Ints, io
from procbench_datasets.reading.matrices import FeatureMatrix

ASSUMED_FPS = 3.0
"""Rows a second, where labels are in seconds and nothing gives a rate."""


@dataclass(frozen=True, kw_only=True)
class VideoEntry:
    """One video's files and facts as they were found, before any length is checked."""

    task: str
    name: str
    labels: io.Labels | Sequence[io.Span] | None = None
    """A label for each row, or spans in seconds."""
    label_file: Path | None = None
    annotation: io.Annotation | None = None
    """Where `labels` are a user's and still need `io.align_annotation`, all that was read."""
    features: FeatureMatrix | None = None
    fps: float | None = None
    """Rows a second, if known."""
    duration: float | None = None
    """In seconds, if known."""
    spans_reach_end: bool = False
    """Whether the dataset labels each video up to its end."""
    segment_rows: int = 1
    superframes: Ints | None = None
    narration: tuple[Caption, ...] = ()
    group: str | None = None
    video_file: Path | None = None


def rows_in(seconds: float, fps: float) -> int:
    """The number of rows closest to a length of time, and at least one."""
    return max(round(seconds * fps), 1)

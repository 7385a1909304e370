"""What an adapter returns: videos, their truth, and what results must say about them."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from procbench.contracts.arrays import Floats, Ints
from procbench.errors import InputError


@dataclass(frozen=True)
class Caption:
    """Words spoken between two times."""

    start: float
    """When they start, in seconds."""
    end: float
    """When they end, in seconds."""
    text: str
    """The words, without markup."""
    parsed: bool = False
    """Whether `text` is already one "verb object" token, as in Inria's token files."""


class _ReaderDigest(str):
    """A digest that knows which reader it stands for."""

    read: Callable[[], Floats] | None


@dataclass(frozen=True, eq=False)
class Video:
    """A sequence of rows, one for each feature vector. It holds no truth."""

    name: str
    """Unique within its task."""
    rows: int
    """Its length in rows."""
    fps: float = 1.0
    """Rows a second."""
    _: KW_ONLY
    read: Callable[[], Floats] | None = None
    """Reads the rows x width features. None where the dataset has only labels."""
    segment_rows: int = 1
    """Rows a segment, where there are no superframes."""
    superframes: Ints | None = None
    """The first row of each superframe, where the dataset has them."""
    narration: tuple[Caption, ...] = ()
    """What is said in it, in time order."""
    group: str | None = None
    """The person, where known."""
    sources: tuple[Path, ...] = ()
    """The files that `read` opens, so that unchanged ones needn't be hashed again."""
    thumbnail: Callable[[float], bytes] | None = None
    """Gives a small JPEG of the picture at a time in seconds, where there is a video file."""
    frame_times: Callable[[], NDArray[np.float64] | None] | None = None
    """Gives the start of each frame and the last one's end in seconds, from a video file."""
    has_known_end: bool = True
    """False where only its last labelled span tells its length."""
    digest: str | None = None
    """Stands for the features in cache keys. The harness sets it. It belongs to `read`: a copy
    of the video with another reader has none."""

    def __post_init__(self) -> None:
        if isinstance(self.digest, _ReaderDigest):
            if self.digest.read is not self.read:
                object.__setattr__(self, "digest", None)
        elif self.digest is not None:
            digest = _ReaderDigest(self.digest)
            digest.read = self.read
            object.__setattr__(self, "digest", digest)

    @classmethod
    def from_features(cls, name: str, features: ArrayLike, **details: Any) -> Self:
        """Make a video whose features are already in memory.

        Args:
            name: The video's name.
            features: Its rows x width features.
            **details: Any other field, such as `fps` or `group`.

        Returns:
            A video with as many rows as `features`.

        Example:
            >>> video = procbench.Video.from_features("a", [[1], [3], [8]], segment_rows=2)
            >>> video.rows, video.segments
            (3, 2)
            >>> video.segment_features().tolist()
            [[2.0], [8.0]]
            >>> video.expand([4, 7]).tolist()
            [4, 4, 7]
        """
        array = np.asarray(features, dtype=np.float32)
        return cls(name, len(array), read=array.copy, **details)

    def features(self) -> Floats:
        """Read the features, anew at each call.

        Returns:
            A rows x width float32 array.

        Raises:
            InputError: The video has no features.
        """
        if self.read is None:
            raise InputError(f"Video {self.name} has no features.")
        return np.asarray(self.read(), dtype=np.float32)

    @property
    def bounds(self) -> Ints:
        """Segment i covers rows bounds[i] to bounds[i + 1] - 1: a superframe, or else a block."""
        if self.superframes is None:
            return np.append(np.arange(0, self.rows, self.segment_rows), self.rows)
        return np.union1d(np.clip(self.superframes, 0, self.rows), [0, self.rows]).astype(int)

    @property
    def segments(self) -> int:
        """The number of segments."""
        return len(self.bounds) - 1

    def segment_features(self) -> Floats:
        """Read the features, and average them over each segment.

        Returns:
            A segments x width float32 array.
        """
        features, bounds = self.features(), self.bounds
        sizes = np.diff(bounds)
        # One pass for each offset: several times faster than np.add.reduceat on wide rows.
        means: Floats = features[bounds[:-1]]
        for offset in range(1, sizes.max()):
            longer = np.flatnonzero(sizes > offset)
            # A slice spares a copy where every segment reaches this offset.
            where = slice(None) if len(longer) == len(sizes) else longer
            means[where] += features[bounds[longer] + offset]
        means /= sizes[:, None]
        return means

    def expand(self, per_segment: ArrayLike) -> Ints:
        """Give each row the id of its segment.

        Args:
            per_segment: An id for each segment.

        Returns:
            An id for each row.
        """
        return np.repeat(np.asarray(per_segment), np.diff(self.bounds))


@dataclass(frozen=True, eq=False)
class Task:
    """The videos of one job, and which step each of their rows shows."""

    name: str
    """Unique within its dataset."""
    videos: tuple[Video, ...]
    """At least one video."""
    truth: tuple[Ints, ...] | None = None
    """For each video, an index into `steps` or BACKGROUND for each row. None if unlabelled."""
    steps: tuple[str, ...] = ()
    """The names of the steps that hold a row in some video."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Tasks, and the facts about them that every result repeats."""

    tasks: tuple[Task, ...]
    """Empty where an adapter found none of its data."""
    _: KW_ONLY
    features: str = ""
    """A short name for the feature set, such as "i3d-2048". Empty without features."""
    synthetic: bool = False
    """Whether the data is generated, and not recorded."""
    supervised_features: bool = False
    """Whether the features come from a network that was trained on this dataset's labels."""
    background: tuple[str, ...] = ()
    """The label names that were read as background."""
    notes: tuple[str, ...] = ()
    """What a reader of the scores should know, such as coverage. Stored, so no absolute paths."""
    problems: tuple[str, ...] = ()
    """One message for each file that couldn't be used. Any of them stops a run."""
    details: Mapping[str, str] = field(default_factory=dict)
    """What only `procbench data check` prints, such as the layout found."""
    unused_files: Mapping[str, str] = field(default_factory=dict)
    """The reason why each file wasn't used, by its path in the dataset's folder."""
    label_options: Mapping[str, Any] = field(default_factory=dict)
    """The `io.LabelOptions` that were stated for its labels. They hold for predictions too."""

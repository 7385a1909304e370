"""Principal components of segment means, reading one video at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from procbench import Floats, Video, cached

# The components are estimated from at most about this many evenly spaced segments.
_MOST_SEGMENTS = 100_000
_BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Projection:
    """A centring and a rotation, without whitening."""

    mean: Floats
    components: Floats
    """Width x dimensions, by falling variance."""

    def apply(self, rows: Floats) -> Floats:
        projected: Floats = (rows - self.mean) @ self.components
        return projected


def fit_projection(videos: Sequence[Video], dimensions: int) -> Projection:
    """At most `dimensions` components: fewer if the data has fewer, but always one."""
    return Projection(**cached(_fit, tuple(videos), dimensions))


def project_segments(videos: Sequence[Video], dimensions: int) -> list[Floats]:
    """For each video, its segments x dimensions float32 coordinates."""
    stacked = cached(_project, tuple(videos), dimensions)["segments"]
    return np.split(stacked, _starts(videos)[1:-1])


def _starts(videos: Sequence[Video]) -> list[int]:
    return list(accumulate((video.segments for video in videos), initial=0))


def _project(videos: Sequence[Video], dimensions: int) -> dict[str, Floats]:
    projection, starts = fit_projection(videos, dimensions), _starts(videos)
    stacked = np.empty((starts[-1], projection.components.shape[1]), np.float32)
    for video, part in zip(videos, np.split(stacked, starts[1:-1]), strict=True):
        part[:] = projection.apply(video.segment_features())
    return {"segments": stacked}


def _fit(videos: Sequence[Video], dimensions: int) -> dict[str, Floats]:
    mean, variances, directions = _spectrum(_blocks(videos))
    # Anything smaller is float32 rounding, which later scaling would blow up into a signal.
    noise = 1e-13 * (variances[0] + mean @ mean)
    count = min(dimensions, np.count_nonzero(variances > noise))
    components = directions[:, :count] if count else np.zeros((len(mean), 1))
    # Each direction's sign is arbitrary, and differs between LAPACK builds.
    largest = np.take_along_axis(components, np.abs(components).argmax(0)[None], axis=0)
    components = components * np.sign(largest)
    return {"mean": mean.astype(np.float32), "components": components.astype(np.float32)}


def _blocks(videos: Sequence[Video]) -> Iterator[Floats]:
    """The sampled segment means as float64, gathered or cut into blocks of a steady size."""
    starts = _starts(videos)
    stride = -(-starts[-1] // _MOST_SEGMENTS)
    waiting: list[Floats] = []
    for video, start in zip(videos, starts, strict=False):
        sample = video.segment_features()[-start % stride :: stride]
        for first in range(0, len(sample), _BLOCK_ROWS):
            waiting.append(sample[first : first + _BLOCK_ROWS].astype(np.float64))
            if sum(map(len, waiting)) >= max(_BLOCK_ROWS, sample.shape[1]):
                yield np.concatenate(waiting)
                waiting = []
    if waiting:
        yield np.concatenate(waiting)


def _spectrum(blocks: Iterator[Floats]) -> tuple[Floats, Floats, Floats]:
    """The mean, the variances in falling order, and their directions as columns."""
    first = next(blocks)
    count, width = first.shape
    origin = first.mean(axis=0)
    first -= origin
    if count < width:  # This is all the data, and it is smaller than its covariance matrix.
        squares, left = np.linalg.eigh(first @ first.T)
        directions = first.T @ left[:, ::-1]
        directions /= np.linalg.norm(directions, axis=0).clip(min=1e-300)
        return origin, squares[::-1] / count, directions
    scatter, total = first.T @ first, np.zeros(width)
    for block in blocks:
        block -= origin
        scatter += block.T @ block
        total += block.sum(axis=0)
        count += len(block)
    shift = total / count
    variances, directions = np.linalg.eigh(scatter / count - np.outer(shift, shift))
    return origin + shift, variances[::-1], directions[:, ::-1]

"""Principal components of segment means, reading one video at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from procbench import Floats, Video, cached
from procbench_methods.shared.arrays import NamedArrays, split_by_video

# The components are estimated from at most about this many evenly spaced segments.
_MAX_SEGMENTS = 100_000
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

    def to_arrays(self) -> NamedArrays:
        return {"pca_mean": self.mean, "pca_components": self.components}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        return cls(arrays["pca_mean"], arrays["pca_components"])


def fit_projection(videos: Sequence[Video], dimensions: int) -> Projection:
    """At most `dimensions` components: fewer if the data has fewer, but always one."""
    return Projection(**cached(_fit, tuple(videos), dimensions))


def project_segments(videos: Sequence[Video], dimensions: int) -> list[Floats]:
    """For each video, its segments x dimensions float32 coordinates."""
    stacked = cached(_project, tuple(videos), dimensions)["segments"]
    return split_by_video(stacked, [video.segments for video in videos])


def _project(videos: Sequence[Video], dimensions: int) -> dict[str, Floats]:
    projection = fit_projection(videos, dimensions)
    lengths = [video.segments for video in videos]
    stacked = np.empty((sum(lengths), projection.components.shape[1]), np.float32)
    for video, part in zip(videos, split_by_video(stacked, lengths), strict=True):
        part[:] = projection.apply(video.segment_features())
    return {"segments": stacked}


def _fit(videos: Sequence[Video], dimensions: int) -> dict[str, Floats]:
    mean, variances, directions = _decompose(_sampled_blocks(videos))
    # Anything smaller is float32 rounding, which later scaling would turn into a signal.
    noise = 1e-13 * (variances[0] + mean @ mean)
    count = min(dimensions, int(np.count_nonzero(variances > noise)))
    components = directions[:, :count] if count > 0 else np.zeros((len(mean), 1))
    # A direction's sign differs between LAPACK builds, so make its largest entry positive.
    largest_rows = np.abs(components).argmax(axis=0)
    largest = components[largest_rows, np.arange(components.shape[1])]
    components = components * np.sign(largest)
    return {"mean": mean.astype(np.float32), "components": components.astype(np.float32)}


def _sampled_blocks(videos: Sequence[Video]) -> Iterator[Floats]:
    """Evenly spaced segment means as float64, in blocks of about equal size.

    Every block but the last has at least as many rows as columns.
    """
    stride = math.ceil(sum(video.segments for video in videos) / _MAX_SEGMENTS)
    earlier_segments = 0
    pending: list[Floats] = []
    for video in videos:
        # The stride runs on from one video into the next.
        offset = -earlier_segments % stride
        earlier_segments += video.segments
        sample = video.segment_features()[offset::stride]
        block_rows = max(_BLOCK_ROWS, sample.shape[1])
        for first in range(0, len(sample), _BLOCK_ROWS):
            pending.append(sample[first : first + _BLOCK_ROWS].astype(np.float64))
            if sum(len(part) for part in pending) >= block_rows:
                yield np.concatenate(pending)
                pending = []
    if pending:
        yield np.concatenate(pending)


def _decompose(blocks: Iterator[Floats]) -> tuple[Floats, Floats, Floats]:
    """The mean, the variances in falling order, and their directions as columns.

    scikit-learn's `PCA` needs all rows in memory, and its `IncrementalPCA` is approximate.
    """
    first = next(blocks)
    count, width = first.shape
    origin = first.mean(axis=0)
    first -= origin
    if count < width:
        # This is all the data, and its Gram matrix is smaller than its covariance matrix.
        eigenvalues, eigenvectors = np.linalg.eigh(first @ first.T)
        directions = first.T @ eigenvectors[:, ::-1]
        directions /= np.linalg.norm(directions, axis=0).clip(min=1e-300)
        return origin, eigenvalues[::-1] / count, directions

    scatter = first.T @ first
    total = np.zeros(width)
    for block in blocks:
        block -= origin
        scatter += block.T @ block
        total += block.sum(axis=0)
        count += len(block)
    shift = total / count
    covariance = scatter / count - np.outer(shift, shift)
    variances, directions = np.linalg.eigh(covariance)
    return origin + shift, variances[::-1], directions[:, ::-1]

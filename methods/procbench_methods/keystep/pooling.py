"""Pools a video's segments into a few pieces for each step, which bounds the work on any video."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from procbench import Floats, Ints, Video

PIECES_PER_STEP = 12
_OUTLIER_LENGTH = 5  # In median lengths.


@dataclass(frozen=True, eq=False)
class PooledVideo:
    """A video in pieces: piece i covers segments bounds[i] to bounds[i + 1] - 1."""

    video: Video
    steps: int
    bounds: Ints

    @classmethod
    def evenly(cls, video: Video, steps: int, unpooled: Sequence[int] = ()) -> Self:
        """In a short video each segment is a piece. In any video, those in `unpooled` are."""
        pieces = min(video.segments, PIECES_PER_STEP * steps)
        even_bounds = np.arange(pieces + 1) * video.segments // pieces
        unpooled_ends = [segment + 1 for segment in unpooled]
        return cls(video, steps, np.unique([*even_bounds, *unpooled, *unpooled_ends]))

    @property
    def pieces(self) -> int:
        return len(self.bounds) - 1

    def read(self) -> Floats:
        """Each piece's mean feature: centred, scaled, and with outliers clipped."""
        points = _clip_outliers(self._piece_means())
        centred: Floats = points - points.mean(axis=0)
        return centred.astype(np.float32)

    def expand(self, per_piece: Ints) -> Ints:
        """Give each segment the value of its piece."""
        return np.repeat(per_piece, np.diff(self.bounds))

    def _piece_means(self) -> Floats:
        """Each piece's mean feature, measured from a typical row."""
        features = self.video.features()
        rows = self.video.rows
        row_bounds = self.video.bounds[self.bounds]
        sizes = np.diff(row_bounds)
        weights = np.repeat(1 / sizes, sizes).astype(np.float32)
        averaging = csr_array((weights, np.arange(rows), row_bounds))  # Pieces x rows.
        # This origin, the median of three rows, makes a constant video exactly zero. Rounding noise
        # would later be scaled up to a signal.
        origin = np.median(features[[0, rows // 2, -1]], axis=0)
        means: Floats = averaging @ (features - origin)
        return means.astype(float)


def _clip_outliers(points: Floats) -> Floats:
    """Centre on the inliers. Scale so that they are shorter than 1, and outliers have length 1."""
    distances = np.linalg.norm(points - points.mean(axis=0), axis=1)
    inliers = distances <= _OUTLIER_LENGTH * np.median(distances)
    centred: Floats = points - points[inliers].mean(axis=0)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    if lengths.any():
        limit = _OUTLIER_LENGTH * np.median(lengths[lengths > 0])
        centred /= np.maximum(lengths, limit)
    return centred

"""A video reduced to a few columns, from which any stretch can be pooled into even pieces."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from procbench import Floats, Ints, Video
from procbench_methods.keystep.pooling import PooledVideo

_MIN_BLOCKS = 256  # Rows are averaged into blocks no longer than a segment, while this many remain.


@dataclass(frozen=True, eq=False)
class Recording:
    """Block i of `points` covers the video's rows bounds[i] to bounds[i + 1] - 1."""

    video: Video
    points: Floats
    bounds: Ints

    @classmethod
    def read(cls, video: Video, basis: Floats | None = None) -> Self:
        """Centred, scaled, with outliers clipped, and projected on `basis`."""
        block_rows = max(1, min(video.rows // video.segments, video.rows // _MIN_BLOCKS))
        blocks = replace(video, segment_rows=block_rows, superframes=None)
        # Each block is a piece of its own.
        points = PooledVideo(blocks, steps=1, bounds=np.arange(blocks.segments + 1)).read()
        return cls(video, points if basis is None else points @ basis, blocks.bounds)

    def pool(self, start: int, end: int, pieces: int) -> Floats:
        """Rows `start` to `end` - 1 in even pieces, centred."""
        means = interval_means(self.points, self.bounds, np.linspace(start, end, pieces + 1))
        centred: Floats = means - means.mean(axis=0)
        return centred


def interval_means(values: Floats, bounds: Ints | Floats, edges: Ints | Floats) -> Floats:
    """The mean between each two `edges`, where values[i] holds from bounds[i] to bounds[i + 1]."""
    blocks = (np.searchsorted(bounds, edges, side="right") - 1).clip(0, len(values) - 1)
    first, last = blocks[0], blocks[-1] + 1
    areas = values[first:last] * np.diff(bounds[first : last + 1]).astype(float)[:, None]
    to_block_ends = np.cumsum(areas, axis=0)[blocks - first]
    to_edges = to_block_ends - (bounds[blocks + 1] - edges)[:, None] * values[blocks]
    means: Floats = (np.diff(to_edges, axis=0) / np.diff(edges)[:, None]).astype(np.float32)
    return means

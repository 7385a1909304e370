"""The first pass over the training videos: their order, and their principal components."""

import hashlib
from collections.abc import Sequence

import numpy as np

from procbench import Floats, Video
from procbench_methods.keystep.embedding import MAX_SAMPLED_PIECES, principal_components
from procbench_methods.keystep.recording import Recording

_PIECES_PER_VIDEO = (16, 192)  # The fewest and the most that are sampled.


def order_and_basis(videos: Sequence[Video], dimensions: int) -> tuple[list[int], Floats]:
    """An order of the videos that depends on their features alone, and their principal components.

    Everything after this sees the videos in that order, so their names and places don't matter.
    """
    pieces = np.clip(MAX_SAMPLED_PIECES // len(videos), *_PIECES_PER_VIDEO)
    samples = [Recording.read(video).pool(0, video.rows, pieces) for video in videos]
    digests = [hashlib.sha256(sample.tobytes()).digest() for sample in samples]
    order = sorted(range(len(videos)), key=digests.__getitem__)
    sample = np.concatenate([samples[index] for index in order])
    # The components are all but exact, so the run's seed has no say in them.
    return order, principal_components(sample, dimensions, np.random.default_rng(0))

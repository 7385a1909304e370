"""Embeds each piece of a video as a unit vector, reading each video once."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field
from sklearn.utils.extmath import randomized_svd

from procbench import Floats
from procbench_methods.keystep.matching import shared_directions
from procbench_methods.keystep.pooling import PooledVideo
from procbench_methods.keystep.vectors import normalise, smooth, whitening_matrix

MAX_SAMPLED_PIECES = 8192  # Held at their full width, to estimate the principal components.


class Embedding(BaseModel):
    """The parameters that both methods have, and the part of the work that they share."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")
    whiten: bool = Field(True, description="Damp the directions in which each video varies most")
    match: bool = Field(True, description="Keep the directions in which videos agree")

    def _embed(
        self, videos: Sequence[PooledVideo], training_count: int, rng: np.random.Generator
    ) -> list[Floats]:
        """A unit vector for each piece of each video, fitted to the first `training_count`."""
        training_pieces = sum(video.pieces for video in videos[:training_count])
        stride = math.ceil(training_pieces / MAX_SAMPLED_PIECES)
        sampled = {index: videos[index].read() for index in range(0, training_count, stride)}
        basis = principal_components(np.concatenate(list(sampled.values())), self.dimensions, rng)

        embedded = []
        for index, video in enumerate(videos):
            features = sampled.pop(index) if index in sampled else video.read()
            embedded.append(self.unit_vectors(features @ basis))
        if not self.match:
            return embedded

        training = [smooth(embedded[index], videos[index].steps) for index in range(training_count)]
        projection = shared_directions(training)
        return [normalise(points @ projection) for points in embedded]

    def unit_vectors(self, points: Floats) -> Floats:
        """One video's centred pieces, whitened if that is asked for, and normalised."""
        if self.whiten:
            # A video varies most in ways of its own, such as where its camera turns.
            points = points @ whitening_matrix(points.T @ points, ridge=1)
        return normalise(points)


def principal_components(points: Floats, dimensions: int, rng: np.random.Generator) -> Floats:
    """Width x at most `dimensions`: the leading components of centred points.

    The projection that other methods share won't do: it is fitted to segments as they are, and
    these pieces are centred and scaled video by video.
    """
    width = points.shape[1]
    if width <= dimensions:
        return np.eye(width, dtype=np.float32)
    seed = int(rng.integers(2**31))
    _, _, components = randomized_svd(points, dimensions, random_state=seed)
    basis: Floats = components.T
    return basis

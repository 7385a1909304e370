"""From a video to the tensor that a network reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from procbench import FittableMethod, Floats, Video
from procbench_methods.shared.arrays import NamedArrays
from procbench_methods.shared.networks import root_mean_square
from procbench_methods.shared.projection import Projection, fit_projection

Scaling: TypeAlias = Literal["entries", "rows", "none"]


class NetworkMethod(FittableMethod):
    """A method that trains a network, with the parameters that say what the network reads."""

    dimensions: int | None = Field(64, ge=1, description="PCA size; none keeps the input as it is")
    pool: bool = Field(True, description="Read the means of segments; false reads every row")
    scaling: Scaling = Field(
        "entries", description="What is scaled to a mean square of 1: entries, rows or none"
    )

    def segmented(self, video: Video) -> Video:
        """The video, cut into the segments that the network reads."""
        if self.pool:
            return video
        return replace(video, segment_rows=1, superframes=None)


@dataclass(frozen=True, eq=False)
class InputTransform:
    """The projection and the scale that were fitted to a task's videos."""

    projection: Projection | None
    scale: float

    def apply(self, video: Video, device: str = "cpu") -> Tensor:
        return _scaled(_projected(video, self.projection), self.scale, device)

    def to_arrays(self) -> NamedArrays:
        projection = {} if self.projection is None else self.projection.to_arrays()
        return {**projection, "input_scale": np.array(self.scale)}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        projection = Projection.from_arrays(arrays) if "pca_mean" in arrays else None
        return cls(projection, float(arrays["input_scale"]))


def fit_inputs(
    videos: Sequence[Video], dimensions: int | None, device: str, scaling: Scaling = "entries"
) -> tuple[InputTransform, list[Tensor]]:
    """A transform fitted to `videos`, and their segment means under it."""
    projection = None if dimensions is None else fit_projection(videos, dimensions)
    arrays = [_projected(video, projection) for video in videos]
    scale = 1.0 if scaling == "none" else root_mean_square(arrays)
    if scaling == "rows":
        scale *= arrays[0].shape[1] ** 0.5
    return InputTransform(projection, scale), [_scaled(array, scale, device) for array in arrays]


def _projected(video: Video, projection: Projection | None) -> Floats:
    means = video.segment_features()
    return means if projection is None else projection.apply(means)


def _scaled(segments: Floats, scale: float, device: str) -> Tensor:
    return torch.from_numpy(segments).to(device).div_(scale)

"""From a video to the tensor that a network reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np
import torch
from pydantic import Field
from sklearn.preprocessing import normalize
from torch import Tensor

from procbench import DiscoveryTask, FittableMethod, Floats, Video
from procbench_methods.shared.arrays import NamedArrays
from procbench_methods.shared.networks import root_mean_square
from procbench_methods.shared.projection import Projection, fit_projection

Scaling: TypeAlias = Literal["entries", "rows", "unit", "none"]
SCALING = "entries or rows get a mean square of 1; unit gives each row length 1; or none"


@dataclass(frozen=True, eq=False)
class InputTransform:
    """The projection and the scale that were fitted to a task's videos."""

    projection: Projection | None
    scaling: Scaling
    scale: float

    @classmethod
    def fit(
        cls,
        videos: Sequence[Video],
        dimensions: int | None,
        device: str,
        scaling: Scaling = "entries",
    ) -> tuple[Self, list[Tensor]]:
        """A transform fitted to `videos`, and their segment means under it."""
        projection = None if dimensions is None else fit_projection(videos, dimensions)
        arrays = [_projected(video, projection) for video in videos]
        scale = 1.0
        if scaling == "entries":
            scale = root_mean_square(arrays)
        elif scaling == "rows":
            scale = root_mean_square(arrays) * arrays[0].shape[1] ** 0.5
        transform = cls(projection, scaling, scale)
        return transform, [transform._scaled(array, device) for array in arrays]

    def apply(self, video: Video, device: str = "cpu") -> Tensor:
        return self._scaled(_projected(video, self.projection), device)

    def _scaled(self, segments: Floats, device: str) -> Tensor:
        if self.scaling == "unit":
            # In float32, the squares of very small or large features would leave its range.
            segments = normalize(segments.astype(float)).astype(np.float32)
        return torch.from_numpy(segments).to(device).div_(self.scale)

    def to_arrays(self) -> NamedArrays:
        projection = {} if self.projection is None else self.projection.to_arrays()
        return {**projection, "input_scale": np.array(self.scale)}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, scaling: Scaling) -> Self:
        projection = Projection.from_arrays(arrays) if "pca_mean" in arrays else None
        return cls(projection, scaling, float(arrays["input_scale"]))


def _projected(video: Video, projection: Projection | None) -> Floats:
    means = video.segment_features()
    return means if projection is None else projection.apply(means)


class NetworkMethod(FittableMethod):
    """A method that trains a network, with the parameters that say what the network reads."""

    dimensions: int | None = Field(64, ge=1, description="PCA size; none keeps the input as it is")
    pool: bool = Field(True, description="Read the means of segments; false reads every row")
    scaling: Scaling = Field("entries", description=SCALING)

    def segmented(self, video: Video) -> Video:
        """The video, cut into the segments that the network reads."""
        if self.pool:
            return video
        return replace(video, segment_rows=1, superframes=None)

    def fit_inputs(self, task: DiscoveryTask) -> tuple[InputTransform, list[Tensor]]:
        """A transform fitted to the task, and what the network reads of each video."""
        videos = [self.segmented(video) for video in task.videos]
        return InputTransform.fit(videos, self.dimensions, task.device, self.scaling)

    def inputs(self, fitted: NamedArrays, video: Video) -> Tensor:
        """What a fitted network reads of any video."""
        return InputTransform.from_arrays(fitted, self.scaling).apply(self.segmented(video))

"""The contract of a feature extractor plugin."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from procbench.contracts.options import Options


class Extractor(Options):
    """Turns pictures into one feature vector for each row. Its fields are its `-p` parameters.

    Pictures come in batches: uint8 RGB arrays of rows x offsets x height x width x 3, upright.
    A batch may mix the rows of several videos.
    """

    offsets: ClassVar[tuple[float, ...]] = (0.0,)
    """When each of a row's pictures is taken, in seconds from the middle of the row."""

    def picture_size(self) -> tuple[int, int]:
        """Choose the size that each whole picture is scaled to.

        Returns:
            The height and width. By default, 224 by 224.
        """
        return 224, 224

    def fit(self, sample: Iterable[NDArray[np.uint8]], device: str) -> Mapping[str, NDArray[Any]]:
        """Learn from the dataset's videos, once. By default, nothing is learned.

        Args:
            sample: Batches spread over the videos, which are decoded on demand.
            device: Either "cpu" or "cuda".

        Returns:
            Named arrays. They are stored with the dataset, so videos added later get the same
            features.
        """
        return {}

    @abstractmethod
    def encoder(
        self, fitted: Mapping[str, NDArray[Any]], device: str
    ) -> Callable[[NDArray[np.uint8]], ArrayLike]:
        """Load the model.

        Args:
            fitted: What `fit` returned.
            device: Either "cpu" or "cuda".

        Returns:
            A function from a batch to its rows x width features.
        """

"""The optional part of a discovery method's contract: fit once, then label any video alone."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray

from procbench.contracts.arrays import Floats, Ints
from procbench.contracts.data import Video
from procbench.contracts.method import Discovery, DiscoveryMethod, DiscoveryTask

UNLABELLED = -2
"""The id of a row whose step isn't known, in a video that is only partly labelled."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FitTask(DiscoveryTask):
    """What a method is fitted on: videos, K, and the labels that some of the videos have."""

    labels: tuple[Ints | None, ...]
    """For each video None, or for each row a step below `steps`, BACKGROUND or UNLABELLED."""
    step_names: tuple[str, ...] = ()
    """The names of the first steps, where the labels came with any."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A fitted method's answer for one video."""

    labels: Ints
    """For each row, a step or BACKGROUND."""
    confidence: Floats
    """For each row, from 0 to 1: how sure the method is of its label."""
    cycle_starts: Sequence[int] = (0,)
    """The first row of each cycle, where the video shows the job several times."""
    presence: Floats | None = None
    """Cycles x steps, from 0 to 1: how sure the method is that the step happened, if it can say."""
    typicality: float | None = None
    """From 0 to 1, and near 0 for a video that doesn't look like this job, if it can say."""


class FittableMethod(DiscoveryMethod):
    """A discovery method that keeps what it learns. Its fields are its `-p` parameters."""

    uses_labels: ClassVar[bool] = False
    """Whether `fit` reads `task.labels`, so that its cluster i is their step i.

    Otherwise it gets no labels, and the harness names its clusters by the labelled videos.
    """
    needs_labels: ClassVar[bool] = False
    """Whether it can't do without a labelled video."""

    @abstractmethod
    def fit(self, task: FitTask) -> Mapping[str, NDArray[Any]]:
        """Learn the steps of one task.

        Args:
            task: The videos, how many steps to look for, and any labels.

        Returns:
            All that `predict` needs, as named arrays of numbers or text. One named "procedure"
            lists the clusters in order.
        """

    @abstractmethod
    def predict(self, fitted: Mapping[str, NDArray[Any]], video: Video) -> Segmentation:
        """Label one video, which `fit` may not have seen. It must draw no random number.

        Args:
            fitted: What `fit` returned, perhaps in another process. The arrays are read-only.
            video: The video, with its features normalised as those of `fit` were.

        Returns:
            A cluster and a confidence for each row.
        """

    def discover(self, task: DiscoveryTask) -> Discovery:
        """Fit on a task's videos without labels, and then label each.

        Args:
            task: The videos, and how many steps to look for.

        Returns:
            A cluster for each row of each of `task.videos`, and the clusters' order.
        """
        fitted = self.fit(FitTask(**vars(task), labels=(None,) * len(task.videos)))
        labels = [self.predict(fitted, video).labels for video in task.videos]
        procedure = fitted["procedure"].tolist() if "procedure" in fitted else None
        return Discovery(labels, procedure)

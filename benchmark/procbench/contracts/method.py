"""The contract of a method plugin: what it is given and what it returns."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from procbench.contracts.arrays import Ints
from procbench.contracts.data import Video
from procbench.contracts.options import Options
from procbench.contracts.seeds import SEEN, derive_rng


@dataclass(frozen=True, eq=False)
class Discovery:
    """A discovery method's answer."""

    labels: Sequence[Ints]
    """For each video, a cluster from 0 to K - 1 or BACKGROUND for each row."""
    procedure: Sequence[int] | None = None
    """The clusters in order, repeats allowed. By default, the order in which they tend to start."""
    notes: Sequence[str] = ()
    """A few short sentences for the record, such as why training stopped."""


@dataclass(frozen=True, eq=False)
class Completion:
    """A completion method's answer for one test video, in segments."""

    representatives: Sequence[int] | Ints
    """The seen segments, and at most the budget of others."""
    assignment: Ints
    """For each segment, the segment that represents it."""


@dataclass(frozen=True, eq=False)
class Epoch:
    """One round of training, as a method reports it."""

    stage: str
    """The name of this part of the training, such as "pretrain". Each has its own curve."""
    number: int
    """From 1 to `total`; 0 for the state before training."""
    total: int
    """How many epochs the stage has."""
    loss: float | None = None
    """The epoch's loss, if the stage has one."""
    predict: Callable[[], Discovery | Sequence[Completion]] | None = None
    """The method's answer as of now. Called at once or never, and its score is never shown."""


def _ignore(epoch: Epoch) -> None:
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class _MethodInput:
    """What a method is given in every track."""

    name: str = "task"
    """The task's name."""
    seed: int = 0
    """The run's seed. Draw from `rng`, which uses it."""
    device: str = "cpu"
    """Either "cpu" or "cuda"."""
    report: Callable[[Epoch], None] = _ignore
    """Shows progress, and keeps the loss curve in the record."""

    def rng(self, purpose: str) -> np.random.Generator:
        """Make a random generator that depends only on the task, the seed and the purpose.

        Args:
            purpose: What the draws are for, such as "centres". Each has its own stream.

        Returns:
            A new generator, at the start of that stream.

        Raises:
            ValueError: The purpose starts with "seen/", which belongs to the harness.
        """
        if purpose.startswith(SEEN):
            raise ValueError(f"Purposes that start with {SEEN!r} belong to the harness.")
        return derive_rng(self.name, self.seed, purpose)


@dataclass(frozen=True, eq=False, kw_only=True)
class DiscoveryTask(_MethodInput):
    """What a discovery method is given: all videos of one task, and K."""

    videos: tuple[Video, ...]
    """The videos, with their features normalised."""
    steps: int
    """K: the most clusters that the answer may use."""
    choose_steps: bool = False
    """Whether the method is to choose K itself. `steps` is then only a generous limit."""


@dataclass(frozen=True, eq=False)
class PartialSummary:
    """A video with one segment revealed for some of its steps."""

    video: Video
    """The video, with its features normalised."""
    seen: tuple[int, ...]
    """The revealed segments, in time order."""
    budget: int
    """How many more representatives may be chosen."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CompletionTask(_MethodInput):
    """What a completion method is given: one fold of one task."""

    train: tuple[PartialSummary, ...]
    """The videos of the other folds, to learn from."""
    test: tuple[PartialSummary, ...]
    """The videos whose summaries are to be completed."""


class _Method(Options):
    needs: ClassVar[tuple[str, ...]] = ("features",)
    """What it reads: "features", "narration", both or neither. Tasks that lack one are skipped."""


class DiscoveryMethod(_Method):
    """Finds key-steps in unlabelled videos. Its fields are its `-p` parameters."""

    chooses_steps: ClassVar[bool] = False
    """Whether it heeds `task.choose_steps`. Only then does it run under `--steps auto`."""

    @abstractmethod
    def discover(self, task: DiscoveryTask) -> Discovery:
        """Find the steps of one task.

        Args:
            task: The videos, and how many steps to look for.

        Returns:
            A cluster for each row of each of `task.videos`, and the clusters' order.
        """


class CompletionMethod(_Method):
    """Finds the steps that a partial summary lacks. Its fields are its `-p` parameters."""

    @abstractmethod
    def complete(self, task: CompletionTask) -> Sequence[Completion]:
        """Complete the summaries of one fold.

        Args:
            task: The partial summaries to learn from, and those to complete.

        Returns:
            One completion for each of `task.test`.
        """


Method = DiscoveryMethod | CompletionMethod

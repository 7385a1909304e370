"""The public face of a track: the facts that pages and tables need."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from procbench.contracts.arrays import Floats
from procbench.contracts.data import Task
from procbench.contracts.specs import TrackName
from procbench.metrics import matched
from procbench.results.prediction import Prediction
from procbench.results.record import Record, Settings


class Track(ABC):
    """One protocol under which methods are compared. `TRACKS[record.track]` gives a record's.

    The public API is the members listed here. The others belong to the harness.

    Attributes:
        name: As in `Record.track` and `MethodSpec.track`.
        metrics: The metrics that are computed without being asked for.
        rankable: Those of them that can rank a table.
        ranked_by: The one that does by default.
        headline: The ones that always stand together.
        varied: The name of the setting that the track's experiments vary, such as "K".
        seed_changes_input: Whether the seed changes what a method is given, so that even a method
            without randomness scores differently for each.
        finds_procedure: Whether its records hold a procedure.
        finds_representatives: Whether methods answer with representative segments, and not with a
            label for each row.
        comparable: For each metric that compares across tracks, its name in this track's scores.
        baselines: The trivial methods that every table should hold.
        feature_baselines: Those that it should also hold where the data has features.
    """

    name: ClassVar[TrackName]
    metrics: ClassVar[tuple[str, ...]]
    rankable: ClassVar[tuple[str, ...]]
    ranked_by: ClassVar[str]
    headline: ClassVar[tuple[str, ...]]
    varied: ClassVar[str]
    seed_changes_input: ClassVar[bool]
    finds_procedure: ClassVar[bool]
    finds_representatives: ClassVar[bool] = False
    comparable: ClassVar[Mapping[str, str]]
    baselines: ClassVar[tuple[str, ...]]
    feature_baselines: ClassVar[tuple[str, ...]]

    def ranking_metric(self, settings: Settings) -> str:
        """Name the metric that ranks a table, unless its suite names another.

        Args:
            settings: A record's settings.

        Returns:
            `ranked_by`, or one that charges for spare clusters where K is not given.
        """
        return self.ranked_by

    @abstractmethod
    def describe_varied(self, settings: Settings) -> str:
        """Put the varied setting into words.

        Args:
            settings: A record's settings.

        Returns:
            Such as "K = 7" or "2 seen".
        """

    @abstractmethod
    def describe_fixed(self, settings: Settings) -> tuple[str, ...]:
        """Put the track's other settings into words.

        Args:
            settings: A record's settings.

        Returns:
            A phrase for each that isn't at its default.
        """

    @abstractmethod
    def resample(self, record: Record, metric: str, weights: Floats) -> Floats:
        """Score a record again on resamples of its videos.

        Args:
            record: A finished record of this track.
            metric: The metric's name.
            weights: Resamples x videos: how many times each video counts.

        Returns:
            The score of each resample.
        """

    def recount(self, record: Record) -> dict[str, float]:
        """Work a record's scores out again from what it holds on each video.

        Args:
            record: A finished record of this track.

        Returns:
            Every metric that this allows, which includes the rankable ones.

        Raises:
            ValueError: No prediction could have given what it holds.
        """
        return self._recount(record, self.rankable)

    def _recount(self, record: Record, metrics: Sequence[str]) -> dict[str, float]:
        once_each = np.ones((1, len(record.videos)))
        return {name: float(self.resample(record, name, once_each)[0]) for name in metrics}

    def spare_clusters(self, record: Record) -> int:
        """Count the clusters that a record uses beyond the K of its settings.

        Args:
            record: A finished record of this track.

        Returns:
            0 where it keeps within K, or where spare clusters can't raise a score.
        """
        return 0

    @abstractmethod
    def rescore(self, record: Record, task: Task, prediction: Prediction) -> Record:
        """Score a record's prediction against the truth again. It reads no features.

        Args:
            record: A finished record of this track.
            task: The task that it was scored on.
            prediction: Its prediction.

        Returns:
            The record, with new `scores`, `steps`, `clusters` and `videos`.

        Raises:
            ValueError: The prediction doesn't fit the task, or breaks the track's rules.
        """

    def expected_baselines(self, settings: Settings, *, features: bool) -> tuple[str, ...]:
        """Name the trivial methods that a table should hold.

        Args:
            settings: The table's settings.
            features: Whether its data has features.

        Returns:
            Those of `baselines` and `feature_baselines` that can run there.
        """
        return (*self.baselines, *self.feature_baselines) if features else self.baselines

    def matching(self, record: Record, metric: str) -> Mapping[int, int]:
        """Say which step each cluster of a record was scored as.

        Args:
            record: A finished record of this track.
            metric: The metric's name. One that has no matching of its own gets that of `jaccard`.

        Returns:
            The step of each cluster that has one.
        """
        name = metric if metric in matched.NAMES else "jaccard"
        return matched.match(name, record.overlap_counts())

    @abstractmethod
    def scorer(self) -> Mapping[str, str]:
        """Identify how the installed procbench scores.

        Returns:
            For each metric, a hash of its scores on fixed cases. Rewording the code leaves it
            alone, and changing a definition doesn't.
        """

    @abstractmethod
    def scorer_of(self, record: Record) -> Mapping[str, str]:
        """Identify how a record was scored. Scores compare only where this agrees.

        Args:
            record: A record of this track.

        Returns:
            What `scorer` gave in the procbench that scored it.
        """

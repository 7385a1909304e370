"""A row: one method with one set of parameters, over all tasks and seeds of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Self

from procbench import Record
from procbench_leaderboard.text import format_pairs

TaskAndSeed = tuple[str, int]

_DISTRIBUTION = "procbench-suite"


def task_and_seed(record: Record) -> TaskAndSeed:
    return record.task, record.seed


@dataclass(frozen=True, eq=False)
class MethodRow:
    example: Record
    """One of its records, for what they all share."""
    qualifiers: tuple[str, ...]
    """What tells it from other rows of the same method and parameters: a variant or submission."""
    tasks: tuple[str, ...]
    seeds: tuple[int, ...]
    records: Mapping[TaskAndSeed, Record]
    """The finished ones, in order of task and seed."""
    problems: tuple[str, ...]
    """Why it has no mean and no rank."""
    commands: tuple[str, ...]
    """Those that make it again."""
    other_scorer: bool
    """Whether its scorer differs from that of the ranked rows. It then shows no score at all."""
    code_version: str | None = None
    """Set only where the table has rows of this method from different versions of its code."""

    @cached_property
    def name(self) -> str:
        """The method, with the parameters that differ from its defaults."""
        method = self.example.method
        details = [*format_pairs(method.params), *self.qualifiers]
        return f"{method.name} ({', '.join(details)})" if details else method.name

    @property
    def code_tag(self) -> str | None:
        return None if self.code_version is None else f"code version {self.code_version}"

    @property
    def label(self) -> str:
        """Its name and any code version, for places that show no tags."""
        return self.name if self.code_tag is None else f"{self.name}, {self.code_tag}"

    @cached_property
    def releases(self) -> list[str]:
        """Those of procbench that made its records."""
        found = {record.versions.get(_DISTRIBUTION) for record in self.records.values()}
        return sorted(release for release in found if release is not None)

    @property
    def method_key(self) -> tuple[str, str]:
        """Classes that one factory makes share a name, yet each is a method of its own."""
        return self.example.method.name, self.example.method.variant or ""

    def differs_in_code(self, other: Self) -> bool:
        """Whether the two rows are one method, from different versions of its code."""
        if self.code_version is None or other.code_version is None:
            return False
        return self.method_key == other.method_key and self.code_version != other.code_version

    def score(self, metric: str, task: str | None = None) -> float | None:
        """The mean over seeds, for one task or all. None unless every record has the metric."""
        scores = self._scores_by_seed(metric, task)
        return fmean(scores) if scores else None

    def seed_deviation(self, metric: str, task: str | None = None) -> float | None:
        """The standard deviation of that score over seeds."""
        scores = self._scores_by_seed(metric, task)
        return stdev(scores) if len(scores) > 1 else None

    @property
    def seconds(self) -> float | None:
        """The time for all tasks with one seed."""
        if self.problems or self.example.method.outside:
            return None
        return fmean(record.seconds for record in self.records.values()) * len(self.tasks)

    @cached_property
    def metrics(self) -> set[str]:
        """Every metric that any of its records has."""
        names: set[str] = set()
        for record in self.records.values():
            names.update(record.scores, record.pooled_scores)
        return names

    def _scores_by_seed(self, metric: str, task: str | None) -> list[float]:
        """Each seed's mean over the tasks. Empty if any score is missing."""
        if self.other_scorer:
            return []
        if self.problems and task is None:
            return []
        tasks = self.tasks if task is None else (task,)
        means = []
        for seed in self.seeds:
            scores = []
            for name in tasks:
                record = self.records.get((name, seed))
                if record is None:
                    return []
                available = self._scores_of_all_tasks(record) if task is None else record.scores
                if metric not in available:
                    return []
                scores.append(available[metric])
            means.append(fmean(scores))
        return means

    def _scores_of_all_tasks(self, record: Record) -> Mapping[str, float]:
        # A pooled score covers its whole run, so it says nothing of any other set of tasks.
        if record.pooled_scores and set(record.cohort) == set(self.tasks):
            return record.pooled_scores | record.scores
        return record.scores

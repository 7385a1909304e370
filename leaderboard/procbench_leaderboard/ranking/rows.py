"""A row: one method with one set of parameters, over all tasks and seeds of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean, stdev

from procbench import Record

TaskAndSeed = tuple[str, int]


@dataclass(frozen=True, eq=False)
class MethodRow:
    name: str
    """The method, with the parameters that differ from its defaults."""
    example: Record
    """One of its records, for what they all share."""
    tasks: tuple[str, ...]
    seeds: tuple[int, ...]
    records: Mapping[TaskAndSeed, Record]
    """The finished ones, in order of task and seed."""
    problems: tuple[str, ...]
    """Why it has no mean and no rank."""
    commands: tuple[str, ...]
    """Those that make it again."""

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

    @property
    def metrics(self) -> set[str]:
        """Every metric that any of its records has."""
        names: set[str] = set()
        for record in self.records.values():
            names.update(record.scores, record.pooled_scores)
        return names

    def _scores_by_seed(self, metric: str, task: str | None) -> list[float]:
        """Each seed's mean over the tasks. Empty if any score is missing."""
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
        if set(record.cohort) == set(self.tasks):
            return record.scores | record.pooled_scores
        return record.scores

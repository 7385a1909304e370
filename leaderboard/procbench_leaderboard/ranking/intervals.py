"""95% intervals for a row's score, and for the difference between two rows.

A percentile bootstrap is too narrow with the five to ten people that a task often has. So the
bootstrap only estimates a variance, which is corrected for the number of groups, joined with the
variance over seeds, and turned into an interval with Student's t. docs/leaderboard.md gives the
measured coverage.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtrit

import procbench.metrics
from procbench import Floats, Record
from procbench_leaderboard.ranking.rows import Row

RESAMPLES = 500
FEWEST_GROUPS = 5
ROUGH_BELOW = 8
_NOTHING = 1e-20


@dataclass(frozen=True)
class Design:
    """How a table's videos fall into groups that are independent of each other."""

    people: int
    videos: int
    """Those that stand alone, for want of people."""
    freedom: float
    """The degrees of freedom, which are fewer where a few groups hold most of the videos."""
    sizes: tuple[float, ...]
    """For each task, how many equal groups its own are worth."""

    @property
    def enough(self) -> bool:
        return round(self.freedom, 6) >= FEWEST_GROUPS - 1 and round(min(self.sizes), 6) > 1


@dataclass(frozen=True, eq=False)
class Sample:
    """One row's scores under one metric, and how they move when the groups are resampled."""

    scores: Floats
    """Tasks x seeds."""
    moves: Floats
    """Tasks x seeds x resamples, with a mean of zero."""
    freedom: float


def design(row: Row) -> Design:
    records = [row.units[task, row.seeds[0]] for task in row.tasks]
    tallies = [Counter(_groups(record)) for record in records]
    names = sorted(set().union(*tallies))
    shares = np.array([[tally[name] / tally.total() for name in names] for tally in tallies])
    # Tasks with no person in common each spend a degree of freedom on their own mean.
    islands = connected_components(shares @ shares.T > 0, return_labels=False)
    people = sum(name.startswith("person") for name in names)
    return Design(
        people=people,
        videos=len(names) - people,
        freedom=float(1 / np.sum(shares.mean(axis=0) ** 2)) - islands,
        sizes=tuple(1 / np.sum(shares**2, axis=1)),
    )


def resample(row: Row, metric: str, plan: Design) -> Sample:
    """Score a complete row again under each weighting of the groups."""
    units = [[row.units[task, seed] for seed in row.seeds] for task in row.tasks]
    scores = np.array([[record.scores[metric] for record in task] for task in units])
    again = np.array([[_rescored(record, metric) for record in task] for task in units])
    # Over n groups, the Bayesian bootstrap's variance is too small by (n - 1) / (n + 1).
    sizes = np.array(plan.sizes)[:, None, None]
    moves = (again - again.mean(axis=2, keepdims=True)) * np.sqrt((sizes + 1) / (sizes - 1))
    return Sample(scores, moves, plan.freedom)


def margin(sample: Sample) -> float:
    """Half the width of the interval around the row's mean."""
    return _margin(sample.moves.mean(axis=(0, 1)), [sample])


def paired_margin(one: Sample, other: Sample) -> float:
    """Half the width of the interval around the difference of two rows' means."""
    if one.scores.shape == other.scores.shape:  # Then the seeds pair up too.
        return margin(Sample(one.scores - other.scores, one.moves - other.moves, one.freedom))
    return _margin(one.moves.mean(axis=(0, 1)) - other.moves.mean(axis=(0, 1)), [one, other])


def _margin(moves: Floats, samples: Sequence[Sample]) -> float:
    over_groups = float(np.mean(moves**2))
    # Tasks draw their seeds independently, so each adds a variance with its own degrees of freedom.
    terms, in_both = [], 0.0
    for sample in samples:
        tasks, seeds = sample.scores.shape
        if seeds > 1:
            scale = tasks**2 * seeds
            terms += [(each / scale, seeds - 1) for each in sample.scores.var(axis=1, ddof=1)]
            in_both += float(sample.moves.var(axis=1, ddof=1).mean(axis=1).sum()) / scale
    over_seeds = sum(variance for variance, _ in terms)

    # Each variance gets its own t (Cochran and Cox): one t for the sum covers too little.
    squared = over_groups * stdtrit(samples[0].freedom, 0.975) ** 2
    if over_seeds > _NOTHING:
        freedom = over_seeds**2 / sum(variance**2 / degrees for variance, degrees in terms)
        # The luck of one seed on one group is in both variances, and must count only once.
        rest = over_seeds - min(in_both, over_groups, over_seeds)
        squared += rest * stdtrit(freedom, 0.975) ** 2
    return float(np.sqrt(squared))


def _groups(record: Record) -> list[str]:
    """People where they are known, and videos where they aren't or there is only one."""
    several = len({video.group for video in record.videos}) > 1
    return [
        f"person {video.group}" if several and video.group else f"video {record.task} {video.name}"
        for video in record.videos
    ]


@lru_cache(maxsize=4096)
def _weights(group: str) -> Floats:
    """A group's weight in each resample: never zero, so that no task is left without videos.

    It follows from the name alone, so a person has the same weights in every task and row. NumPy
    promises that `RandomState`, unlike `Generator`, gives the same numbers in every release.
    """
    return np.random.RandomState(zlib.crc32(group.encode())).standard_exponential(RESAMPLES)


def _rescored(record: Record, metric: str) -> Floats:
    weights = np.array([_weights(group) for group in _groups(record)]).T
    if record.track == "discovery":
        return procbench.metrics.from_overlaps(metric, record.overlap_counts(), weights)
    values = np.array([video.scores.get(metric, np.nan) for video in record.videos])
    present = ~np.isnan(values)
    if not present.any():
        return np.zeros(RESAMPLES)
    return np.asarray(weights[:, present] @ values[present] / weights[:, present].sum(axis=1))

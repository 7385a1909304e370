"""95% intervals for a row's score, and for the difference between two rows.

A percentile bootstrap is too narrow with the five to ten people that a task often has. So the
bootstrap only estimates a variance, which is corrected for the number of groups, joined with the
variance over seeds, and turned into an interval with Student's t. docs/leaderboard.md gives the
measured coverage.
"""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtrit

from procbench import TRACKS, Floats, Record
from procbench_leaderboard.ranking.rows import MethodRow

ALPHA = 0.05
"""How often an interval misses."""
RESAMPLES = 500
FEWEST_GROUPS = 5
"""With fewer, there are no intervals."""
RELIABLE_GROUPS = 8
"""With fewer, their coverage is unsure."""
_NEGLIGIBLE_VARIANCE = 1e-20


@dataclass(frozen=True)
class Groups:
    """How a table's videos fall into groups that are independent of each other."""

    people: int
    single_videos: int
    """Videos that are each a group, because their task's people are unknown or are one person."""
    degrees_of_freedom: float
    """Fewer where a few groups hold most of the videos."""
    effective_counts: tuple[float, ...]
    """For each task, how many groups of equal size its own are worth."""

    @property
    def allow_intervals(self) -> bool:
        # Rounded, so that five equal groups never count as 4.999999.
        enough_in_all = round(self.degrees_of_freedom, 6) >= FEWEST_GROUPS - 1
        several_in_each_task = round(min(self.effective_counts), 6) > 1
        return enough_in_all and several_in_each_task


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """One row's scores under one metric, and how they vary when the groups are resampled."""

    scores: Floats
    """Tasks x seeds."""
    deviations: Floats
    """Tasks x seeds x resamples, with a mean of zero over the resamples."""
    degrees_of_freedom: float

    @property
    def mean_deviations(self) -> Floats:
        """In each resample, the deviation of the mean over tasks and seeds."""
        return np.asarray(self.deviations.mean(axis=(0, 1)))


def find_groups(row: MethodRow) -> Groups:
    """The groups among a complete row's videos."""
    first_seed = [row.records[task, row.seeds[0]] for task in row.tasks]
    counts_by_task = [Counter(_video_groups(record)) for record in first_seed]
    names = sorted(set().union(*counts_by_task))
    videos = np.array([[counts[name] for name in names] for counts in counts_by_task])
    shares = videos / videos.sum(axis=1, keepdims=True)  # Tasks x groups.

    # Kish's effective sample size, over all tasks and in each.
    effective_count = float(1 / np.sum(shares.mean(axis=0) ** 2))
    effective_counts = 1 / np.sum(shares**2, axis=1)

    # Sets of tasks with no person in common each spend a degree of freedom on their own mean.
    share_a_group = shares @ shares.T > 0
    separate_sets = connected_components(share_a_group, return_labels=False)

    people = [name for name in names if name.startswith("person")]
    return Groups(
        people=len(people),
        single_videos=len(names) - len(people),
        degrees_of_freedom=effective_count - separate_sets,
        effective_counts=tuple(effective_counts),
    )


def bootstrap(row: MethodRow, metric: str, groups: Groups) -> Bootstrap:
    """Score a complete row again under each weighting of the groups."""
    by_task = [[row.records[task, seed] for seed in row.seeds] for task in row.tasks]
    scores = np.array([[record.scores[metric] for record in records] for records in by_task])
    resampled = np.array([_resampled_scores(records, metric) for records in by_task])
    deviations = resampled - resampled.mean(axis=2, keepdims=True)

    # Over n groups, the Bayesian bootstrap's variance is too small by (n - 1) / (n + 1).
    counts = np.array(groups.effective_counts)[:, None, None]
    correction = np.sqrt((counts + 1) / (counts - 1))
    return Bootstrap(scores, deviations * correction, groups.degrees_of_freedom)


def margin(row: Bootstrap, alpha: float = ALPHA) -> float:
    """Half the width of the interval around the row's mean."""
    return _margin(row.mean_deviations, [row], alpha)


def paired_margin(one: Bootstrap, other: Bootstrap, alpha: float = ALPHA) -> float:
    """Half the width of the interval around the difference of two rows' means."""
    if one.scores.shape != other.scores.shape:
        return _margin(one.mean_deviations - other.mean_deviations, [one, other], alpha)
    # With as many seeds in both rows, the seeds pair up too.
    difference = Bootstrap(
        scores=one.scores - other.scores,
        deviations=one.deviations - other.deviations,
        degrees_of_freedom=one.degrees_of_freedom,
    )
    return margin(difference, alpha)


@dataclass(frozen=True)
class _SeedVariance:
    """What the seeds of one task add to the variance of a row's mean."""

    variance: float
    degrees_of_freedom: int
    also_over_groups: float
    """The part that comes from one seed's luck on one group. The bootstrap holds it too."""


def _margin(mean_deviations: Floats, rows: Sequence[Bootstrap], alpha: float) -> float:
    # Each variance gets its own t (Cochran and Cox): one t for the sum covers too little.
    over_groups = float(np.mean(mean_deviations**2))
    squared_margin = over_groups * _student_t(rows[0].degrees_of_freedom, alpha) ** 2

    terms = [term for row in rows for term in _seed_variances(row)]
    over_seeds = sum(term.variance for term in terms)
    if over_seeds > _NEGLIGIBLE_VARIANCE:
        # The Welch-Satterthwaite equation.
        degrees = over_seeds**2 / sum(term.variance**2 / term.degrees_of_freedom for term in terms)
        in_both = sum(term.also_over_groups for term in terms)
        counted_twice = min(in_both, over_groups, over_seeds)
        squared_margin += (over_seeds - counted_twice) * _student_t(degrees, alpha) ** 2
    return float(np.sqrt(squared_margin))


def _seed_variances(row: Bootstrap) -> list[_SeedVariance]:
    """One for each task, because tasks draw their seeds independently. Empty for a single seed."""
    tasks, seeds = row.scores.shape
    if seeds == 1:
        return []
    scale = tasks**2 * seeds
    return [
        _SeedVariance(
            variance=float(scores.var(ddof=1)) / scale,
            degrees_of_freedom=seeds - 1,
            also_over_groups=float(deviations.var(axis=0, ddof=1).mean()) / scale,
        )
        for scores, deviations in zip(row.scores, row.deviations, strict=True)
    ]


def _student_t(degrees_of_freedom: float, alpha: float) -> float:
    """The critical value for a two-sided interval."""
    return float(stdtrit(degrees_of_freedom, 1 - alpha / 2))


def _video_groups(record: Record) -> list[str]:
    """Each video's group: its person, or itself where people are unknown or there is only one."""
    several_people = len({video.group for video in record.videos}) > 1
    groups = []
    for video in record.videos:
        if several_people and video.group not in (None, "", video.name):
            groups.append(f"person {video.group}")
        else:
            groups.append(f"video {record.task} {video.name}")
    return groups


@lru_cache(maxsize=64)
def _weights(groups: tuple[str, ...]) -> Floats:
    """Resamples x videos. No weight is zero, so that no task is left without videos.

    A group's weights follow from its name alone, so a person has the same in every task and row.
    NumPy promises that `RandomState`, unlike `Generator`, gives the same numbers in every release.
    """
    random = np.random.RandomState()
    by_group = {}
    for group in set(groups):
        random.seed(zlib.crc32(group.encode()))
        by_group[group] = random.standard_exponential(RESAMPLES)
    return np.array([by_group[group] for group in groups]).T


def _resampled_scores(records: Sequence[Record], metric: str) -> list[Floats]:
    """For one task's seeds. Those of a method without randomness are resampled only once."""
    known: dict[Hashable, Floats] = {}
    scores = []
    for record in records:
        groups = tuple(_video_groups(record))
        counts = record.overlap_counts()
        key = groups, counts.shape, counts.tobytes(), record.video_scores(metric).tobytes()
        if key not in known:
            known[key] = TRACKS[record.track].resample(record, metric, _weights(groups))
        scores.append(known[key])
    return scores

"""Ranks methods by their mean over several tables, such as one setting on every dataset."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from procbench_leaderboard.ranking import intervals
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.rounding import without_noise

_Key = TypeVar("_Key", bound=Hashable)

RowInEachTable = Mapping[Ranking, MethodRow]


@dataclass(frozen=True)
class Mean:
    score: float
    leads_or_ties: bool


def rank_means(
    methods: Mapping[_Key, RowInEachTable], rankings: Sequence[Ranking]
) -> dict[_Key, Mean]:
    """The mean of each method that has a score in every one of the tables, best first."""
    means = {}
    for key, rows in methods.items():
        found = [rows[ranking].score(ranking.metric) for ranking in rankings if ranking in rows]
        scores = [score for score in found if score is not None]
        if scores and len(scores) == len(rankings):
            means[key] = fmean(scores)

    best_first = sorted(means, key=lambda key: without_noise(means[key]), reverse=True)
    ranked = {}
    for key in best_first:
        leader = best_first[0]
        margin = _gap_margin(methods[key], methods[leader], rankings)
        tied = without_noise(means[key] - means[leader] + margin) >= 0
        ranked[key] = Mean(means[key], leads_or_ties=tied)
    return ranked


def _gap_margin(one: RowInEachTable, other: RowInEachTable, rankings: Sequence[Ranking]) -> float:
    """Half the width of the 95% interval of a difference of means. 0 where it can't be tested.

    Datasets are independent, so their margins add in squares. The feature sets of one dataset share
    their people, so theirs add in full, which errs towards a tie.
    """
    squared = 0.0
    for tables in group_by(rankings, lambda ranking: ranking.table.example.dataset.name).values():
        margin = 0.0
        for ranking in tables:
            if not ranking.bootstraps or one[ranking].differs_in_code(other[ranking]):
                return 0.0
            bootstraps = ranking.bootstraps
            margin += intervals.paired_margin(bootstraps[one[ranking]], bootstraps[other[ranking]])
        squared += margin**2
    return math.sqrt(squared) / len(rankings)

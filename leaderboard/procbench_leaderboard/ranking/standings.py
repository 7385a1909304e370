"""Ranks a table's rows, and compares each with the leader."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from threadpoolctl import threadpool_limits

from procbench import TRACKS, InputError
from procbench_leaderboard.ranking import intervals
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.tables import Table
from procbench_leaderboard.rounding import without_noise


@dataclass(frozen=True)
class Standing:
    """A row's place in its table. All but `row` are None where it is unranked."""

    row: MethodRow
    score: float | None = None
    rank: int | None = None
    margin: float | None = None
    """Half the width of its 95% interval. None with too few groups."""
    gap: float | None = None
    """Its score less the leader's. None for the leader."""
    gap_margin: float | None = None
    """Half the width of the gap's 95% interval. None where the gap can't be tested."""

    @property
    def interval(self) -> tuple[float, float] | None:
        if self.score is None or self.margin is None:
            return None
        return max(self.score - self.margin, 0), min(self.score + self.margin, 1)

    @property
    def verdict(self) -> Literal["leader", "tie", "behind"] | None:
        """None where the row is unranked, or its gap can't be tested."""
        if self.rank is None:
            return None
        if self.gap is None:
            return "leader"
        if self.rank == 1:
            return "tie"
        if self.gap_margin is None:
            return None
        return "tie" if without_noise(self.gap + self.gap_margin) >= 0 else "behind"

    @property
    def leads_or_ties(self) -> bool:
        return self.verdict in ("leader", "tie")


@dataclass(frozen=True, eq=False)
class Ranking:
    table: Table
    metric: str
    standings: tuple[Standing, ...]
    """Best first, and the unranked last."""
    groups: intervals.Groups | None
    """None where no row is ranked."""
    bootstraps: Mapping[MethodRow, intervals.Bootstrap] = field(default_factory=dict)
    """One for each ranked row. Empty with too few groups for intervals."""

    @cached_property
    def standing_of(self) -> Mapping[MethodRow, Standing]:
        return {standing.row: standing for standing in self.standings}

    @property
    def rows(self) -> list[MethodRow]:
        return [standing.row for standing in self.standings]

    @property
    def ranked(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.rank is not None]


def require_rankable(metric: str) -> None:
    """Refuse a metric that can rank no track."""
    rankable = sorted({name for track in TRACKS.values() for name in track.rankable})
    if metric not in rankable:
        raise InputError(f"Can't rank by {metric!r}. Choose from: {', '.join(rankable)}.")


def rank_tables(tables: Iterable[Table], rank_by: str | None = None) -> list[Ranking]:
    # Resampling multiplies many small matrices, on which further threads only spin.
    with threadpool_limits(1):
        return [rank_table(table, rank_by) for table in tables]


def rank_table(table: Table, rank_by: str | None = None) -> Ranking:
    """Rank by `rank_by` if the track has it, else by a suite's metric, else by the default."""
    metric = choose_metric(table, rank_by)
    scores = scores_best_first(table.rows, metric)
    unranked = [Standing(row) for row in table.rows if row not in scores]
    if not scores:
        return Ranking(table, metric, tuple(unranked), groups=None)

    leader = next(iter(scores))
    groups = intervals.find_groups(leader)
    bootstraps = {}
    if groups.allow_intervals:
        bootstraps = {row: intervals.bootstrap(row, metric, groups) for row in scores}

    ranked = []
    for row, rank in assign_ranks(scores).items():
        margin = gap = gap_margin = None
        if bootstraps:
            margin = intervals.margin(bootstraps[row])
        if row is not leader:
            gap = scores[row] - scores[leader]
            # A test across versions of a method would take the code's effect for a parameter's.
            if bootstraps and not row.differs_in_code(leader):
                gap_margin = intervals.paired_margin(bootstraps[row], bootstraps[leader])
        ranked.append(Standing(row, scores[row], rank, margin, gap, gap_margin))
    return Ranking(table, metric, (*ranked, *unranked), groups, bootstraps)


def scores_best_first(rows: Iterable[MethodRow], metric: str) -> dict[MethodRow, float]:
    """The score of each row that has one."""
    scores = {}
    for row in rows:
        score = row.score(metric)
        if score is not None:
            scores[row] = score
    best_first = sorted(scores, key=lambda row: without_noise(scores[row]), reverse=True)
    return {row: scores[row] for row in best_first}


def assign_ranks(scores: dict[MethodRow, float]) -> dict[MethodRow, int]:
    """Each row's rank, from 1. Equal scores share the better rank."""
    descending = sorted(map(without_noise, scores.values()), reverse=True)
    return {row: descending.index(without_noise(score)) + 1 for row, score in scores.items()}


def choose_metric(table: Table, rank_by: str | None = None) -> str:
    """The metric by which `rank_table` ranks it."""
    # Where K is not given, no suite's metric may make spare clusters free.
    suites_may_choose = table.default_metric == table.track.ranked_by
    asked = (rank_by, *table.suite_metrics) if suites_may_choose else (rank_by,)
    for metric in asked:
        if metric in table.track.rankable:
            return metric
    return table.default_metric

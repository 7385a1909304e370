"""Ranks a table's rows, and compares each with the leader."""

from collections.abc import Sequence
from dataclasses import dataclass

from procbench import InputError
from procbench_leaderboard.ranking import intervals
from procbench_leaderboard.ranking.rows import Row
from procbench_leaderboard.ranking.tables import Table

# The metrics that can rank: first the default, and then the other two that stand beside it.
RANKING = {
    "discovery": (
        *("jaccard", "step_f1", "segment_precision"),
        *("step_precision", "step_recall", "frame_f1", "mof"),
    ),
    "completion": (
        *("completion_f1", "jaccard", "segment_precision"),
        *("action_recall", "unseen_recall"),
    ),
}


@dataclass(frozen=True)
class Standing:
    """All but `row` are None where the row is incomplete."""

    row: Row
    score: float | None = None
    rank: int | None = None
    margin: float | None = None
    """Half the width of its 95% interval. None with too few groups."""
    gap: float | None = None
    """Its score less the leader's. None for the leader."""
    gap_margin: float | None = None

    @property
    def interval(self) -> tuple[float, float] | None:
        if self.score is None or self.margin is None:
            return None
        return max(self.score - self.margin, 0), min(self.score + self.margin, 1)

    @property
    def verdict(self) -> str:
        """One of "leader", "tie" and "behind", or nothing where we can't tell."""
        if self.gap is None:
            return "leader" if self.rank else ""
        if self.rank == 1:
            return "tie"
        if self.gap_margin is None:
            return ""
        return "tie" if steady(self.gap + self.gap_margin) >= 0 else "behind"


@dataclass(frozen=True)
class Ranking:
    table: Table
    metric: str
    standings: tuple[Standing, ...]
    design: intervals.Design | None
    """None where no row is complete."""


def steady(value: float) -> float:
    """Drop the last digits, which differ between machines, before comparing or printing."""
    return round(value, 9) + 0.0


def check_metric(name: str | None) -> None:
    known = sorted({metric for metrics in RANKING.values() for metric in metrics})
    if name is not None and name not in known:
        raise InputError(f"Can't rank by {name!r}. Choose from: {', '.join(known)}.")


def ranking_metric(table: Table, asked: str | None = None) -> str:
    """The one asked for if the track has it, else the suite's, else the track's default."""
    metrics = RANKING[table.example.track]
    return next(name for name in (asked, table.suite_metric, *metrics) if name and name in metrics)


def ranks(rows: Sequence[Row], metric: str) -> dict[Row, int]:
    """The complete rows, best first. Equal scores share a rank."""
    scores = {row: steady(score) for row in rows if (score := row.score(metric)) is not None}
    order = sorted(scores, key=lambda row: -scores[row])
    return {row: 1 + sum(other > scores[row] for other in scores.values()) for row in order}


def rank(table: Table, asked: str | None = None) -> Ranking:
    metric = ranking_metric(table, asked)
    places = ranks(table.rows, metric)
    unranked = [Standing(row) for row in table.rows if row not in places]
    if not places:
        return Ranking(table, metric, tuple(unranked), None)

    leader = next(iter(places))
    plan = intervals.design(leader)
    samples = {row: intervals.resample(row, metric, plan) for row in places if plan.enough}
    scores = {row: row.score(metric) or 0.0 for row in places}
    ranked = [
        Standing(
            row,
            score=scores[row],
            rank=place,
            margin=intervals.margin(samples[row]) if samples else None,
            gap=None if row is leader else scores[row] - scores[leader],
            gap_margin=intervals.paired_margin(samples[row], samples[leader])
            if samples and row is not leader
            else None,
        )
        for row, place in places.items()
    ]
    return Ranking(table, metric, (*ranked, *unranked), plan)

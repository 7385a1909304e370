"""Keeps scores apart that were worked out by different versions of a metric."""

from collections.abc import Iterable, Mapping
from itertools import combinations

from procbench import TRACKS, Record, Track
from procbench_leaderboard.text import canonical_json

Scorer = Mapping[str, str]
"""For each metric, a hash of how it behaves."""


def choose_scorer(records: Iterable[Record], track: Track) -> Scorer:
    """The scorer with which a record must agree to be ranked in the table of these records.

    Where they disagree, the installed scorer comes first, and then the one that most units share.
    """
    scorers = _scorer_of_each_unit(records, track)
    distinct = list({canonical_json(scorer): scorer for scorer in scorers}.values())
    if not any(_differing_metrics(one, other) for one, other in combinations(distinct, 2)):
        return {}

    installed = track.scorer()

    def preference(scorer: Scorer) -> tuple[bool, int, str]:
        outdated = bool(_differing_metrics(scorer, installed))
        agreeing = [other for other in scorers if not _differing_metrics(scorer, other)]
        return outdated, -len(agreeing), canonical_json(scorer)

    # Records may hold different metrics, so the choice is the union of scorers that agree.
    chosen: dict[str, str] = {}
    for scorer in sorted(distinct, key=preference):
        if not _differing_metrics(scorer, chosen):
            chosen.update(scorer)
    return chosen


def metrics_scored_differently(record: Record, scorer: Scorer) -> set[str]:
    """Those whose scores in the record can't be compared with the scorer's."""
    if record.error is not None:
        return set()
    return _differing_metrics(TRACKS[record.track].scorer_of(record), scorer)


def _differing_metrics(one: Scorer, other: Scorer) -> set[str]:
    return {metric for metric in one.keys() & other.keys() if one[metric] != other[metric]}


def _scorer_of_each_unit(records: Iterable[Record], track: Track) -> list[Scorer]:
    """Copies of a finished unit count once, if they have the same scorer."""
    units = {}
    for record in records:
        if record.error is None:
            scorer = track.scorer_of(record)
            method = record.method
            row = [method.name, method.params, method.variant, record.submission]
            unit = [row, record.task, record.seed]
            units[canonical_json([unit, scorer])] = scorer
    return list(units.values())

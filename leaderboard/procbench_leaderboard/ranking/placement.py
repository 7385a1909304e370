"""Decides under which settings a record is ranked, and gives it the metrics that rank there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from procbench import TRACKS, Record
from procbench_leaderboard.ranking.assembly import row_key
from procbench_leaderboard.ranking.grouping import group_by

_K_NOT_GIVEN = "auto"


@dataclass(frozen=True)
class Protocol:
    """Records of one track whose settings let them meet."""

    records: Sequence[Record]
    steps: int | str | None

    def describing(self, record: Record) -> Record:
        """One of the records, with the K under which it is ranked in place of its own."""
        if record.settings.steps == self.steps:
            return record
        settings = record.settings.model_copy(update={"steps": self.steps})
        return record.model_copy(update={"settings": settings})


def group_by_protocol(records: Sequence[Record]) -> list[Protocol]:
    """One dataset's records. Outside predictions that exceed K on any task go where none is given.

    Normalising is no part of a protocol, because it matters only with features.
    """
    outside = [record for record in records if record.method.outside and record.error is None]
    exceeding = {_submission(it) for it in outside if TRACKS[it.track].spare_clusters(it)}

    def protocol(record: Record) -> tuple[str, str, int | str | None]:
        moved = record.method.outside and _submission(record) in exceeding
        others = record.settings.model_dump_json(exclude={"normalize", "steps"})
        return record.track, others, _K_NOT_GIVEN if moved else record.settings.steps

    groups = group_by(records, protocol)
    return [Protocol(members, steps) for (_, _, steps), members in groups.items()]


def with_derived_scores(record: Record, recounted: Mapping[str, float] | None = None) -> Record:
    """Add the rankable metrics that came after the record's release, from its counts."""
    track = TRACKS[record.track]
    known = track.scorer_of(record).keys() | record.scores.keys()
    newer = [metric for metric in track.rankable if metric not in known]
    if not newer or not record.videos:
        return record
    derived = recounted or track.recount(record)
    scores = record.scores | {metric: derived[metric] for metric in newer}
    return record.model_copy(update={"scores": scores})


def _submission(record: Record) -> tuple[object, ...]:
    return record.track, record.settings, row_key(record)

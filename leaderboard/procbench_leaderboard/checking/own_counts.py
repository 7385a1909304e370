"""Checks a record against itself: its scores must follow from its counts."""

import logging
from collections.abc import Mapping
from pathlib import Path

from procbench import TRACKS, Record

TOLERANCE = 1e-6

log = logging.getLogger("procbench")


def own_faults(path: Path, record: Record, recounted: Mapping[str, float]) -> list[str]:
    track = TRACKS[record.track]
    faults = score_faults(path, record, recounted, "its counts give")
    # Outside predictions were promised no K, so they are ranked elsewhere and not refused.
    spare = 0 if record.method.outside else track.spare_clusters(record)
    if spare:
        used = record.clusters_used
        faults.append(f"it uses {used} clusters, but its K is {used - spare}")
    return faults


def score_faults(path: Path, record: Record, right: Mapping[str, float], source: str) -> list[str]:
    """A fault for each score that differs from the right one."""
    track = TRACKS[record.track]
    faults = []
    for metric, score in (*record.scores.items(), *record.pooled_scores.items()):
        if metric not in right or abs(score - right[metric]) <= TOLERANCE:
            continue
        definition = track.scorer_of(record).get(metric)
        if definition in (None, track.scorer().get(metric)):
            faults.append(f"it says {metric} {score:.6f}, but {source} {right[metric]:.6f}")
        else:
            # Such a record is never ranked beside one of the installed definition.
            log.warning("%s was scored by another version of %s, so it's unchecked.", path, metric)
    return faults

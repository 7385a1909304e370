"""How a record fared on each step, under the matching by which its track scored it."""

import numpy as np

from procbench import BACKGROUND, TRACKS, Ints, Record

UNMATCHED = -2
"""Stands for the step of a cluster that has none."""


def cluster_steps(record: Record, metric: str) -> Ints:
    """The step of each cluster. The last item is for background, so that index -1 gives it."""
    steps = np.full(record.clusters + 1, UNMATCHED)
    steps[BACKGROUND] = BACKGROUND
    for cluster, step in TRACKS[record.track].matching(record, metric).items():
        steps[cluster] = step
    return steps


def confusion(record: Record, steps: Ints) -> Ints:
    """Count rows by true step and by predicted step, given the record's `cluster_steps`.

    Background is last on both axes, and the column before it is for clusters with no step.
    """
    by_cluster = record.overlap_counts().sum(axis=0)
    counts = np.zeros((len(record.steps) + 1, len(record.steps) + 2), dtype=int)
    for cluster, step in enumerate(steps):
        counts[:, step] += by_cluster[cluster]
    return counts


def step_ious(counts: Ints) -> dict[int, float]:
    """From a `confusion`, the intersection over union of each step that has a true row."""
    true_rows = counts.sum(axis=1)
    predicted_rows = counts.sum(axis=0)
    ious = {}
    for step in np.flatnonzero(true_rows[:BACKGROUND]).tolist():
        union = true_rows[step] + predicted_rows[step] - counts[step, step]
        ious[step] = float(counts[step, step] / union)
    return ious

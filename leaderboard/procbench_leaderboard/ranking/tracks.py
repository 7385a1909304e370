"""What the board knows of each track."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import procbench.metrics
from procbench import Floats, Record


@dataclass(frozen=True)
class Track:
    name: str
    rankable: tuple[str, ...]
    """The metrics that can rank, with the default first."""
    headline: tuple[str, ...]
    """The metrics that always stand together."""
    baselines: tuple[str, ...]
    feature_baselines: tuple[str, ...]
    predicts_clusters: bool
    weighted_scores: Callable[[Record, str, Floats], Floats]


def _matched_again(record: Record, metric: str, weights: Floats) -> Floats:
    return procbench.metrics.from_overlaps(metric, record.overlap_counts(), weights)


def _weighted_mean(record: Record, metric: str, weights: Floats) -> Floats:
    values = np.array([video.scores.get(metric, np.nan) for video in record.videos])
    present = ~np.isnan(values)
    if not present.any():
        return np.zeros(len(weights))
    return np.asarray(weights[:, present] @ values[present] / weights[:, present].sum(axis=1))


_DISCOVERY = ("jaccard", "step_f1", "segment_precision")
_COMPLETION = ("completion_f1", "jaccard", "segment_precision")
TRACKS = {
    "discovery": Track(
        name="discovery",
        rankable=(*_DISCOVERY, "step_precision", "step_recall", "frame_f1", "mof"),
        headline=_DISCOVERY,
        baselines=("uniform", "constant"),
        feature_baselines=("kmeans",),
        predicts_clusters=True,
        weighted_scores=_matched_again,
    ),
    "completion": Track(
        name="completion",
        rankable=(*_COMPLETION, "action_recall", "unseen_recall"),
        headline=_COMPLETION,
        baselines=("uniform-spaced",),
        feature_baselines=("uniform-random",),
        predicts_clusters=False,
        weighted_scores=_weighted_mean,
    ),
}

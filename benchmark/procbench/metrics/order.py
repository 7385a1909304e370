"""How well a procedure's order agrees with the order that people usually follow."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.metrics.matched import match
from procbench.metrics.overlaps import Labelling, first_rows, overlap_counts, ratio, validate


def _places(videos: Sequence[Ints]) -> dict[int, tuple[int, float]]:
    """A sort key for each id: how many it usually follows less precedes, then its mean start."""
    starts = []
    for labels in videos:
        used, rows = first_rows(labels)
        starts.append(dict(zip(used.tolist(), rows / len(labels), strict=True)))
    ids = sorted({label for video in starts for label in video} - {BACKGROUND})
    table = np.array([[video.get(label, np.nan) for video in starts] for label in ids])
    places = {}
    for label, start in zip(ids, table, strict=True):
        later = (start > table).sum(axis=1) - (start < table).sum(axis=1)
        places[label] = int(np.sign(later).sum()), round(float(np.nanmean(start)), 12)
    return places


def usual_order(videos: Sequence[Ints]) -> list[int]:
    """The ids in the order in which they tend to start."""
    places = _places(videos)
    return sorted(places, key=places.__getitem__)


def order_agreement(
    truth: Labelling, prediction: Labelling, procedure: Sequence[int] | None = None
) -> float:
    """The share of the pairs of matched steps that the procedure lists in their usual order.

    The matching is `jaccard`'s, and a cluster stands at its first mention. A pair with a cluster
    that the procedure omits is wrong.

    Args:
        truth: For each video, the step of each row.
        prediction: For each video, the cluster of each row.
        procedure: The clusters in order. By default, the prediction's usual order.

    Returns:
        A score from 0 to 1. A random order scores about 0.5.

    Example:
        >>> truth = [[0, 1, 2, 3, 4]]
        >>> metrics.order_agreement(truth, truth, procedure=[1, 0, 2, 3, 4])
        0.9
    """
    steps, clusters = validate(truth, prediction)
    predicted = usual_order(clusters)
    listed = list(dict.fromkeys(predicted if procedure is None else procedure))
    places = _places(steps)
    step_order = sorted(places, key=places.__getitem__)
    # Numbering both sides by order makes ties in the matching independent of the ids.
    cluster_order = list(dict.fromkeys([*listed, *predicted]))
    counts = overlap_counts(_ranks(steps, step_order), _ranks(clusters, cluster_order))
    matching = match("jaccard", counts)
    if len(places) == 1:
        return float(any(cluster < len(listed) for cluster in matching))
    right = [
        second < len(listed)
        and places[step_order[matching[first]]] <= places[step_order[matching[second]]]
        for first, second in combinations(sorted(matching), 2)
    ]
    return ratio(sum(right), len(right))


def _ranks(videos: Sequence[Ints], order: Sequence[int]) -> list[Ints]:
    ids = np.array([BACKGROUND, *order])
    rising = np.argsort(ids)
    return [rising[np.searchsorted(ids[rising], labels)] - 1 for labels in videos]

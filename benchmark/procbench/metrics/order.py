"""How well a procedure's order agrees with the order that people usually follow."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.metrics.matched import match
from procbench.metrics.overlaps import (
    Labelling,
    first_rows,
    joined,
    overlap_counts,
    ratio,
    validate,
)


def _order_keys(videos: Sequence[Ints]) -> dict[int, tuple[int, float]]:
    """A sort key for each id.

    It is how many ids it usually follows less how many it usually precedes, then its mean start.
    """
    starts = []
    for labels in videos:
        used, rows = first_rows(labels)
        starts.append(dict(zip(used.tolist(), rows / len(labels), strict=True)))
    ids = sorted({label for video in starts for label in video} - {BACKGROUND})
    # Ids x videos. NaN, where a video lacks an id, is neither earlier nor later than anything.
    table = np.array([[video.get(label, np.nan) for video in starts] for label in ids])
    keys = {}
    for label, start in zip(ids, table, strict=True):
        times_later = np.count_nonzero(start > table, axis=1)
        times_earlier = np.count_nonzero(start < table, axis=1)
        follows = np.count_nonzero(times_later > times_earlier)
        precedes = np.count_nonzero(times_later < times_earlier)
        # Rounded, so that the order of the videos can't break a tie.
        mean_start = round(float(np.nanmean(start)), 12)
        keys[label] = int(follows - precedes), mean_start
    return keys


def usual_order(videos: Sequence[Ints]) -> list[int]:
    """The ids in the order in which they tend to start."""
    keys = _order_keys(videos)
    return sorted(keys, key=lambda label: keys[label])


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
    keys = _order_keys(steps)
    step_order = sorted(keys, key=lambda step: keys[step])
    if procedure is None:
        procedure = usual_order(clusters)
    listed = len(set(procedure))
    cluster_order = _listed_first(procedure, clusters)

    # Numbering both sides by order makes ties in the matching independent of the ids.
    counts = overlap_counts([_ranks(steps, step_order)], [_ranks(clusters, cluster_order)])
    matching = match("jaccard", counts)
    if len(step_order) == 1:
        # With one step there are no pairs: it is enough that its cluster is listed.
        return 1.0 if any(cluster < listed for cluster in matching) else 0.0

    step_key = {cluster: keys[step_order[step]] for cluster, step in matching.items()}
    pairs = list(combinations(sorted(matching), 2))
    right = 0
    for first, second in pairs:
        if second < listed and step_key[first] <= step_key[second]:
            right += 1
    return ratio(right, len(pairs))


def _listed_first(procedure: Sequence[int], clusters: Sequence[Ints]) -> list[int]:
    """Each listed cluster at its first mention, and then any others in their usual order."""
    lists_all = np.isin(joined(clusters), [BACKGROUND, *procedure]).all()
    others = [] if lists_all else usual_order(clusters)
    return list(dict.fromkeys([*procedure, *others]))


def _ranks(videos: Sequence[Ints], order: Sequence[int]) -> Ints:
    """The rows of all videos, with each id replaced by its index in `order`."""
    ids = np.array([BACKGROUND, *order])
    rising = np.argsort(ids)
    return rising[np.searchsorted(ids[rising], joined(videos))] - 1

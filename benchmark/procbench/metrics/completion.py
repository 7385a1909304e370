"""The completion metrics of one video (Naing and Elhamifar 2020).

`truth` is the step of each segment, `representatives` and `seen` are segments, and `assignment` is
the representative of each segment. A representative stands for the step that it lies in.
"""

import numpy as np
from numpy.typing import ArrayLike

from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.metrics.overlaps import as_ids, ratio

NAMES = ("completion_f1", "jaccard", "segment_precision", "action_recall", "unseen_recall")


def completion_scores(
    truth: ArrayLike, representatives: ArrayLike, assignment: ArrayLike, seen: ArrayLike = ()
) -> dict[str, float]:
    """Compute all five completion metrics of one video.

    Args:
        truth: The step of each of one video's segments.
        representatives: The segments that were chosen, the seen ones included.
        assignment: For each segment, the segment that represents it.
        seen: The segments that were revealed.

    Returns:
        `completion_f1`, `jaccard`, `segment_precision`, `action_recall` and `unseen_recall` by
        name. The last is absent where every step was seen.

    Example:
        >>> scores = metrics.completion_scores([0, 0, 1, 1], [0, 3], [0, 0, 0, 3], seen=[0])
        >>> scores["segment_precision"], scores["unseen_recall"]
        (0.75, 1.0)
    """
    true = as_ids(truth, "The truth")
    chosen = as_ids(representatives, "Representatives")
    revealed = as_ids(seen, "Seen segments")
    assigned = as_ids(assignment, "The assignment")
    _check(len(true), chosen, revealed, assigned)

    steps = np.setdiff1d(true, [BACKGROUND])
    # Without representatives, each segment is assigned to -1: the background added here.
    predicted = np.append(true, BACKGROUND)[assigned]
    in_step = true == steps[:, None]
    in_prediction = predicted == steps[:, None]
    intersection = (in_step & in_prediction).sum(axis=1)
    union = (in_step | in_prediction).sum(axis=1)
    recall = ratio(np.isin(steps, true[chosen]).sum(), len(steps))
    precision = ratio(intersection.sum(), in_step.sum())
    scores = {
        "completion_f1": ratio(2 * recall * precision, recall + precision),
        "jaccard": ratio(np.sum(intersection / union), len(steps)),
        "segment_precision": precision,
        "action_recall": recall,
    }
    unseen = np.setdiff1d(steps, true[revealed])
    if len(unseen):
        scores["unseen_recall"] = float(np.isin(unseen, true[chosen]).mean())
    return scores


def _check(segments: int, chosen: Ints, revealed: Ints, assigned: Ints) -> None:
    if len(assigned) != segments:
        raise ValueError(f"There are {segments} segments but {len(assigned)} assignments.")
    if not all(0 <= segment < segments for segment in (*chosen, *revealed)):
        raise ValueError(f"Representatives and seen segments must be from 0 to {segments - 1}.")
    allowed = chosen if len(chosen) else BACKGROUND
    if not np.isin(assigned, allowed).all():
        raise ValueError("Every segment must be assigned to a representative.")


def completion_f1(
    truth: ArrayLike, representatives: ArrayLike, assignment: ArrayLike, seen: ArrayLike = ()
) -> float:
    """The harmonic mean of `action_recall` and segment precision.

    Args:
        truth: The step of each of one video's segments.
        representatives: The segments that were chosen, the seen ones included.
        assignment: For each segment, the segment that represents it.
        seen: The segments that were revealed.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.completion_f1([0, 0, 1, 1], representatives=[0], assignment=[0, 0, 0, 0])
        0.5
    """
    return completion_scores(truth, representatives, assignment, seen)["completion_f1"]


def action_recall(
    truth: ArrayLike, representatives: ArrayLike, assignment: ArrayLike, seen: ArrayLike = ()
) -> float:
    """The share of the video's steps that hold a representative.

    Args:
        truth: The step of each of one video's segments.
        representatives: The segments that were chosen, the seen ones included.
        assignment: For each segment, the segment that represents it.
        seen: The segments that were revealed.

    Returns:
        A score from 0 to 1.

    Example:
        >>> metrics.action_recall([0, 0, 1, 1], representatives=[0], assignment=[0, 0, 0, 0])
        0.5
    """
    return completion_scores(truth, representatives, assignment, seen)["action_recall"]


def unseen_recall(
    truth: ArrayLike, representatives: ArrayLike, assignment: ArrayLike, seen: ArrayLike = ()
) -> float | None:
    """`action_recall` over the steps that weren't revealed.

    Args:
        truth: The step of each of one video's segments.
        representatives: The segments that were chosen, the seen ones included.
        assignment: For each segment, the segment that represents it.
        seen: The segments that were revealed.

    Returns:
        A score from 0 to 1, or None where every step was seen.

    Example:
        >>> metrics.unseen_recall([0, 1, 2], [0, 1], assignment=[0, 1, 1], seen=[0])
        0.5
    """
    return completion_scores(truth, representatives, assignment, seen).get("unseen_recall")

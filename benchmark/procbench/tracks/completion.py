"""The completion protocol: what a method may answer, and how an answer is scored."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.data import Task, Video
from procbench.contracts.method import Completion, PartialSummary
from procbench.errors import MethodError
from procbench.metrics import completion_scores
from procbench.metrics.completion import NAMES
from procbench.metrics.overlaps import as_ids
from procbench.results.prediction import Prediction
from procbench.tracks.discovery import call_metrics, truth_of
from procbench.tracks.folds import segment_truth

LINKED = ("step_f1", "jaccard", "segment_precision")
METRICS = (*NAMES, *(f"linked_{name}" for name in LINKED))


def check_completions(answers: Any, test: Sequence[PartialSummary], method: str) -> Prediction:
    """The answers as a prediction, or an error that names the method."""
    try:
        if not isinstance(answers, Iterable) or len(answers := list(answers)) != len(test):
            raise ValueError(f"It must return one Completion for each of {len(test)} test videos.")
        checked = [_check(answer, summary) for answer, summary in zip(answers, test, strict=True)]
    except (TypeError, ValueError) as error:
        raise MethodError(f"{method} broke the completion protocol. {error}") from None
    return Prediction(
        representatives=[chosen for chosen, _ in checked],
        assignment=[assignment for _, assignment in checked],
        seen=[np.array(summary.seen, dtype=int) for summary in test],
    )


def _check(answer: Any, summary: PartialSummary) -> tuple[Ints, Ints]:
    if not isinstance(answer, Completion):
        raise ValueError(f"It returned a {type(answer).__name__}, not a Completion.")
    name, segments = summary.video.name, summary.video.segments
    chosen = np.unique(as_ids(list(answer.representatives), f"The representatives of {name}"))
    assignment = as_ids(answer.assignment, f"The assignment of {name}").copy()
    if not all(0 <= segment < segments for segment in chosen):
        raise ValueError(f"The representatives of {name} must be segments 0 to {segments - 1}.")
    if dropped := sorted(set(summary.seen) - set(chosen.tolist())):
        raise ValueError(f"It dropped the seen segment {dropped[0]} of {name}.")
    if (added := len(chosen) - len(summary.seen)) > summary.budget:
        raise ValueError(f"It added {added} representatives to {name}, budget {summary.budget}.")
    if len(assignment) != segments:
        raise ValueError(f"It gave {len(assignment)} assignments for {name}'s {segments} segments.")
    if not np.isin(assignment, chosen if len(chosen) else BACKGROUND).all():
        raise ValueError(f"It assigned a segment of {name} to one that is no representative.")
    return chosen, assignment


def score_completions(
    task: Task, prediction: Prediction, extra_metrics: Sequence[str] = ()
) -> list[dict[str, float]]:
    """The scores of each video of `task`, which holds the tested videos only."""
    answers = zip(prediction.representatives, prediction.assignment, prediction.seen, strict=True)
    videos = []
    for video, truth, answer in zip(task.videos, truth_of(task), answers, strict=True):
        arrays = (segment_truth(truth, video.segment_rows), *answer)
        videos.append(completion_scores(*arrays) | call_metrics(extra_metrics, *arrays))
    return videos


def mean_scores(
    videos: Sequence[Mapping[str, float]], extra: Sequence[str] = ()
) -> dict[str, float]:
    """Each metric's mean over the videos that have it, and 0 where none has."""
    return {
        name: fmean([scores[name] for scores in videos if name in scores] or [0])
        for name in (*NAMES, *extra)
    }


def link(
    videos: Sequence[Video], prediction: Prediction, steps: int, rng: np.random.Generator
) -> list[Ints]:
    """Cluster the representatives across videos, so that the discovery metrics apply."""
    videos = [replace(video, superframes=None) for video in videos]
    descriptions = []
    for video, assignment in zip(videos, prediction.assignment, strict=True):
        features = video.segment_features()
        used = np.setdiff1d(assignment, [BACKGROUND])
        descriptions += [features[assignment == chosen].mean(axis=0) for chosen in used]
    clusters = iter(_cluster(descriptions, steps, rng))
    labels = []
    for video, assignment in zip(videos, prediction.assignment, strict=True):
        used, places = np.unique(assignment, return_inverse=True)
        linked = [BACKGROUND if chosen == BACKGROUND else next(clusters) for chosen in used]
        labels.append(video.expand(np.array(linked)[places]))
    return labels


def _cluster(points: list[Floats], clusters: int, rng: np.random.Generator) -> Iterable[int]:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    if not points:
        return ()
    model = KMeans(min(clusters, len(points)), n_init=10, random_state=int(rng.integers(2**31)))
    # It warns when there are fewer distinct points than clusters, which is allowed here.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return list(model.fit_predict(np.array(points)))

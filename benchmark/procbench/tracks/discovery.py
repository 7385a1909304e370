"""The discovery protocol: what a method may answer, and how an answer is scored."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from procbench.contracts.arrays import Ints
from procbench.contracts.data import Task, Video
from procbench.contracts.method import Discovery
from procbench.contracts.specs import MetricSpec
from procbench.errors import InputError, MethodError, wrap_plugin_errors
from procbench.metrics import matched, order_agreement, overlap_counts
from procbench.metrics.order import usual_order
from procbench.metrics.overlaps import as_ids, joined, run_bounds
from procbench.registry.plugins import find
from procbench.registry.targets import load_target
from procbench.results.record import VideoScore

METRICS = (*matched.NAMES, "order_agreement")


def truth_of(task: Task) -> tuple[Ints, ...]:
    if task.truth is None:
        raise InputError(
            f"Task {task.name} has no labels, so there is nothing to score against. "
            "`procbench discover` works on unlabelled videos."
        )
    return task.truth


def true_steps(task: Task) -> int:
    """The default K: how many steps hold a row."""
    truth = joined(truth_of(task))
    return len(np.setdiff1d(truth[run_bounds(truth)[:-1]], [-1]))


def check_discovery(answer: Any, videos: Sequence[Video], steps: int, method: str) -> Discovery:
    """The answer with its procedure filled in, or an error that names the method."""
    try:
        if not isinstance(answer, Discovery):
            raise ValueError(f"It returned a {type(answer).__name__}, not a Discovery.")
        given = list(answer.labels)
        if len(given) != len(videos):
            raise ValueError(f"It labelled {len(given)} videos of {len(videos)}.")
        labels = [_check_labels(ids, v, steps) for ids, v in zip(given, videos, strict=True)]
        procedure = usual_order(labels) if answer.procedure is None else answer.procedure
        clusters = as_ids(list(procedure), "The procedure").tolist()
        if not all(0 <= cluster < steps for cluster in clusters):
            raise ValueError(f"Its procedure must list clusters from 0 to {steps - 1}.")
    except (TypeError, ValueError) as error:
        raise MethodError(f"{method} broke the discovery protocol. {error}") from None
    return Discovery(labels, tuple(clusters))


def _check_labels(given: Any, video: Video, steps: int) -> Ints:
    ids = as_ids(given, f"The labels of {video.name}")
    if len(ids) != video.rows:
        hint = " Use video.expand() on labels of segments." if len(ids) == video.segments else ""
        raise ValueError(
            f"It gave {len(ids)} labels for the {video.rows} rows of {video.name}.{hint}"
        )
    if ids.max() >= steps:
        raise ValueError(f"It used cluster {ids.max()} in {video.name}, but K is {steps}.")
    return ids.astype(np.int32)


def score_discovery(
    task: Task, answer: Discovery, clusters: int, extra_metrics: Sequence[str] = ()
) -> tuple[dict[str, float], tuple[VideoScore, ...]]:
    """A task's scores, and the counts of each video from which they can be resampled."""
    truth = truth_of(task)
    counts = overlap_counts(truth, answer.labels, clusters=clusters, steps=len(task.steps))
    scores = {name: float(matched.from_overlaps(name, counts)[0]) for name in matched.NAMES}
    scores["order_agreement"] = order_agreement(truth, answer.labels, answer.procedure)
    offered = {"steps": clusters, "procedure": answer.procedure}
    scores |= call_metrics(extra_metrics, truth, answer.labels, **offered)
    return scores, video_scores(task.videos, counts)


def video_scores(videos: Sequence[Video], counts: Ints) -> tuple[VideoScore, ...]:
    overlaps: list[list[tuple[int, int, int]]] = [[] for _ in videos]
    cluster_ids, step_ids = ([*range(size - 1), -1] for size in counts.shape[1:])
    cells = np.argwhere(counts).tolist()
    for (video, cluster, step), rows in zip(cells, counts[counts > 0].tolist(), strict=True):
        overlaps[video].append((cluster_ids[cluster], step_ids[step], rows))
    return tuple(
        VideoScore(name=video.name, group=video.group, overlaps=tuple(shared))
        for video, shared in zip(videos, overlaps, strict=True)
    )


def call_metrics(names: Sequence[str], *arguments: Any, **offered: Any) -> dict[str, float]:
    """The scores of registered metrics, less those that return None."""
    scores = {}
    for name in names:
        spec = find(MetricSpec, name)
        with wrap_plugin_errors(f"The metric {name}", MethodError):
            needed = {need: offered[need] for need in spec.needs}
            if (value := load_target(spec.target)(*map(_read_only, arguments), **needed)) is None:
                continue
            scores[name] = float(value)
        if not np.isfinite(scores[name]):
            raise MethodError(f"The metric {name} returned {value}.")
    return scores


def _read_only(arrays: Any) -> Any:
    """Views for a plugin's metric, which must not change what later ones see."""
    if not isinstance(arrays, np.ndarray):
        return [_read_only(array) for array in arrays]
    view = arrays.view()
    view.flags.writeable = False
    return view

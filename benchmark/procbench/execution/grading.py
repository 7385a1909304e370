"""From a unit's answer, or its finished parts, to its record."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from procbench.contracts.data import Task, Video
from procbench.contracts.method import (
    Discovery,
)
from procbench.contracts.seeds import derive_rng
from procbench.metrics import from_overlaps, overlap_counts
from procbench.planning.unit import Finished, Unit
from procbench.registry.datasets import subset
from procbench.results.prediction import Prediction, prediction_digest
from procbench.results.record import Record, VideoScore
from procbench.tracks import completion, discovery
from procbench.tracks.inputs import blind

Curves = dict[str, tuple[tuple[int, float], ...]]


def blind_videos(record: Record, task: Task, *, features: bool = True) -> tuple[Video, ...]:
    known = record.cohort[record.task].features if features else None
    return blind(task, record.settings.normalize or "none", known)


def steps_to_find(record: Record, task: Task) -> int:
    return record.settings.steps or discovery.true_steps(task)


def _finish(record: Record, task: Task, prediction: Prediction, **fields: Any) -> Finished:
    fields |= {"steps": tuple(task.steps), "prediction": prediction_digest(prediction)}
    return Finished(record.model_copy(update=fields), prediction)


def score_clusters(unit: Unit, task: Task, answer: Discovery) -> Finished:
    clusters = unit.record.clusters or steps_to_find(unit.record, task)
    scores, videos = discovery.score_discovery(task, answer, clusters, unit.metrics)
    return _finish(
        unit.record,
        task,
        Prediction(answer.labels),
        scores=unit.record.scores | scores,
        videos=videos,
        clusters=clusters,
        procedure=answer.procedure,
    )


def score_fold(unit: Unit, task: Task, prediction: Prediction) -> Finished:
    scores = completion.score_completions(task, prediction, unit.metrics)
    videos = tuple(
        VideoScore(name=video.name, group=video.group, scores=own)
        for video, own in zip(task.videos, scores, strict=True)
    )
    means = completion.mean_scores(scores, unit.metrics)
    return _finish(unit.record, task, prediction, scores=means, videos=videos)


def rescore(unit: Unit, task: Task) -> Finished:
    if unit.record.track == "completion":
        return _pool(unit, task)
    (part,) = unit.parts
    assert part.prediction is not None
    answer = Discovery(part.prediction.labels, part.record.procedure)
    return score_clusters(replace(unit, record=part.record), task, answer)


def _pool(unit: Unit, task: Task) -> Finished:
    """Join the folds of a task, and link their representatives."""
    records = [part.record for part in unit.parts]
    answers = {
        video.name: (p.representatives[index], p.assignment[index], p.seen[index])
        for part in unit.parts
        if (p := part.prediction) is not None
        for index, video in enumerate(part.record.videos)
    }
    tested = [index for index, video in enumerate(task.videos) if video.name in answers]
    steps, every_video = steps_to_find(unit.record, task), blind_videos(unit.record, task)
    task, videos = subset(task, tested), [every_video[index] for index in tested]
    prediction = Prediction((), *zip(*(answers[video.name] for video in videos), strict=True))
    facts = {
        "seconds": round(sum(record.seconds for record in records), 4),
        "peak_memory_mb": max(record.peak_memory_mb or 0 for record in records) or None,
        "device": records[0].device,
        "versions": records[0].versions,
        "curves": _mean_curves(records),
    }
    pooled = score_fold(
        replace(unit, record=unit.record.model_copy(update=facts)), task, prediction
    )
    if videos[0].read is None:
        return pooled
    labels = completion.link(
        videos, prediction, steps, derive_rng(task.name, unit.record.seed, "link")
    )
    counts = overlap_counts(discovery.truth_of(task), labels, clusters=steps, steps=len(task.steps))
    linked = {f"linked_{name}": float(from_overlaps(name, counts)[0]) for name in completion.LINKED}
    both = zip(discovery.video_scores(videos, counts), pooled.record.videos, strict=True)
    return _finish(
        pooled.record,
        task,
        replace(prediction, labels=labels),
        scores=pooled.record.scores | linked,
        videos=tuple(video.model_copy(update={"scores": own.scores}) for video, own in both),
        clusters=steps,
    )


def _mean_curves(folds: Sequence[Record]) -> Curves:
    points: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for fold in folds:
        for name, curve in fold.curves.items():
            for epoch, value in curve:
                points[name][epoch].append(value)
    return {
        name: tuple((epoch, float(f"{fmean(values):.6g}")) for epoch, values in curve.items())
        for name, curve in points.items()
    }

"""The discovery track: given a task's videos and K, label every row with a cluster."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.method import Discovery, DiscoveryMethod, DiscoveryTask
from procbench.metrics import matched
from procbench.metrics.order import order_agreement, usual_order
from procbench.metrics.overlaps import as_ids, overlap_counts
from procbench.results.prediction import Prediction
from procbench.results.record import Record, Settings, VideoScore
from procbench.tracks.extra_metrics import call_metrics
from procbench.tracks.fitted import checked_labels
from procbench.tracks.inputs import Trial, discovery_task, relative_steps, truth_of
from procbench.tracks.protocol import Answer, Scored, SettingLists, TrackProtocol


class DiscoveryTrack(TrackProtocol):
    name = "discovery"
    method_class = DiscoveryMethod
    metrics = (*matched.NAMES, "order_agreement")
    # Not order_agreement: it ignores unmatched steps, and can't be resampled from the counts.
    rankable = matched.NAMES
    ranked_by = "jaccard"
    headline = ("step_f1", "jaccard", "segment_precision")
    comparable: ClassVar[Mapping[str, str]] = {name: name for name in headline}
    varied = "K"
    seed_changes_input = False
    finds_procedure = True
    baselines = ("uniform", "constant")
    feature_baselines = ("kmeans",)
    first_scorer: ClassVar[Mapping[str, str]] = {
        "step_f1": "5c4740",
        "jaccard": "fa925a",
        "segment_precision": "3c6020",
        "step_precision": "5bbdd5",
        "step_recall": "fb9e8e",
        "frame_f1": "2730ea",
        "mof": "501029",
        "order_agreement": "2feb19",
    }

    give = staticmethod(discovery_task)

    def settings(self, asked: SettingLists) -> list[Settings]:
        every_k = asked.steps or (None,)
        return [Settings(steps=steps, normalize=asked.normalize) for steps in every_k]

    def told(self, method: type[Any], settings: Settings) -> tuple[str, ...]:
        return () if settings.steps == "auto" else ("K",)

    def takes(self, method: type[Any]) -> bool:
        return super().takes(method) and not getattr(method, "needs_labels", False)

    def ranking_metric(self, settings: Settings) -> str:
        return "strict_jaccard" if settings.steps == "auto" else self.ranked_by

    def describe_varied(self, settings: Settings) -> str:
        return self._describe_steps(settings)

    def describe_fixed(self, settings: Settings) -> tuple[str, ...]:
        return ()

    def score(self, trial: Trial, answer: Answer, extra_metrics: Sequence[str] = ()) -> Scored:
        truth, labels = truth_of(trial.task), answer.prediction.labels
        procedure = procedure_of(answer)
        # Where the method chooses K, the limit is no part of its answer.
        clusters = max(procedure, default=-1) + 1 if trial.settings.steps == "auto" else trial.steps
        counts = overlap_counts(truth, labels, clusters=clusters, steps=len(trial.task.steps))
        clusters = counts.shape[1] - 1
        scores = {name: float(matched.from_overlaps(name, counts)[0]) for name in matched.NAMES}
        scores["order_agreement"] = order_agreement(truth, labels, procedure)
        scores |= call_metrics(extra_metrics, truth, labels, steps=clusters, procedure=procedure)
        videos = tuple(
            VideoScore(name=video.name, group=video.group, overlaps=overlaps)
            for video, overlaps in zip(trial.task.videos, listed_overlaps(counts), strict=True)
        )
        return Scored(
            answer.prediction,
            scores,
            videos,
            clusters=clusters,
            procedure=procedure,
            procedure_inferred=answer.procedure is None,
            notes=answer.notes,
        )

    def resample(self, record: Record, metric: str, weights: Floats) -> Floats:
        return matched.from_overlaps(metric, record.overlap_counts(), weights)

    def recount(self, record: Record) -> dict[str, float]:
        return matched.every_score(record.overlap_counts())

    def spare_clusters(self, record: Record) -> int:
        given = record.settings.steps
        if given == "auto":
            return 0
        if not isinstance(given, int):
            rows_of_steps = record.overlap_counts().sum(axis=(0, 1))[:-1]
            given = relative_steps(given, int(np.count_nonzero(rows_of_steps)))
        return max(0, record.clusters_used - given)

    def expected_baselines(self, settings: Settings, *, features: bool) -> tuple[str, ...]:
        if settings.steps == "auto":
            return self.feature_baselines if features else ()
        return super().expected_baselines(settings, features=features)

    def _call(self, method: DiscoveryMethod, given: DiscoveryTask) -> Discovery:
        return method.discover(given)

    def _check(self, returned: Any, given: DiscoveryTask) -> Answer:
        if not isinstance(returned, Discovery):
            raise ValueError(f"It returned a {type(returned).__name__}, not a Discovery.")
        labelled = list(returned.labels)
        if len(labelled) != len(given.videos):
            raise ValueError(f"It labelled {len(labelled)} videos of {len(given.videos)}.")
        labels = [
            checked_labels(ids, video, given.steps)
            for ids, video in zip(labelled, given.videos, strict=True)
        ]
        procedure = None
        if returned.procedure is not None:
            procedure = tuple(as_ids(list(returned.procedure), "The procedure").tolist())
            if not all(0 <= cluster < given.steps for cluster in procedure):
                raise ValueError(f"Its procedure must list clusters from 0 to {given.steps - 1}.")
        notes = (returned.notes,) if isinstance(returned.notes, str) else returned.notes
        return Answer(Prediction(labels), procedure, tuple(map(str, notes)))

    def _reference_answer(self, given: DiscoveryTask) -> Discovery:
        """Each row's highest feature, but with the first two clusters merged."""
        labels = []
        for video in given.videos:
            highest = video.features().argmax(axis=1)
            labels.append(np.where(highest < given.steps, np.maximum(highest, 1), BACKGROUND))
        return Discovery(labels)


def procedure_of(answer: Answer) -> tuple[int, ...]:
    """The method's procedure, or else the order in which its clusters tend to start."""
    if answer.procedure is None:
        return tuple(usual_order(answer.prediction.labels))
    return answer.procedure


def listed_overlaps(counts: Ints) -> list[tuple[tuple[int, int, int], ...]]:
    """From `overlap_counts` to each video's `VideoScore.overlaps`."""
    cluster_ids = [*range(counts.shape[1] - 1), BACKGROUND]
    step_ids = [*range(counts.shape[2] - 1), BACKGROUND]
    overlaps: list[list[tuple[int, int, int]]] = [[] for _ in counts]
    cells = np.nonzero(counts)
    columns = [column.tolist() for column in (*cells, counts[cells])]
    for video, cluster, step, rows in zip(*columns, strict=True):
        overlaps[video].append((cluster_ids[cluster], step_ids[step], rows))
    return [tuple(shared) for shared in overlaps]

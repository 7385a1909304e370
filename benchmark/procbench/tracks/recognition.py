"""The recognition track: fit on some people's videos, some labelled, and label the others'."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.fitting import FittableMethod
from procbench.contracts.specs import MetricSpec
from procbench.errors import MethodError
from procbench.metrics import skips
from procbench.metrics.matched import from_overlaps
from procbench.metrics.overlaps import overlap_counts
from procbench.results.prediction import Prediction
from procbench.results.record import Record, Settings, VideoScore
from procbench.tracks.discovery import listed_overlaps
from procbench.tracks.extra_metrics import call_metrics
from procbench.tracks.fitted import BrokenContractError
from procbench.tracks.folded import FoldedTrack, folds_setting, in_video_order
from procbench.tracks.folds import tested_videos
from procbench.tracks.inputs import Trial, truth_of
from procbench.tracks.protocol import Answer, Scored, SettingLists
from procbench.tracks.training import Fold, fit_and_test, recognition_fold

_ROW_METRICS = ("jaccard", "step_f1", "segment_precision", "frame_f1", "mof")


class RecognitionTrack(FoldedTrack):
    name = "recognition"
    method_class = FittableMethod
    metrics = (*_ROW_METRICS, *skips.NAMES)
    # Not the skip metrics: where no step is ever left out, every method scores 0.
    rankable = _ROW_METRICS
    ranked_by = "jaccard"
    headline = ("step_f1", "jaccard", "segment_precision")
    # Its scores are on new people and without a last matching, unlike the other tracks'.
    comparable: ClassVar[Mapping[str, str]] = {}
    varied = "videos labelled"
    own_flags = ("labelled", "folds")
    baselines = ("uniform",)
    feature_baselines = ("nearest-centroid",)

    give = staticmethod(recognition_fold)

    def is_asked_for(self, asked: SettingLists) -> bool:
        return bool(asked.labelled)

    def settings(self, asked: SettingLists) -> list[Settings]:
        every = []
        for labelled in asked.labelled or ("all",):
            # Labels come with the task's steps, which leaves no K to give.
            every_k = asked.steps if labelled == 0 else ()
            every += [
                Settings(
                    steps=steps,
                    normalize=asked.normalize,
                    folds=folds_setting(asked),
                    labelled=labelled,
                )
                for steps in every_k or (None,)
            ]
        return every

    def refusal(self, method: type[Any], settings: Settings) -> str | None:
        if not issubclass(method, FittableMethod):
            return "--labelled needs a method that has fit and predict"
        if method.needs_labels and settings.labelled == 0:
            return "it needs a labelled video"
        return super().refusal(method, settings)

    def told(self, method: type[Any], settings: Settings) -> tuple[str, ...]:
        if settings.labelled != 0 and method.uses_labels:
            return ("steps", "labelled videos")
        return () if settings.steps == "auto" else ("K",)

    def can_add(self, metric: MetricSpec) -> bool:
        return metric.named or super().can_add(metric)

    def describe_varied(self, settings: Settings) -> str:
        return f"{settings.labelled} labelled"

    def fold_settings(self, settings: Settings) -> Settings:
        # A fold is the same work however many others are tested.
        return settings.model_copy(update={"folds": None})

    def run(self, method: Any, given: Fold, name: str) -> Answer:
        try:
            return super().run(method, given, name)
        except BrokenContractError as error:
            raise MethodError(f"{name} broke the {self.name} protocol. {error}") from None

    def pool(self, trial: Trial, folds: Sequence[Answer]) -> Answer:
        return Answer(Prediction(in_video_order(trial, [it.prediction.labels for it in folds])))

    def score(self, trial: Trial, answer: Answer, extra_metrics: Sequence[str] = ()) -> Scored:
        tested, steps = tested_videos(trial), len(trial.task.steps)
        truth = [truth_of(trial.task)[index] for index in tested]
        labels = answer.prediction.labels
        counts = overlap_counts(truth, labels, clusters=steps, steps=steps)
        once_each = np.ones((1, len(counts)))
        scores = {name: float(_from_counts(name, counts, once_each)[0]) for name in self.metrics}
        scores |= call_metrics(extra_metrics, truth, labels, steps=steps)
        videos = [trial.task.videos[index] for index in tested]
        video_scores = tuple(
            VideoScore(name=video.name, group=video.group, overlaps=overlaps)
            for video, overlaps in zip(videos, listed_overlaps(counts), strict=True)
        )
        return Scored(answer.prediction, scores, video_scores, clusters=steps)

    def resample(self, record: Record, metric: str, weights: Floats) -> Floats:
        return _from_counts(metric, record.overlap_counts(), weights)

    def matching(self, record: Record, metric: str) -> dict[int, int]:
        return {step: step for step in range(len(record.steps))}

    def recount(self, record: Record) -> dict[str, float]:
        if record.clusters != len(record.steps):
            raise ValueError("its clusters aren't the task's steps")
        return self._recount(record, self.metrics)

    def expected_baselines(self, settings: Settings, *, features: bool) -> tuple[str, ...]:
        if settings.labelled != 0:
            return self.feature_baselines if features else ()
        return () if settings.steps == "auto" else self.baselines

    def _call(self, method: FittableMethod, given: Fold) -> list[Ints]:
        return fit_and_test(method, given)

    def _check(self, returned: list[Ints], given: Fold) -> Answer:
        """Each video's answer was checked as it came."""
        return Answer(Prediction(returned))

    def _reference_answer(self, given: Fold) -> list[Ints]:
        """Each row's highest feature, but with the first two steps merged."""
        labels = []
        for video in given.test:
            highest = video.features().argmax(axis=1)
            labels.append(np.where(highest < given.true_steps, np.maximum(highest, 1), BACKGROUND))
        return labels


def _from_counts(metric: str, counts: Ints, weights: Floats) -> Floats:
    if metric in skips.NAMES:
        return skips.from_overlaps(metric, counts, weights)
    return from_overlaps(metric, counts, weights, matching=False)

"""The completion track: given one segment of some of a video's steps, find its other steps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any, ClassVar

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.method import Completion, CompletionMethod, CompletionTask, PartialSummary
from procbench.contracts.seeds import derive_rng
from procbench.metrics.completion import NAMES, completion_scores
from procbench.metrics.matched import from_overlaps
from procbench.metrics.overlaps import as_ids, overlap_counts
from procbench.results.prediction import Prediction
from procbench.results.record import Record, Settings, VideoScore
from procbench.tracks.discovery import DiscoveryTrack, listed_overlaps
from procbench.tracks.extra_metrics import call_metrics
from procbench.tracks.folded import FoldedTrack, folds_setting, in_video_order
from procbench.tracks.folds import completion_task, segment_truth, tested_videos
from procbench.tracks.inputs import Trial, truth_of
from procbench.tracks.linking import link
from procbench.tracks.protocol import Answer, Scored, SettingLists

_DEFAULT_SEEN = "2"
_ROUNDING = 1e-9


class CompletionTrack(FoldedTrack):
    name = "completion"
    method_class = CompletionMethod
    comparable: ClassVar[Mapping[str, str]] = {
        name: f"linked_{name}" for name in DiscoveryTrack.headline
    }
    metrics = (*NAMES, *comparable.values())
    # Not the linked metrics: data without features has none.
    rankable = NAMES
    ranked_by = "completion_f1"
    headline = ("completion_f1", "jaccard", "segment_precision")
    varied = "steps seen"
    own_flags = ("seen", "folds")
    finds_representatives = True
    baselines = ("uniform-spaced",)
    feature_baselines = ("uniform-random",)
    scoring_reads_features = True
    first_scorer: ClassVar[Mapping[str, str]] = {
        "completion_f1": "0da097",
        "jaccard": "56d5b8",
        "segment_precision": "d3f998",
        "action_recall": "3760ae",
        "unseen_recall": "12b258",
    }

    give = staticmethod(completion_task)

    def settings(self, asked: SettingLists) -> list[Settings]:
        folds = folds_setting(asked)
        return [
            Settings(steps=steps, normalize=asked.normalize, seen=seen, folds=folds)
            for steps, seen in product(asked.steps or (None,), asked.seen or (_DEFAULT_SEEN,))
        ]

    def describe_varied(self, settings: Settings) -> str:
        return f"{settings.seen} seen"

    def told(self, method: type[Any], settings: Settings) -> tuple[str, ...]:
        return ("seen segments", "budget")

    def fold_settings(self, settings: Settings) -> Settings:
        # A fold is the same work however many others are tested, and whatever K links them.
        return Settings(normalize=settings.normalize, seen=settings.seen)

    def pool(self, trial: Trial, folds: Sequence[Answer]) -> Answer:
        predictions = [fold.prediction for fold in folds]
        prediction = Prediction(
            representatives=in_video_order(trial, [it.representatives for it in predictions]),
            assignment=in_video_order(trial, [it.assignment for it in predictions]),
            seen=in_video_order(trial, [it.seen for it in predictions]),
        )
        return Answer(prediction)

    def score(self, trial: Trial, answer: Answer, extra_metrics: Sequence[str] = ()) -> Scored:
        prediction = answer.prediction
        videos = []
        for place, index in enumerate(tested_videos(trial)):
            video = trial.task.videos[index]
            arrays = (
                segment_truth(truth_of(trial.task)[index], video.segment_rows),
                prediction.representatives[place],
                prediction.assignment[place],
                prediction.seen[place],
            )
            scores = completion_scores(*arrays) | call_metrics(extra_metrics, *arrays)
            videos.append(VideoScore(name=video.name, group=video.group, scores=scores))
        means = {name: _mean_score(videos, name) for name in (*NAMES, *extra_metrics)}
        scored = Scored(prediction, means, tuple(videos))
        if trial.fold is None and trial.videos[0].read is not None:
            labels = link(
                [trial.videos[index] for index in tested_videos(trial)],
                prediction.assignment,
                trial.steps,
                derive_rng(trial.task.name, trial.seed, "link"),
            )
            return self._with_linked_scores(trial, scored, labels)
        return scored

    def _score_saved(self, trial: Trial, answer: Answer) -> Scored:
        saved = answer.prediction
        completions = list(map(Completion, saved.representatives, saved.assignment))
        # Checking gives the segments that were really seen, whatever the saved ones say.
        scored = self.score(trial, self._check(completions, self.give(trial)))
        if not len(saved.labels):
            return scored
        return self._with_linked_scores(trial, scored, saved.labels)

    def _with_linked_scores(self, trial: Trial, scored: Scored, labels: Sequence[Ints]) -> Scored:
        truth = [truth_of(trial.task)[index] for index in tested_videos(trial)]
        counts = overlap_counts(truth, labels, clusters=trial.steps, steps=len(trial.task.steps))
        linked = {
            own_name: float(from_overlaps(name, counts)[0])
            for name, own_name in self.comparable.items()
        }
        videos = tuple(
            VideoScore(name=video.name, group=video.group, overlaps=overlaps, scores=video.scores)
            for video, overlaps in zip(scored.videos, listed_overlaps(counts), strict=True)
        )
        prediction = replace(scored.prediction, labels=labels)
        return Scored(prediction, scored.scores | linked, videos, clusters=trial.steps)

    def resample(self, record: Record, metric: str, weights: Floats) -> Floats:
        values = record.video_scores(metric)
        present = ~np.isnan(values)
        if not present.any():
            return np.zeros(len(weights))
        return np.asarray(weights[:, present] @ values[present] / weights[:, present].sum(axis=1))

    def recount(self, record: Record) -> dict[str, float]:
        _check_video_scores(record)
        scores = super().recount(record)
        counts = record.overlap_counts()
        for name, own_name in self.comparable.items():
            if own_name in record.scores:
                scores[own_name] = float(from_overlaps(name, counts)[0])
        return scores

    def _call(self, method: CompletionMethod, given: CompletionTask) -> Sequence[Completion]:
        return method.complete(given)

    def _check(self, returned: Any, given: CompletionTask) -> Answer:
        completions = list(returned) if isinstance(returned, Iterable) else []
        if len(completions) != len(given.test):
            raise ValueError(
                f"It must return one Completion for each of {len(given.test)} test videos."
            )
        checked = list(map(_check_completion, completions, given.test))
        prediction = Prediction(
            representatives=[representatives for representatives, _ in checked],
            assignment=[assignment for _, assignment in checked],
            seen=[np.array(summary.seen, dtype=int) for summary in given.test],
        )
        return Answer(prediction)

    def _reference_answer(self, given: CompletionTask) -> list[Completion]:
        """The budget goes to the segments that are highest in the first feature."""
        completions = []
        for summary in given.test:
            highest = np.argsort(-summary.video.segment_features()[:, 0])
            chosen = np.union1d(summary.seen, highest[: summary.budget]).astype(int)
            assignment = np.full(summary.video.segments, BACKGROUND)
            if len(chosen):
                distances = np.abs(np.arange(summary.video.segments)[:, None] - chosen)
                assignment = chosen[distances.argmin(axis=1)]
            completions.append(Completion(chosen, assignment))
        return completions


def _mean_score(videos: Sequence[VideoScore], metric: str) -> float:
    """Over the videos that have the metric, and 0 where none has."""
    values = [video.scores[metric] for video in videos if metric in video.scores]
    return fmean(values) if values else 0.0


def _check_video_scores(record: Record) -> None:
    """Each video's scores must be there, and follow from each other as their definitions say."""
    f1, jaccard, precision, recall, unseen = map(record.video_scores, NAMES)
    scores = np.array([f1, jaccard, precision, recall, np.nan_to_num(unseen)])
    possible = ((scores >= 0) & (scores <= 1)).all(axis=0)
    possible &= np.isclose(f1 * (precision + recall), 2 * precision * recall)
    possible &= f1 <= np.maximum(precision, recall) + _ROUNDING
    # A step without a representative has no overlap, and every seen step has a representative.
    possible &= np.fmax(jaccard, unseen) <= recall + _ROUNDING
    if not possible.all():
        name = record.videos[int(possible.argmin())].name
        raise ValueError(f"the scores of video {name} are missing or contradict each other")


def _check_completion(answer: Any, summary: PartialSummary) -> tuple[Ints, Ints]:
    """The representatives and the assignment."""
    if not isinstance(answer, Completion):
        raise ValueError(f"It returned a {type(answer).__name__}, not a Completion.")
    name, segments = summary.video.name, summary.video.segments
    chosen = np.unique(as_ids(list(answer.representatives), f"The representatives of {name}"))
    assignment = as_ids(answer.assignment, f"The assignment of {name}").copy()
    if not all(0 <= segment < segments for segment in chosen):
        raise ValueError(f"The representatives of {name} must be segments 0 to {segments - 1}.")
    dropped = set(summary.seen) - set(chosen.tolist())
    if dropped:
        raise ValueError(f"It dropped the seen segment {min(dropped)} of {name}.")
    added = len(chosen) - len(summary.seen)
    if added > summary.budget:
        raise ValueError(f"It added {added} representatives to {name}, budget {summary.budget}.")
    if len(assignment) != segments:
        raise ValueError(f"It gave {len(assignment)} assignments for {name}'s {segments} segments.")
    if not np.isin(assignment, chosen if len(chosen) else BACKGROUND).all():
        raise ValueError(f"It assigned a segment of {name} to one that is no representative.")
    return chosen, assignment

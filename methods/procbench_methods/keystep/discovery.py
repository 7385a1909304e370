"""Keystep: a step is what most videos show about once."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from procbench import (
    BACKGROUND,
    UNLABELLED,
    Discovery,
    DiscoveryTask,
    Epoch,
    FittableMethod,
    FitTask,
    Floats,
    Ints,
    Segmentation,
    Video,
)
from procbench_methods.keystep.embedding import Embedding
from procbench_methods.keystep.initialisation import initial_labels
from procbench_methods.keystep.model import Posterior, StepModel, stack
from procbench_methods.keystep.pooling import PooledVideo
from procbench_methods.keystep.vectors import normalise

_UNGUIDED_STEPS = 6
_MAX_TIME_WEIGHT = 4.0
_ROUNDS = 8


class Keystep(FittableMethod, Embedding):
    """Embeds what videos share, then fits a chain of steps and pauses from several starts."""

    uses_labels: ClassVar[bool] = True
    chooses_steps: ClassVar[bool] = True

    restarts: int = Field(8, ge=1, description="Starts, from appearance alone to mostly time")
    discriminate: bool = Field(True, description="Damp the directions that vary within steps")
    held_out: bool = Field(True, description="Decode each video with a model of the others")
    order: bool = Field(True, description="Start from time too, and learn which step follows which")
    once: bool = Field(True, description="Expect each step about once a video")
    background: bool = Field(True, description="Allow pauses that belong to no step")

    def discover(self, task: DiscoveryTask) -> Discovery:
        return self._train(FitTask(**vars(task), labels=(None,) * len(task.videos)))[0]

    def fit(self, task: FitTask) -> Mapping[str, NDArray[Any]]:
        return self._train(task)[1]

    def predict(self, fitted: Mapping[str, NDArray[Any]], video: Video) -> Segmentation:
        steps = len(fitted["centroids"]) - 1
        pooled = PooledVideo.evenly(video, steps)
        points = normalise(self._project(pooled.read(), fitted["basis"]) @ fitted["projection"])
        scores = points @ fitted["centroids"].T
        scores[:, -1] = fitted["background"]
        model = self._model([points])
        posterior = Posterior.from_labels([np.zeros(pooled.pieces, int)], steps)
        for _ in range(2):
            posterior = model.infer(scores[None], fitted["transitions"][None], posterior)
        probabilities = posterior.probabilities[0]
        confidence = probabilities.max(axis=1).clip(0, 1)
        fit = np.mean(np.sum(probabilities * scores, axis=1) - fitted["background"])
        return Segmentation(
            labels=_to_discovery(posterior, [pooled]).labels[0],
            confidence=video.expand(pooled.expand(confidence)).astype(float),
            presence=probabilities[:, :-1].max(axis=0, keepdims=True).clip(0, 1),
            typicality=float(np.clip(fit / max(fitted["background"], 1e-6), 0, 1)),
        )

    def _model(self, embedded: Sequence[Floats]) -> StepModel:
        return StepModel(
            stack(embedded, padding=0),
            pieces=np.array([len(points) for points in embedded]),
            discriminate=self.discriminate,
            held_out=self.held_out,
            order=self.order,
            once=self.once,
            background=self.background,
        )

    def _train(self, task: FitTask) -> tuple[Discovery, dict[str, NDArray[Any]]]:
        rng = task.rng("keystep")
        steps = task.steps
        given = [labels for labels in task.labels if labels is not None]
        if task.choose_steps:
            labelled_steps = max((int(labels.max()) + 1 for labels in given), default=0)
            steps = max(labelled_steps, min(steps, _UNGUIDED_STEPS))
        videos = [PooledVideo.evenly(video, steps) for video in task.videos]
        embedded, basis, projection = self._fit_embedding(videos, len(videos), rng)
        model = self._model(embedded)
        known = np.full(model.videos.shape[:2], UNLABELLED)
        for row, pooled, labels in zip(known, videos, task.labels, strict=True):
            if labels is not None:
                bounds = pooled.video.bounds[pooled.bounds]
                row[: pooled.pieces] = labels[(bounds[:-1] + bounds[1:]) // 2]
        is_known = known != UNLABELLED
        certain = 3 * np.eye(steps + 1)[known[is_known]]
        max_time_weight = _MAX_TIME_WEIGHT if self.order else 0
        time_weights = np.linspace(0, max_time_weight, self.restarts)
        starts = initial_labels(embedded, steps, time_weights, rng)
        candidates = [Posterior.from_labels(labels, steps) for labels in starts]
        if given:
            candidates = candidates[:1]
            candidates[0].probabilities[:] *= 1e-3
            candidates[0].transition_counts[:] = 0
        for number in range(1, _ROUNDS + 1):
            candidates[0].probabilities[is_known] = certain
            candidates = [model.iterate(candidate) for candidate in candidates]
            candidates.sort(key=lambda candidate: candidate.log_likelihood, reverse=True)
            if number > 1:  # Successive halving: only the likelier half goes on.
                candidates = candidates[: math.ceil(len(candidates) / 2)]
            best = candidates[0]
            loss = -best.log_likelihood / len(videos)
            predict = partial(_to_discovery, best, videos)
            task.report(Epoch("fitting", number, _ROUNDS, loss, predict))
        found = _to_discovery(best, videos)
        best.probabilities[is_known] = certain
        sums = np.sum(best.probabilities.mT @ model.videos, axis=0)
        centroids = normalise(sums)
        mean_cosine = np.sum(centroids[:-1] * sums[:-1]) / max(
            best.probabilities[..., :-1].sum(), 1
        )
        transitions = best.transition_counts.sum(axis=0) + 3 / (steps + 1)
        return found, {
            "basis": basis,
            "projection": projection,
            "centroids": centroids,
            "background": np.array(0.55 * mean_cosine),
            "transitions": transitions / transitions.sum(axis=1, keepdims=True),
            "procedure": np.array(found.procedure, int),
        }


def _to_discovery(posterior: Posterior, videos: Sequence[PooledVideo]) -> Discovery:
    """Give each piece its most probable state."""
    paths = []
    labels = []
    for pooled, probabilities in zip(videos, posterior.probabilities, strict=True):
        path = probabilities[: pooled.pieces].argmax(axis=1)
        path[path == pooled.steps] = BACKGROUND
        paths.append(path)
        labels.append(pooled.video.expand(pooled.expand(path)))
    return Discovery(labels, find_procedure(paths))


def find_procedure(paths: Sequence[Ints]) -> list[int]:
    """The steps by their median start, and again wherever most videos come back to one."""
    # For a step and the number of a visit to it, the relative times at which such visits start.
    starts: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for path in paths:
        visits: Counter[int] = Counter()
        previous = BACKGROUND
        for piece, step in enumerate(path.tolist()):
            if step in (BACKGROUND, previous):  # A step resumed after a pause is the same visit.
                continue
            visits[step] += 1
            starts[step, visits[step]].append(piece / len(path))
            previous = step

    entries = []
    for (step, visit), times in starts.items():
        if visit == 1 or len(times) > len(paths) / 2:
            entries.append((np.median(times), step))
    return [step for _, step in sorted(entries)]

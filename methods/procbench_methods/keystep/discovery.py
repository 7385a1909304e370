"""Keystep: a step is what most videos show about once."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from pydantic import Field

from procbench import BACKGROUND, Discovery, DiscoveryMethod, DiscoveryTask, Epoch, Ints
from procbench_methods.keystep.embedding import Embedding
from procbench_methods.keystep.initialisation import initial_labels
from procbench_methods.keystep.model import Posterior, StepModel, stack
from procbench_methods.keystep.pooling import PooledVideo

_MAX_TIME_WEIGHT = 4.0
_ROUNDS = 8


class Keystep(DiscoveryMethod, Embedding):
    """Embeds what videos share, then fits a chain of steps and pauses from several starts."""

    restarts: int = Field(8, ge=1, description="Starts, from appearance alone to mostly time")
    discriminate: bool = Field(True, description="Damp the directions that vary within steps")
    held_out: bool = Field(True, description="Decode each video with a model of the others")
    order: bool = Field(True, description="Start from time too, and learn which step follows which")
    once: bool = Field(True, description="Expect each step about once a video")
    background: bool = Field(True, description="Allow pauses that belong to no step")

    def discover(self, task: DiscoveryTask) -> Discovery:
        rng = task.rng("keystep")
        videos = [PooledVideo.evenly(video, task.steps) for video in task.videos]
        embedded = self._embed(videos, len(videos), rng)
        model = StepModel(
            stack(embedded, padding=0),
            pieces=np.array([video.pieces for video in videos]),
            discriminate=self.discriminate,
            held_out=self.held_out,
            order=self.order,
            once=self.once,
            background=self.background,
        )
        max_time_weight = _MAX_TIME_WEIGHT if self.order else 0
        time_weights = np.linspace(0, max_time_weight, self.restarts)
        starts = initial_labels(embedded, task.steps, time_weights, rng)
        candidates = [Posterior.from_labels(labels, task.steps) for labels in starts]
        for number in range(1, _ROUNDS + 1):
            candidates = [model.iterate(candidate) for candidate in candidates]
            candidates.sort(key=lambda candidate: candidate.log_likelihood, reverse=True)
            if number > 1:  # Successive halving: only the likelier half goes on.
                candidates = candidates[: math.ceil(len(candidates) / 2)]
            best = candidates[0]
            loss = -best.log_likelihood / len(videos)
            predict = partial(_to_discovery, best, videos)
            task.report(Epoch("fitting", number, _ROUNDS, loss, predict))
        return _to_discovery(best, videos)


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

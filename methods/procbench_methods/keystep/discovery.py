"""Keystep: a step is what most videos show about once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np
from pydantic import Field

from procbench import BACKGROUND, Discovery, DiscoveryMethod, DiscoveryTask, Epoch, Ints
from procbench_methods.keystep.embedding import Cut, Embedding
from procbench_methods.keystep.initialisation import first_guesses
from procbench_methods.keystep.model import Reading, StepModel, stack

_MOST_TIME_WEIGHT = 4.0
_ROUNDS = 8


class Keystep(DiscoveryMethod, Embedding):
    """Embeds what videos share, then fits a chain of steps and pauses from several starts."""

    restarts: int = Field(8, ge=1, description="Starts, from looks alone to mostly time")
    discriminate: bool = Field(True, description="Damp the directions that vary within steps")
    held_out: bool = Field(True, description="Read each video with a model of the others")
    order: bool = Field(True, description="Start from time too, and learn which step follows which")
    once: bool = Field(True, description="Expect each step about once a video")
    background: bool = Field(True, description="Allow pauses that belong to no step")

    def discover(self, task: DiscoveryTask) -> Discovery:
        cuts, rng = [Cut.evenly(video, task.steps) for video in task.videos], task.rng("keystep")
        videos = self._embed(cuts, len(cuts), rng)
        model = StepModel(
            stack(videos, padding=0),
            pieces=np.array([cut.pieces for cut in cuts]),
            discriminate=self.discriminate,
            held_out=self.held_out,
            order=self.order,
            once=self.once,
            background=self.background,
        )
        time_weights = np.linspace(0, _MOST_TIME_WEIGHT if self.order else 0, self.restarts)
        guesses = first_guesses(videos, task.steps, time_weights, rng)
        readings = [Reading.from_labels(labels, task.steps) for labels in guesses]
        for number in range(1, _ROUNDS + 1):
            readings = sorted(map(model.improve, readings), key=lambda r: -r.likelihood)
            if number > 1:  # The starts race, and the less likely half drops out.
                del readings[(len(readings) + 1) // 2 :]
            best = readings[0]
            loss = -best.likelihood / len(videos)
            task.report(Epoch("fitting", number, _ROUNDS, loss, partial(_answer, best, cuts)))
        return _answer(best, cuts)


def _answer(reading: Reading, cuts: Sequence[Cut]) -> Discovery:
    ids = np.append(np.arange(cuts[0].steps), BACKGROUND)
    padded = ids[reading.posteriors.argmax(axis=2)]
    paths = [path[: cut.pieces] for cut, path in zip(cuts, padded, strict=True)]
    labels = [cut.video.expand(cut.expand(path)) for cut, path in zip(cuts, paths, strict=True)]
    return Discovery(labels, find_procedure(paths))


def find_procedure(paths: Sequence[Ints]) -> list[int]:
    """The steps by their median start, and again wherever most videos come back to one."""
    starts: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for path in paths:
        visits: Counter[int] = Counter()
        for step, pieces in groupby(np.flatnonzero(path != BACKGROUND), key=path.item):
            visits[step] += 1
            starts[step, visits[step]].append(next(pieces) / len(path))
    entries = [
        (np.median(times), step)
        for (step, visit), times in starts.items()
        if visit == 1 or 2 * len(times) > len(paths)
    ]
    return [step for _, step in sorted(entries)]

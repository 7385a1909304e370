"""Keystep: a step is what most cycles of a job show about once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from procbench import (
    Discovery,
    DiscoveryTask,
    Epoch,
    FittableMethod,
    FitTask,
    Floats,
    Segmentation,
    Video,
)
from procbench_methods.keystep.basis import order_and_basis
from procbench_methods.keystep.corpus import Corpus
from procbench_methods.keystep.procedure import find_procedure
from procbench_methods.keystep.recording import Recording
from procbench_methods.keystep.repetition import first_cuts
from procbench_methods.keystep.segmenter import Segmenter
from procbench_methods.keystep.settings import Settings
from procbench_methods.keystep.step_count import choose_steps
from procbench_methods.keystep.training import ROUNDS, Fit


class Keystep(FittableMethod, Settings):
    """Embeds what cycles share, then fits a chain of steps and pauses to them."""

    uses_labels: ClassVar[bool] = True
    chooses_steps: ClassVar[bool] = True

    def discover(self, task: DiscoveryTask) -> Discovery:
        _, recordings, segmenter = self._learn(
            FitTask(**vars(task), labels=(None,) * len(task.videos))
        )
        return _to_discovery(segmenter, recordings)

    def fit(self, task: FitTask) -> Mapping[str, NDArray[Any]]:
        basis, _, segmenter = self._learn(task)
        return {"basis": basis, **segmenter.to_arrays()}

    def predict(self, fitted: Mapping[str, NDArray[Any]], video: Video) -> Segmentation:
        return Segmenter.from_arrays(fitted, self).segment(Recording.read(video, fitted["basis"]))

    def _learn(self, task: FitTask) -> tuple[Floats, list[Recording], Segmenter]:
        """The principal components, the videos reduced to them, and what labels those."""
        rng = task.rng("keystep")
        order, basis = order_and_basis(task.videos, self.dimensions)
        recordings = [Recording.read(video, basis) for video in task.videos]
        ordered = [recordings[index] for index in order]
        starts = first_cuts(ordered) if self.cycles else [[0]] * len(ordered)
        corpus = Corpus(self, ordered, [task.labels[index] for index in order], starts)

        steps = task.steps
        if task.choose_steps:
            steps = choose_steps(corpus, len(task.step_names), task.steps, rng)

        if max(map(len, starts)) > 1:  # The steps show better than repetition where cycles start.
            trainer, projection = corpus.embed(steps)
            *_, fit = trainer.train(rng)
            rough = corpus.segmenter(trainer, projection, fit)
            corpus = replace(corpus, cycle_starts=[rough.cycle_starts(it) for it in ordered])

        trainer, projection = corpus.embed(steps)
        for number, fit in enumerate(trainer.train(rng), 1):

            def answer(fit: Fit = fit) -> Discovery:
                return _to_discovery(corpus.segmenter(trainer, projection, fit), recordings)

            loss = -float(fit.posterior.log_likelihood.mean())
            task.report(Epoch("fitting", number, ROUNDS, loss, answer))
        return basis, recordings, corpus.segmenter(trainer, projection, fit)


def _to_discovery(segmenter: Segmenter, recordings: Sequence[Recording]) -> Discovery:
    found = [segmenter.segment(recording) for recording in recordings]
    cycles = [cycle for it in found for cycle in np.split(it.labels, it.cycle_starts[1:])]
    return Discovery([it.labels for it in found], find_procedure(cycles))

"""The training recordings, cut into cycles and embedded for a given K."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from procbench import BACKGROUND, Floats, Ints
from procbench_methods.keystep.labelling import margin
from procbench_methods.keystep.matching import shared_directions
from procbench_methods.keystep.pooling import PIECES_PER_STEP
from procbench_methods.keystep.procedure import find_procedure
from procbench_methods.keystep.recording import Recording, interval_means
from procbench_methods.keystep.segmenter import Segmenter
from procbench_methods.keystep.settings import Settings
from procbench_methods.keystep.training import Fit, Trainer
from procbench_methods.keystep.vectors import normalise, smooth


@dataclass(frozen=True, eq=False)
class Corpus:
    settings: Settings
    recordings: Sequence[Recording]
    labels: Sequence[Ints | None]
    cycle_starts: Sequence[Sequence[int]]

    def cycles(self) -> Iterator[tuple[Recording, Ints | None, int, int]]:
        """Each cycle's recording and labels, with its first row and the one after its last."""
        for recording, labels, starts in zip(
            self.recordings, self.labels, self.cycle_starts, strict=True
        ):
            for start, end in pairwise([*starts, recording.video.rows]):
                yield recording, labels, start, end

    def embed(self, steps: int) -> tuple[Trainer, Floats]:
        """The cycles ready for training, and the projection that they went through."""
        pieces = PIECES_PER_STEP * steps
        cycles, shares = [], []
        for recording, labels, start, end in self.cycles():
            cycles.append(self.settings.unit_vectors(recording.pool(start, end, pieces)))
            shares.append(_label_shares(labels, np.linspace(start, end, pieces + 1), steps))
        projection = np.eye(cycles[0].shape[1], dtype=np.float32)
        if self.settings.match:
            projection = shared_directions([smooth(cycle, steps) for cycle in cycles])
        embedded = normalise(np.array(cycles) @ projection)
        return Trainer(embedded, np.array(shares), self.settings), projection

    def segmenter(self, trainer: Trainer, projection: Floats, fit: Fit) -> Segmenter:
        seconds = [(end - start) / it.video.fps for it, _, start, end in self.cycles()]
        margins = margin(trainer.cycles, trainer.model(fit, held_out=True))
        paths = fit.posterior.probabilities.argmax(axis=2)
        paths[paths == trainer.steps] = BACKGROUND
        return Segmenter(
            settings=self.settings,
            projection=projection,
            model=trainer.model(fit, held_out=False),
            cycle_seconds=float(np.median(seconds)),
            usual_margin=float(np.median(margins)),
            procedure=np.array(find_procedure(list(paths)), int),
        )


def _label_shares(labels: Ints | None, edges: Floats, steps: int) -> Floats:
    """Pieces x (K + 1): the share of each piece's rows that has each step, or last background."""
    if labels is None:
        return np.zeros((len(edges) - 1, steps + 1), np.float32)
    starts = np.flatnonzero(np.diff(labels, prepend=labels[0] - 1))
    one_hot = labels[starts, None] == np.r_[range(steps), BACKGROUND]
    shares = interval_means(one_hot, np.r_[starts, len(labels)], edges)
    shares[shares < 1e-6] = 0  # Rounding noise would pass for a label.
    return shares

"""Sener and Yao's method: learn the steps' appearance and their timing in turn."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from scipy.special import logit

from procbench import BACKGROUND, Discovery, DiscoveryMethod, DiscoveryTask, Epoch, Floats, Ints
from procbench_methods.discovery.sener.appearance import embed, mixture_log_likelihood
from procbench_methods.discovery.sener.blocks import sample_inversions, sample_lengths, to_order
from procbench_methods.discovery.sener.mallows import prior_dispersions, sample_dispersions
from procbench_methods.shared.projection import project_segments

_SWEEPS = 10
_FIRST_BACKGROUND = 0.2
_BETA_PRIOR = 0.2


class Sener(DiscoveryMethod):
    """Each video is one block for each step, in its own order. A block may be empty."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")
    rounds: int = Field(5, ge=1, description="Alternations of appearance and timing")
    components: int = Field(3, ge=1, description="Gaussians in each step's mixture")
    background: bool = Field(True, description="Whether segments may be background")

    def discover(self, task: DiscoveryTask) -> Discovery:
        rng = task.rng("sener")
        features = np.concatenate(project_segments(task.videos, self.dimensions))
        features /= features.std(dtype=float) or 1
        timing = Timing([video.segments for video in task.videos], task.steps)
        labels = timing.labels()
        for number in range(1, self.rounds + 1):
            embedded = embed(features, labels, task.steps, rng)
            *of_steps, of_background = (
                mixture_log_likelihood(
                    embedded, np.flatnonzero(labels == step), self.components, rng
                )
                for step in (*range(task.steps), BACKGROUND)
            )
            of_background += _background_log_odds(labels, rng) if self.background else -np.inf
            # With the background flags summed out, a block may pass over background freely.
            likelihoods = np.logaddexp(np.column_stack(of_steps), of_background[:, None])
            timing.sample(likelihoods, rng)
            labels = timing.labels()
            total = likelihoods[np.arange(len(labels)), labels]
            labels[rng.random(len(labels)) < np.exp(of_background - total)] = BACKGROUND
            task.report(Epoch("sampling", number, self.rounds))
        parts = np.split(labels, timing.starts[1:-1])
        return Discovery(
            [video.expand(part) for video, part in zip(task.videos, parts, strict=True)],
            procedure=np.unique(labels[labels != BACKGROUND]).tolist(),
        )


def _background_log_odds(labels: Ints, rng: np.random.Generator) -> float:
    """Draw the rate of background from its Beta posterior, once some segment is flagged."""
    flagged = np.count_nonzero(labels == BACKGROUND)
    rate = rng.beta(flagged + _BETA_PRIOR, len(labels) - flagged + _BETA_PRIOR)
    return float(logit(min(rate, 0.999) if flagged else _FIRST_BACKGROUND))


class Timing:
    """The state of the sampler. It starts from equal blocks in the same order."""

    def __init__(self, segments: Sequence[int], steps: int) -> None:
        self.starts = np.cumsum([0, *segments])
        self.lengths = np.array(
            [np.bincount(np.arange(count) * steps // count, minlength=steps) for count in segments]
        )
        self.inversions = np.zeros_like(self.lengths)
        self.dispersions = prior_dispersions(steps)

    def sample(self, likelihoods: Floats, rng: np.random.Generator) -> None:
        """Gibbs sweeps, given the segments x steps log likelihoods."""
        cumulative = [
            np.cumsum(np.pad(part, ((1, 0), (0, 0))), axis=0)
            for part in np.split(likelihoods, self.starts[1:-1])
        ]
        totals = self.lengths.sum(axis=0)
        videos = list(zip(cumulative, self.lengths, self.inversions, strict=True))
        for _ in range(_SWEEPS):
            for sums, lengths, inversions in videos:
                draws = rng.random((len(sums) - 1, 2))
                sample_lengths(sums, to_order(inversions), lengths, totals, draws)
                draws = rng.random(len(lengths))
                sample_inversions(sums, inversions, lengths, self.dispersions, draws)
            self.dispersions = sample_dispersions(self.inversions, self.dispersions, rng)

    def labels(self) -> Ints:
        """The step of each segment of all videos."""
        orders = np.array([to_order(inversions) for inversions in self.inversions])
        return np.repeat(orders, np.take_along_axis(self.lengths, orders, axis=1).ravel())

"""Sener and Yao's method: learn the steps' appearance and their timing in turn."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from scipy.special import logit

from procbench import BACKGROUND, Discovery, DiscoveryMethod, DiscoveryTask, Epoch, Floats, Ints
from procbench_methods.discovery.sener.appearance import embed, mixture_log_likelihood
from procbench_methods.discovery.sener.blocks import sample_inversions, sample_lengths, to_order
from procbench_methods.discovery.sener.mallows import prior_dispersions, sample_dispersions
from procbench_methods.shared.arrays import split_by_video, to_row_labels
from procbench_methods.shared.projection import project_segments

_SWEEPS = 10
_INITIAL_BACKGROUND_RATE = 0.2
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
        deviation = features.std(dtype=float)
        if deviation > 0:
            features /= deviation
        timing = Timing([video.segments for video in task.videos], task.steps)
        labels = timing.labels()
        for number in range(1, self.rounds + 1):
            of_steps, of_background = self._log_likelihoods(features, labels, task.steps, rng)
            # With the background flags summed out, a block may pass over background freely.
            likelihoods = np.logaddexp(of_steps, of_background[:, None])
            timing.sample(likelihoods, rng)
            labels = timing.labels()
            of_own_block = likelihoods[np.arange(len(labels)), labels]
            background_probability = np.exp(of_background - of_own_block)
            labels[rng.random(len(labels)) < background_probability] = BACKGROUND
            task.report(Epoch("sampling", number, self.rounds))
        procedure = np.unique(labels[labels != BACKGROUND]).tolist()
        return Discovery(to_row_labels(labels, task.videos), procedure)

    def _log_likelihoods(
        self, features: Floats, labels: Ints, steps: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Fit appearance to `labels`. Score every segment under each step, and as background."""
        embedded = embed(features, labels, steps, rng)

        def under(label: int) -> Floats:
            members = np.flatnonzero(labels == label)
            return mixture_log_likelihood(embedded, members, self.components, rng)

        of_steps = np.column_stack([under(step) for step in range(steps)])
        of_background = under(BACKGROUND)
        if self.background:
            of_background += _background_log_odds(labels, rng)
        else:
            of_background[:] = -np.inf
        return of_steps, of_background


def _background_log_odds(labels: Ints, rng: np.random.Generator) -> float:
    """Draw the rate of background from its Beta posterior, once some segment is flagged."""
    flagged = np.count_nonzero(labels == BACKGROUND)
    rate = rng.beta(flagged + _BETA_PRIOR, len(labels) - flagged + _BETA_PRIOR)
    if flagged == 0:
        rate = _INITIAL_BACKGROUND_RATE
    return float(logit(min(rate, 0.999)))


class Timing:
    """The state of the sampler. It starts from equal blocks in the same order."""

    def __init__(self, segments: Sequence[int], steps: int) -> None:
        self.segments = segments
        self.lengths = np.array([_equal_lengths(count, steps) for count in segments])
        self.inversions = np.zeros_like(self.lengths)
        self.dispersions = prior_dispersions(steps)

    def sample(self, likelihoods: Floats, rng: np.random.Generator) -> None:
        """Gibbs sweeps, given the segments x steps log likelihoods."""
        cumulative = [_cumulative(part) for part in split_by_video(likelihoods, self.segments)]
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
        labels = []
        for lengths, inversions in zip(self.lengths, self.inversions, strict=True):
            order = to_order(inversions)
            labels.append(np.repeat(order, lengths[order]))
        return np.concatenate(labels)


def _equal_lengths(segments: int, steps: int) -> Ints:
    labels = np.arange(segments) * steps // segments
    return np.bincount(labels, minlength=steps)


def _cumulative(likelihoods: Floats) -> Floats:
    """Row t is the sum of the first t rows, so row 0 is zero."""
    with_zero_row = np.pad(likelihoods, ((1, 0), (0, 0)))
    return np.cumsum(with_zero_row, axis=0)

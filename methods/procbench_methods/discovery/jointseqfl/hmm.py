"""The hidden Markov model of a task. No other module touches hmmlearn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GaussianHMM

from procbench import Epoch, Floats, Ints, Video, cached
from procbench_methods.discovery.jointseqfl.selection import StateModel
from procbench_methods.shared.arrays import split_by_video, subsample
from procbench_methods.shared.clustering import fit_kmeans
from procbench_methods.shared.kernels import kernel
from procbench_methods.shared.progress import LossReporter
from procbench_methods.shared.projection import project_segments

_MAX_ITERATIONS = 50
_TOLERANCE = 1e-3  # The gain in log likelihood for each segment at which EM stops.
_MAX_KMEANS_SAMPLE = 20_000

# Without pseudo-counts most transitions end at exactly 0, and a state that holds one segment ends
# with no variance. The data is standardised, so each state gets one pseudo-segment of variance 1.
_PRIORS = {
    "startprob_prior": 1.1,
    "transmat_prior": 1.1,
    "means_weight": 1e-3,
    "covars_prior": 1.0,
    "covars_weight": 2.0,
}


class Gaussians(NamedTuple):
    """The states' densities over projected segments."""

    scale: Floats
    """What each coordinate is divided by first."""
    means: Floats
    variances: Floats

    def log_densities(self, segments: Floats) -> Floats:
        """Segments x states."""
        # Rounded to the segments' own type, like those that the HMM was fitted to.
        standardised = (segments / self.scale).astype(segments.dtype)
        return _log_densities(_moments(standardised), self.means, self.variances)


@dataclass(frozen=True, eq=False)
class FittedModel:
    """The fitted HMM, and why its EM stopped."""

    model: StateModel
    gaussians: Gaussians
    losses: Floats
    """For each iteration, the negative log likelihood per segment."""
    converged: bool
    """False if EM stopped at the limit on its iterations."""


def stop_reason(converged: bool) -> str:
    if converged:
        return "The HMM's EM converged."
    return f"The HMM's EM stopped at its limit of {_MAX_ITERATIONS} iterations."


def loss_reporter(report: Callable[[Epoch], None]) -> LossReporter:
    """Reports each iteration of EM as an epoch."""
    return LossReporter(report, "hmm", _MAX_ITERATIONS)


def fit_state_model(
    videos: Sequence[Video],
    dimensions: int,
    states: int,
    rng: np.random.Generator,
    reporter: LossReporter,
) -> FittedModel:
    """PCA of the segments, then one Gaussian HMM for all videos."""
    arrays = cached(_fit, tuple(videos), dimensions, states, _MAX_ITERATIONS, rng, reporter)
    reporter.report_remaining(arrays["losses"])
    model = StateModel(
        emissions=arrays["emissions"],
        initial=arrays["initial"],
        transitions=arrays["transitions"],
        lengths=arrays["lengths"],
    )
    gaussians = Gaussians(arrays["scale"], arrays["means"], arrays["variances"])
    return FittedModel(model, gaussians, arrays["losses"], converged=bool(arrays["converged"]))


def _fit(
    videos: Sequence[Video],
    dimensions: int,
    states: int,
    iterations: int,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> dict[str, Any]:
    start = starting_point(project_segments(videos, dimensions), states, rng)
    hmm = start.fit(FastGaussianHMM, iterations, report)
    emissions = [hmm.log_densities(_moments(video)) for video in start.videos]
    return {
        "emissions": np.concatenate(emissions),
        "initial": np.log(hmm.startprob_),
        "transitions": np.log(hmm.transmat_),
        "lengths": start.lengths,
        "scale": start.scale,
        "means": hmm.means_,
        "variances": hmm._covars_,
        "losses": np.array(hmm.monitor_.losses),
        "converged": np.array(hmm.monitor_.within_tolerance),
    }


@dataclass(frozen=True, eq=False)
class StartingPoint:
    """Standardised segments, and the means from which EM starts."""

    segments: Floats
    lengths: Ints
    means: Floats
    scale: Floats

    @property
    def videos(self) -> list[Floats]:
        return split_by_video(self.segments, self.lengths)

    def fit(
        self,
        kind: type[GaussianHMM],
        iterations: int = _MAX_ITERATIONS,
        report: Callable[[float], None] = lambda loss: None,
    ) -> GaussianHMM:
        states = len(self.means)
        hmm = kind(states, covariance_type="diag", n_iter=iterations, init_params="", **_PRIORS)
        hmm.monitor_ = _Monitor(len(self.segments), iterations, report)
        hmm.startprob_ = np.full(states, 1 / states)
        hmm.transmat_ = np.full((states, states), 1 / states)
        hmm.means_ = self.means
        hmm.covars_ = np.ones_like(self.means)
        return hmm.fit(self.segments, self.lengths)


def starting_point(videos: list[Floats], states: int, rng: np.random.Generator) -> StartingPoint:
    """Standardise the centred segments, and take the states' first means from k-means."""
    segments = np.concatenate(videos)
    lengths = np.array([len(video) for video in videos])
    kmeans = fit_kmeans(subsample(segments, _MAX_KMEANS_SAMPLE), states, rng)
    means = np.unique(kmeans.cluster_centers_, axis=0).astype(float)
    squares = sum(np.square(video, dtype=float).sum(axis=0) for video in videos)
    scale = np.sqrt(squares / len(segments))
    scale[scale == 0] = 1
    segments /= scale
    return StartingPoint(segments, lengths, means / scale, scale)


class FastGaussianHMM(GaussianHMM):  # type: ignore[misc]
    """hmmlearn's model with diagonal covariances, with an E-step made of matrix products."""

    def log_densities(self, moments: Floats) -> Floats:
        return _log_densities(moments, self.means_, self._covars_)

    def _init(self, segments: Floats, lengths: Ints) -> None:
        """Every parameter is set already, and the priors make short tasks safe."""

    def _do_estep(self, segments: Floats, lengths: Ints) -> tuple[dict[str, Any], float]:
        width = segments.shape[1]
        self.n_features = width
        stats = self._initialize_sufficient_statistics()
        log_likelihood = 0.0
        for video in split_by_video(segments, lengths):
            moments = _moments(video)
            densities = self.log_densities(moments)
            # In hundreds of dimensions the densities underflow, so each row is scaled by its
            # largest. The limit is far below any transition, and avoids slow subnormal numbers.
            peaks = densities.max(axis=1, keepdims=True)
            likelihoods = np.exp(np.maximum(densities - peaks, -100))
            posteriors, transition_counts, scaled_log_likelihood = _forward_backward(
                self.startprob_, self.transmat_, likelihoods
            )
            sums = posteriors.T @ moments
            stats["start"] += posteriors[0]
            stats["trans"] += transition_counts
            stats["post"] += posteriors.sum(axis=0)
            stats["obs"] += sums[:, :width]
            stats["obs**2"] += sums[:, width:]
            log_likelihood += scaled_log_likelihood + peaks.sum()
        return stats, log_likelihood


class _Monitor(ConvergenceMonitor):  # type: ignore[misc]
    """Passes on each iteration's loss.

    It doesn't warn when the likelihood dips: with priors, EM raises the posterior instead.
    """

    def __init__(self, segments: int, iterations: int, on_loss: Callable[[float], None]) -> None:
        super().__init__(_TOLERANCE * segments, iterations, verbose=False)
        self.segments = segments
        self.on_loss = on_loss
        self.losses: list[float] = []

    def report(self, log_prob: float) -> None:
        self.history.append(log_prob)
        self.iter += 1
        loss = float(-log_prob / self.segments)
        self.losses.append(loss)
        self.on_loss(loss)

    @property
    def within_tolerance(self) -> bool:
        """Unlike hmmlearn's `converged`, this is False when only the iterations ran out."""
        if len(self.history) < 2:
            return False
        return bool(self.history[-1] - self.history[-2] < self.tol)


def _moments(video: Floats) -> Floats:
    """Each segment's coordinates, followed by their squares."""
    coordinates = video.astype(float)
    return np.hstack([coordinates, coordinates**2])


def _log_densities(moments: Floats, means: Floats, variances: Floats) -> Floats:
    """Segments x states, from each segment's coordinates and their squares."""
    precisions = 1 / variances
    weights = np.hstack([means * precisions, -precisions / 2])
    offsets = (means**2 * precisions + np.log(2 * np.pi * variances)).sum(axis=1)
    densities: Floats = moments @ weights.T - offsets / 2
    return densities


@kernel
def _forward_backward(
    initial: Floats, transitions: Floats, likelihoods: Floats
) -> tuple[Floats, Floats, float]:
    """Rabiner's scaled recursions: state posteriors, expected transitions, log likelihood."""
    length, states = likelihoods.shape
    forward = np.empty((length, states))
    scales = np.empty(length)
    predicted = initial.copy()  # The distribution of the state, before its segment is observed.
    for time in range(length):
        scales[time] = np.dot(predicted, likelihoods[time])
        for state in range(states):
            forward[time, state] = predicted[state] * likelihoods[time, state] / scales[time]
        np.dot(forward[time], transitions, predicted)  # The third argument takes the result.

    backward = np.ones((length, states))
    arrivals = np.empty((length, states))  # The backward messages, with the segment's own emission.
    for time in range(length - 1, 0, -1):
        for state in range(states):
            arrivals[time, state] = backward[time, state] * likelihoods[time, state] / scales[time]
        np.dot(transitions, arrivals[time], backward[time - 1])

    transition_counts = transitions * np.dot(forward[:-1].T, arrivals[1:])
    return forward * backward, transition_counts, np.log(scales).sum()

"""JointSeqFL, and the two single-video methods that its paper compares it with."""

from abc import abstractmethod
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import softmax

from procbench import (
    Discovery,
    DiscoveryMethod,
    DiscoveryTask,
    FittableMethod,
    FitTask,
    Ints,
    Segmentation,
    Video,
)
from procbench_methods.discovery.jointseqfl.hmm import Gaussians, fit_state_model, loss_reporter
from procbench_methods.discovery.jointseqfl.procedure import (
    alignment_votes,
    cluster_of_states,
    localise,
    vote_on_slots,
    vote_on_states,
)
from procbench_methods.discovery.jointseqfl.selection import (
    Selection,
    StateModel,
    assign,
    select_states,
)
from procbench_methods.discovery.jointseqfl.summary import summarise
from procbench_methods.shared.arrays import NamedArrays, to_segmentation
from procbench_methods.shared.projection import Projection, fit_projection


class _Summariser(DiscoveryMethod):
    """The pipeline of the paper's Figure 2. The three methods differ only in `_selection`."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")
    states: int = Field(30, ge=1, description="Hidden states of the HMM")
    budget: int | None = Field(None, ge=1, description="States selected; by default max(15, K + 3)")
    vote: Literal["states", "slots"] = Field(
        "states", description="Keep K distinct states, or at most K slots as the paper does"
    )

    def discover(self, task: DiscoveryTask) -> Discovery:
        summary = summarise(task, self.dimensions, self.states, self._selection(self._budget(task)))
        procedure = self._vote(summary.votes, summary.paths, task.steps)
        return replace(localise(procedure, summary.paths, task.videos), notes=(summary.note,))

    def _budget(self, task: DiscoveryTask) -> int:
        return max(15, task.steps + 3) if self.budget is None else self.budget

    def _vote(self, votes: Ints, paths: list[Ints], steps: int) -> list[int]:
        """The key states in order."""
        if self.vote == "slots":
            return vote_on_slots(votes, steps)
        return vote_on_states(votes, steps, paths)

    @abstractmethod
    def _selection(self, budget: int) -> Selection: ...


class FL(_Summariser):
    """Facility location: each video selects its own states, ignoring the transitions."""

    def _selection(self, budget: int) -> Selection:
        return Selection(budget, beta=0.0, jointly=False)


class _Sequential(_Summariser):
    beta: float = Field(0.01, ge=0, description="Weight of the transitions against the emissions")


class SeqFL(_Sequential):
    """Sequential facility location: each video selects its own states."""

    def _selection(self, budget: int) -> Selection:
        return Selection(budget, self.beta, jointly=False)


class JointSeqFL(_Sequential, FittableMethod):
    """Joint sequential facility location: all videos share one set of states."""

    def _selection(self, budget: int) -> Selection:
        return Selection(budget, self.beta, jointly=True)

    def fit(self, task: FitTask) -> NamedArrays:
        reporter = loss_reporter(task.report)
        hmm = fit_state_model(task.videos, self.dimensions, self.states, task.rng("hmm"), reporter)
        selected = select_states(hmm.model, self._budget(task), self.beta)
        paths = assign(hmm.model, selected, self.beta)
        procedure = self._vote(alignment_votes(paths, task.rng("alignment")), paths, task.steps)
        clusters = cluster_of_states(procedure, len(hmm.model.initial))
        return {
            **fit_projection(task.videos, self.dimensions).to_arrays(),
            **hmm.gaussians._asdict(),
            "initial": hmm.model.initial,
            "transitions": hmm.model.transitions,
            "selected": np.array(selected),
            "clusters": clusters,
            "procedure": clusters[procedure],
        }

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        """The confidence is the posterior of the label's states, from the segment alone."""
        segments = Projection.from_arrays(fitted).apply(video.segment_features())
        gaussians = Gaussians(fitted["scale"], fitted["means"], fitted["variances"])
        emissions = gaussians.log_densities(segments)
        lengths = np.array([len(segments)])
        model = StateModel(emissions, fitted["initial"], fitted["transitions"], lengths)
        selected = fitted["selected"]
        (path,) = assign(model, selected.tolist(), self.beta)
        labels = fitted["clusters"][path]

        posteriors = softmax(emissions[:, selected], axis=1)
        has_label = fitted["clusters"][selected] == labels[:, None]
        return to_segmentation(video, labels, posteriors.sum(axis=1, where=has_label))

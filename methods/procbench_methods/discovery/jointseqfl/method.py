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
from procbench_methods.discovery.jointseqfl.hmm import FittedModel, Gaussians, fit_state_model
from procbench_methods.discovery.jointseqfl.procedure import (
    cluster_of_states,
    localise,
    visits,
    vote_on_slots,
    vote_on_states,
)
from procbench_methods.discovery.jointseqfl.selection import (
    StateModel,
    assign,
    represent,
    select_states,
)
from procbench_methods.shared.alignment import align
from procbench_methods.shared.arrays import NamedArrays, to_segmentation
from procbench_methods.shared.projection import Projection, fit_projection


class _Summariser(DiscoveryMethod):
    """The pipeline of the paper's Figure 2. The three methods differ only in `summarise`."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")
    states: int = Field(30, ge=1, description="Hidden states of the HMM")
    budget: int | None = Field(None, ge=1, description="States selected; by default max(15, K + 3)")
    vote: Literal["states", "slots"] = Field(
        "states", description="Keep K distinct states, or at most K slots as the paper does"
    )

    def discover(self, task: DiscoveryTask) -> Discovery:
        hmm = self._fit_hmm(task)
        paths = self.summarise(hmm.model, self._budget(task))
        discovery = localise(self._procedure(paths, task), paths, task.videos)
        return replace(discovery, notes=(hmm.stop_reason,))

    def _fit_hmm(self, task: DiscoveryTask) -> FittedModel:
        rng = task.rng("hmm")
        return fit_state_model(task.videos, self.dimensions, self.states, rng, task.report)

    def _budget(self, task: DiscoveryTask) -> int:
        return max(15, task.steps + 3) if self.budget is None else self.budget

    def _procedure(self, paths: list[Ints], task: DiscoveryTask) -> list[int]:
        """The key states in order, by aligning the videos' paths and voting."""
        votes = align([visits(path) for path in paths], task.rng("alignment")).votes
        if self.vote == "slots":
            return vote_on_slots(votes, task.steps)
        return vote_on_states(votes, task.steps, paths)

    @abstractmethod
    def summarise(self, model: StateModel, budget: int) -> list[Ints]:
        """For each video, the representative state of each segment."""


class FL(_Summariser):
    """Facility location: each video selects its own states, ignoring the transitions."""

    def summarise(self, model: StateModel, budget: int) -> list[Ints]:
        return represent(model, budget, beta=0.0, jointly=False)


class _Sequential(_Summariser):
    beta: float = Field(0.01, ge=0, description="Weight of the transitions against the emissions")


class SeqFL(_Sequential):
    """Sequential facility location: each video selects its own states."""

    def summarise(self, model: StateModel, budget: int) -> list[Ints]:
        return represent(model, budget, self.beta, jointly=False)


class JointSeqFL(_Sequential, FittableMethod):
    """Joint sequential facility location: all videos share one set of states."""

    def summarise(self, model: StateModel, budget: int) -> list[Ints]:
        return represent(model, budget, self.beta, jointly=True)

    def fit(self, task: FitTask) -> NamedArrays:
        hmm = self._fit_hmm(task)
        selected = select_states(hmm.model, self._budget(task), self.beta)
        procedure = self._procedure(assign(hmm.model, selected, self.beta), task)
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

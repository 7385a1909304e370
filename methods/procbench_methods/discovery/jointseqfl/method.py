"""JointSeqFL, and the two single-video methods that its paper compares it with."""

from abc import abstractmethod
from dataclasses import replace
from typing import Literal

from pydantic import Field

from procbench import Discovery, DiscoveryMethod, DiscoveryTask, Ints
from procbench_methods.discovery.jointseqfl.hmm import fit_state_model
from procbench_methods.discovery.jointseqfl.procedure import (
    localise,
    visits,
    vote_on_slots,
    vote_on_states,
)
from procbench_methods.discovery.jointseqfl.selection import StateModel, represent
from procbench_methods.shared.alignment import align


class _Summariser(DiscoveryMethod):
    """The pipeline of the paper's Figure 2. The three methods differ only in `summarise`."""

    dimensions: int = Field(64, ge=1, description="Principal components kept")
    states: int = Field(30, ge=1, description="Hidden states of the HMM")
    budget: int | None = Field(None, ge=1, description="States selected; by default max(15, K + 3)")
    vote: Literal["states", "slots"] = Field(
        "states", description="Keep K distinct states, or at most K slots as the paper does"
    )

    def discover(self, task: DiscoveryTask) -> Discovery:
        rng = task.rng("hmm")
        fitted = fit_state_model(task.videos, self.dimensions, self.states, rng, task.report)
        budget = max(15, task.steps + 3) if self.budget is None else self.budget
        paths = self.summarise(fitted.model, budget)
        votes = align([visits(path) for path in paths], task.rng("alignment")).votes
        if self.vote == "slots":
            procedure = vote_on_slots(votes, task.steps)
        else:
            procedure = vote_on_states(votes, task.steps, paths)
        discovery = localise(procedure, paths, task.videos)
        return replace(discovery, notes=(fitted.stop_reason,))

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


class JointSeqFL(_Sequential):
    """Joint sequential facility location: all videos share one set of states."""

    def summarise(self, model: StateModel, budget: int) -> list[Ints]:
        return represent(model, budget, self.beta, jointly=True)

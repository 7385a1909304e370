"""The part of the pipeline that K affects only through the budget, as one cached step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from procbench import DiscoveryTask, Ints, Video, cached
from procbench_methods.discovery.jointseqfl.hmm import fit_state_model, loss_reporter, stop_reason
from procbench_methods.discovery.jointseqfl.procedure import alignment_votes
from procbench_methods.discovery.jointseqfl.selection import Selection, represent
from procbench_methods.shared.arrays import split_by_video
from procbench_methods.shared.progress import LossReporter


@dataclass(frozen=True, eq=False)
class Summary:
    paths: list[Ints]
    """For each video, the representative state of each segment."""
    votes: Ints
    """States x slots of the paths' alignment: how many videos put that state there."""
    note: str
    """Why the HMM's EM stopped."""


def summarise(task: DiscoveryTask, dimensions: int, states: int, selection: Selection) -> Summary:
    """Fit the HMM, select the representative states, and align the videos' paths."""
    reporter = loss_reporter(task.report)
    arrays = cached(
        _summarise,
        tuple(task.videos),
        dimensions,
        states,
        selection,
        hmm_rng=task.rng("hmm"),
        alignment_rng=task.rng("alignment"),
        report=reporter,
    )
    reporter.report_remaining(arrays["losses"])
    paths = split_by_video(arrays["paths"], arrays["lengths"])
    return Summary(paths, arrays["votes"], stop_reason(bool(arrays["converged"])))


def _summarise(
    videos: Sequence[Video],
    dimensions: int,
    states: int,
    selection: Selection,
    hmm_rng: np.random.Generator,
    alignment_rng: np.random.Generator,
    report: LossReporter,
) -> dict[str, Any]:
    hmm = fit_state_model(videos, dimensions, states, hmm_rng, report)
    paths = represent(hmm.model, selection)
    return {
        "paths": np.concatenate(paths),
        "lengths": hmm.model.lengths,
        "votes": alignment_votes(paths, alignment_rng),
        "losses": hmm.losses,
        "converged": hmm.converged,
    }

"""JointSeqFL on one ProceL-size task, against the same steps done with hmmlearn as it comes."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
from hmmlearn import _hmmc
from hmmlearn.hmm import GaussianHMM

import procbench
from perf.common import Line, at_most, best_of, in_turns, speedup
from perf.generate import procel_task
from procbench.contracts.seeds import derive_rng
from procbench_methods.discovery.jointseqfl.hmm import (
    FastGaussianHMM,
    fit_state_model,
    loss_reporter,
    starting_point,
)
from procbench_methods.discovery.jointseqfl.method import JointSeqFL
from procbench_methods.discovery.jointseqfl.selection import StateModel, select_states
from procbench_methods.shared.projection import project_segments

DIMENSIONS, STATES, BUDGET = 200, 30, 15


def measure() -> Iterator[Line]:
    lazy = procel_task()
    videos = tuple(procbench.Video.from_features(v.name, v.features()) for v in lazy.videos)
    task = procbench.Task(lazy.name, videos, lazy.truth, lazy.steps)

    rng = derive_rng(task.name, 0, "hmm")
    silent = loss_reporter(lambda epoch: None)
    model = fit_state_model(videos, DIMENSIONS, STATES, rng, silent).model
    start = starting_point(project_segments(videos, DIMENSIONS), STATES, rng)
    ours, fast = best_of(3, lambda: start.fit(FastGaussianHMM))
    plain_fit, plain = best_of(1, lambda: start.fit(GaussianHMM))
    likelihoods = [list(hmm.monitor_.history) for hmm in (fast, plain)]
    agree = fast.monitor_.iter == plain.monitor_.iter and np.allclose(*likelihoods, rtol=1e-6)
    work = f"HMM fit, {STATES} states, {fast.monitor_.iter} iterations"
    yield speedup(work, ours, plain_fit, 8, agree=agree)

    plain_greedy = {}
    for beta, target in ((0.01, 10), (1, 2)):
        ours, states = best_of(5, partial(select_states, model, BUDGET, beta))
        plain_greedy[beta], expected = best_of(2, partial(algorithm_1, model, beta))
        work = f"Joint greedy selection, budget {BUDGET}, beta {beta}"
        yield speedup(work, ours, plain_greedy[beta], target, agree=states == expected)

    ours, _ = best_of(3, lambda: run(JointSeqFL(dimensions=DIMENSIONS, beta=0.01), task, [10]))
    work = "`jointseqfl` on one task, from features to scores"
    yield speedup(work, ours, plain_fit + plain_greedy[0.01], 5, agree=True)

    # By default K = 15 gets a budget of 18, and so a selection and an alignment of its own.
    for setting, budget in (("the defaults", None), ("the paper's budget", BUDGET)):
        method = JointSeqFL(budget=budget)
        sweep = partial(run, method, task)
        four, one = in_turns(partial(sweep, [7, 10, 12, 15]), partial(sweep, [10]))
        yield at_most(f"K = 7, 10, 12, 15 against one K, with {setting}", four, one, 1.3)


def run(method: JointSeqFL, task: procbench.Task, steps: list[int]) -> None:
    """Through the harness, from an empty cache."""
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, PROCBENCH_CACHE=cache):
        outcome = procbench.run(method, procbench.Dataset((task,)), steps=steps, out=None)
    assert not outcome.failed, outcome.failed


def algorithm_1(model: StateModel, beta: float) -> list[int]:
    """Every candidate in every round, each video by hmmlearn's compiled Viterbi."""
    videos = [video.emissions for video in model.each_video()]
    initial, transitions = np.exp(beta * model.initial), np.exp(beta * model.transitions)

    def objective(states: list[int]) -> float:
        start, moves = initial[states], transitions[np.ix_(states, states)]
        return sum(_hmmc.viterbi(start, moves, v[:, states])[0] / len(v) for v in videos)

    chosen, best = [], -np.inf
    for _ in range(BUDGET):
        values = {s: objective([*chosen, s]) for s in range(len(initial)) if s not in chosen}
        winner = max(values, key=values.get)
        if values[winner] <= best:
            break
        chosen, best = [*chosen, winner], values[winner]
    return chosen

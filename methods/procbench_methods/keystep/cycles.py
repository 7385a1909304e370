"""Finds where the job starts again in a recording, given a model of one cycle."""

import numpy as np

from procbench import Floats, Ints
from procbench_methods.keystep.forward_backward import decode
from procbench_methods.keystep.model import StepModel

_COVERED = 0.5  # A step counts in full once a cycle holds this much of its mean length.
_CYCLE_COST = 0.7  # A cut must add this share of the steps to what the cycles cover,
_RESTART_WEIGHT = 0.05  # less this much for each unit of log odds that the job restarts there.


def find_cycle_starts(points: Floats, model: StepModel) -> list[int]:
    """The first piece of each cycle, in unit vectors at the model's own pieces a second."""
    transitions = model.chain.transitions[0]
    restarts = np.outer(transitions[:, -1], transitions[-1])
    restarts[-1] = restarts[:, -1] = 0
    endless = model.chain._replace(transitions=(transitions + restarts)[None])
    likelihoods = model.likelihoods(model.cosines(points[None]))
    probabilities = decode(likelihoods, np.ones((1, len(points))), endless).probabilities[0]

    # A cycle can start wherever the step changes: in the middle of the pause, if there is one.
    path = probabilities.argmax(axis=1)
    in_step = np.flatnonzero(path < model.steps)
    changes = np.flatnonzero(np.diff(path[in_step]))
    before, after = in_step[changes], in_step[changes + 1]
    pairs = (path[before], path[after])
    log_odds = np.log(restarts[pairs] / transitions[pairs])
    edges = np.r_[0, (before + after + 1) // 2, len(points)]

    parts = model.centroids.shape[1]
    mean_lengths = parts / (1 - model.chain.stay_in_part[0])
    amounts = np.add.reduceat(probabilities[:, :-1], edges[:-1]) / (_COVERED * mean_lengths)
    chosen = best_cuts(amounts, np.r_[0, _RESTART_WEIGHT * log_odds - _CYCLE_COST])
    return [int(edges[stretch]) for stretch in chosen]


def best_cuts(amounts: Floats, gains: Floats) -> list[int]:
    """The stretches that begin a cycle, given how much of each step each stretch holds.

    A cycle earns the gain of its first stretch, and the mean over steps of its amounts up to 1.
    """
    count = len(amounts)
    cumulative = np.vstack([np.zeros(amounts.shape[1]), np.cumsum(amounts, axis=0)])
    totals = np.zeros(count + 1)
    last_start: Ints = np.zeros(count + 1, int)
    for end in range(1, count + 1):
        coverage = (cumulative[end] - cumulative[:end]).clip(max=1).mean(axis=1)
        candidates = totals[:end] + gains[:end] + coverage
        last_start[end] = candidates.argmax()
        totals[end] = candidates.max()
    starts = [int(last_start[count])]
    while starts[-1] > 0:
        starts.append(int(last_start[starts[-1]]))
    return starts[::-1]

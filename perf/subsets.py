"""The greedy search of the completion methods, against libraries and against least squares."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

from perf.common import Line, best_of, in_turns, speedup
from procbench import Floats
from procbench_methods.completion.selection.costs import FacilityLocation, LinearCoding
from procbench_methods.completion.selection.greedy import select

BUDGET = 15
RHO = 0.01


def measure() -> Iterator[Line]:
    yield facility_location(embeddings(2000))
    yield linear_coding(embeddings(500))


def embeddings(count: int) -> Floats:
    """Unit vectors of the default embedding's size, around one centre for each step."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(BUDGET, 64))
    points = rng.normal(centres[np.sort(rng.integers(BUDGET, size=count))])
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def facility_location(points: Floats) -> Line:
    """Every side goes from the points to the choice, and is warmed up by its first call."""
    rivals = {"apricot-select": with_apricot, "submodlib-py": with_submodlib}
    trials = {name: best_of(2, partial(rival, points)) for name, rival in rivals.items()}
    objectives = [mean_distance(points, answer) for _, answer in trials.values()]
    agree = np.allclose(objectives, mean_distance(points, with_procbench(points)), rtol=1e-6)
    name = min(trials, key=lambda name: trials[name][0])
    ours, baseline = in_turns(partial(with_procbench, points), partial(rivals[name], points))
    work = f"Facility-location greedy, {len(points):,} segments, budget {BUDGET}, against {name}"
    return speedup(work, ours, baseline, 6, agree=agree)


def mean_distance(points: Floats, chosen: list[int]) -> float:
    return float(np.square(points[:, None] - points[chosen]).sum(axis=2).min(axis=1).mean())


def with_procbench(points: Floats) -> list[int]:
    return select(FacilityLocation(points), (), BUDGET)


def with_apricot(points: Floats) -> list[int]:
    from apricot import FacilityLocationSelection

    # Its "euclidean" is the largest squared distance less each one: the same objective.
    selection = FacilityLocationSelection(BUDGET, metric="euclidean", optimizer="lazy")
    return list(selection.fit(points).ranking)


def with_submodlib(points: Floats) -> list[int]:
    from sklearn.metrics.pairwise import euclidean_distances
    from submodlib import FacilityLocationFunction

    # Its own "euclidean" similarity is another objective, so it is given the matrix.
    distances = euclidean_distances(points.astype(np.float32), squared=True)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        function = FacilityLocationFunction(
            len(points), "dense", separate_rep=False, sijs=distances.max() - distances
        )
    return [index for index, _ in function.maximize(BUDGET, "LazyGreedy", show_progress=False)]


def linear_coding(points: Floats) -> Line:
    ours, chosen = best_of(5, lambda: select(LinearCoding(points, RHO), (), BUDGET))
    baseline, expected = best_of(1, partial(with_least_squares, points))
    work = f"Linear-coding greedy, {len(points)} segments, budget {BUDGET}"
    return speedup(work, ours, baseline, 100, agree=chosen == expected)


def with_least_squares(units: Floats) -> list[int]:
    """One ridge regression for each candidate, by its normal equations: faster than lstsq."""

    def error(subset: list[int]) -> float:
        basis = units[subset]
        codes = np.linalg.solve(basis @ basis.T + RHO * np.eye(len(subset)), basis @ units.T)
        return float(np.square(units - codes.T @ basis).sum() + RHO * np.square(codes).sum())

    chosen: list[int] = []
    for _ in range(BUDGET):
        free = [index for index in range(len(units)) if index not in chosen]
        chosen.append(min(free, key=lambda index: error([*chosen, index])))
    return chosen

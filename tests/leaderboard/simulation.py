"""How often intervals hold the true mean, and how often two equal methods are called different.

`python -m tests.leaderboard.simulation [TRIALS]` prints the table in docs/leaderboard.md, and
`python -m tests.leaderboard.simulation compare` the one in docs/paper.md.

Each trial draws new people and new seeds. A method's skill on a video is the sum of how easy the
person is, how well the method suits the person, the luck of the seed on the task, and noise. The
true mean is the mean score over all trials.
"""

import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from procbench import metrics
from procbench.results.record import VideoScore
from procbench_leaderboard import compare
from procbench_leaderboard.ranking.sections import make_sections
from procbench_leaderboard.ranking.standings import rank_table
from tests.leaderboard.helpers import discovery_videos, record

STEPS = 5


@dataclass(frozen=True)
class Scenario:
    name: str
    videos: tuple[tuple[int, ...], ...]
    """For each task, the person in each video."""
    seeds: int
    seed_luck: float = 0.3
    suitability: float = 0.3
    skill: float = 0.0


def each_of(people, videos=1):
    return tuple(person for person in people for _ in range(videos))


UNEVEN = (0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7)
SPLITS = tuple(each_of(range(first, first + 5), 2) for first in (0, 5, 10))
SCENARIOS = (
    Scenario("8 uneven people shared by 4 tasks, 3 seeds", (UNEVEN,) * 4, 3),
    Scenario("The same, near chance", (UNEVEN,) * 4, 3, skill=-3),
    Scenario("3 tasks with 5 people each, 3 seeds", SPLITS, 3),
    Scenario("The same, where seeds matter most", SPLITS, 3, seed_luck=1, suitability=0),
    Scenario("30 people, 1 task, 3 seeds", (each_of(range(30)),), 3),
    Scenario("30 people, 1 task, no randomness", (each_of(range(30)),), 1, seed_luck=0),
    Scenario("5 people, 1 task, no randomness", (each_of(range(5)),), 1, seed_luck=0),
    Scenario("The same, near chance", (each_of(range(5)),), 1, seed_luck=0, skill=-3),
    Scenario("30 people, 1 task, only 1 seed of a random method", (each_of(range(30)),), 1),
)
EIGHT_PEOPLE = Scenario("8 people, 1 task, no randomness", (each_of(range(8)),), 1, seed_luck=0)


def _finished(skills, people, metric, rng):
    """The videos and the score of a method that gets these shares of the rows right."""
    if metric == "completion_f1":
        videos = tuple(
            VideoScore(name=f"video-{index}", group=person, scores={metric: skill})
            for index, (person, skill) in enumerate(zip(people, skills, strict=True))
        )
        return {"videos": videos, "scores": {metric: skills.mean()}}
    errors = rng.dirichlet(np.ones(STEPS + 1), (len(skills), STEPS + 1)).transpose(0, 2, 1)
    shares = skills[:, None, None] * np.eye(STEPS + 1) + (1 - skills[:, None, None]) * errors
    counts = rng.poisson(shares * rng.gamma(3, 20, (len(skills), 1, STEPS + 1)))
    score = metrics.from_overlaps(metric, counts)[0]
    return {"videos": discovery_videos(counts, people), "scores": {metric: score}}


def _trial(scenario, metric, base_record, rng):
    headcount = 1 + max(map(max, scenario.videos))
    names = [f"person-{number}" for number in rng.choice(10**6, headcount, replace=False)]
    ease = scenario.skill + rng.normal(0, 0.5, headcount)
    for method in ("one", "other"):
        suited = ease + rng.normal(0, scenario.suitability, headcount)
        info = base_record.method.model_copy(update={"name": method})
        for task, people in zip(base_record.cohort, scenario.videos, strict=True):
            for seed in range(scenario.seeds):
                luck = rng.normal(0, scenario.seed_luck) + rng.normal(0, 0.4, len(people))
                skills = expit(suited[list(people)] + luck)
                fields = _finished(skills, [names[person] for person in people], metric, rng)
                yield base_record.model_copy(
                    update={"method": info, "task": task, "seed": seed} | fields
                )


def draw_trials(scenario, metric, trials):
    """For each trial, the records of two equal methods, "one" and "other"."""
    rng = np.random.default_rng(0)
    base_record = record(
        tasks=[f"task-{index}" for index in range(len(scenario.videos))],
        settings={"seen": "2"} if metric == "completion_f1" else {},
        seeds=scenario.seeds,
        clusters=STEPS,
        steps=tuple("abcdefgh"[:STEPS]),
    )
    for _ in range(trials):
        yield list(_trial(scenario, metric, base_record, rng))


def simulate(scenario, metric, trials):
    """The share of intervals that cover, and of trials that call the two methods different."""
    standings = []
    for records in draw_trials(scenario, metric, trials):
        (section,) = make_sections(records)
        standings += rank_table(section.tables[0], metric).standings
    truth = np.mean([standing.score for standing in standings])
    covered = [low <= truth <= high for low, high in (it.interval for it in standings)]
    return np.mean(covered), sum(it.verdict == "behind" for it in standings) / trials


def simulate_comparisons(scenario, metric, trials, datasets):
    """The share of trials in which `compare` finds a difference: corrected, and uncorrected."""
    drawn = draw_trials(scenario, metric, trials * datasets)
    found = []
    for _ in range(trials):
        records = []
        for number in range(datasets):
            own = next(drawn)
            dataset = own[0].dataset.model_copy(update={"name": f"dataset-{number}"})
            records += [it.model_copy(update={"dataset": dataset}) for it in own]
        comparisons = compare("one", "other", records, metric=metric).comparisons
        found.append(np.min([(it.p, it.p_uncorrected) for it in comparisons], axis=0) < 0.05)
    return tuple(np.mean(found, axis=0))


def main(trials=500):
    names = ("jaccard", "completion_f1")
    print("| Design |", " | ".join(f"`{name}`" for name in names), "|\n|---|--:|--:|")
    for scenario in SCENARIOS:
        rates = (simulate(scenario, name, trials) for name in names)
        cells = (
            f"{100 * covered:.1f} / {100 * called_different:.1f}"
            for covered, called_different in rates
        )
        print(f"| {scenario.name} |", " | ".join(cells), "|", flush=True)


def print_comparisons(trials=1000):
    print("| Datasets | Corrected | Uncorrected |\n|--:|--:|--:|")
    for datasets in (1, 4):
        rates = simulate_comparisons(EIGHT_PEOPLE, "completion_f1", trials, datasets)
        print(f"| {datasets} |", " | ".join(f"{rate:.1%}" for rate in rates), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["compare"]:
        print_comparisons()
    else:
        main(*map(int, sys.argv[1:]))

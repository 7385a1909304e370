"""Prints the figures on keystep in findings.md that the leaderboard doesn't give.

Usage: python docs/keystep_figures.py DATA, where DATA has the folders of the suite `standard`, and
the five videos of breakfast/coffee-sample.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np

import procbench
from procbench import BACKGROUND, metrics

SEEDS = 3
JOBS = 2
DATASETS = {
    "CaptainCook4D": ("captaincook4d", {}),
    "50 Salads, CNN": ("50salads", {}),
    "50 Salads, accelerometer": ("50salads", {"features": "accelerometer", "splits": [1, 2, 3]}),
    "OpenPack": ("openpack", {}),
}


def segmentations(task, seed):
    model = procbench.fit("keystep", task, steps=len(task.steps), seed=seed)
    return [model.predict(video) for video in task.videos]


def chosen_steps(task, seed):
    return procbench.fit("keystep", task, steps="auto", seed=seed).steps


def by_task_and_seed(pool, work, tasks):
    futures = [[pool.submit(work, task, seed) for seed in range(SEEDS)] for task in tasks]
    return [[future.result() for future in of_task] for of_task in futures]


def right_by_confidence(task, found):
    """The share of right rows in the more confident half, and in the other."""
    labels = [it.labels for it in found]
    matching = metrics.match("jaccard", metrics.overlap_counts(task.truth, labels))
    steps = [matching.get(cluster, BACKGROUND) for cluster in np.concatenate(labels)]
    right = steps == np.concatenate(task.truth)
    surest_first = np.argsort(-np.concatenate([it.confidence for it in found]), kind="stable")
    return [half.mean() for half in np.array_split(right[surest_first], 2)]


def task_figures(task, runs):
    """`jaccard`, the rows on which two seeds agree, and the right rows in each half."""
    labels = [[it.labels for it in found] for found in runs]
    return [
        np.mean([metrics.jaccard(task.truth, each) for each in labels]),
        np.mean([metrics.mof(first, second) for first, second in combinations(labels, 2)]),
        *np.mean([right_by_confidence(task, found) for found in runs], axis=0),
    ]


def print_seeds_and_confidence(pool, data):
    print("| Data | jaccard | Two seeds agree | Right, surer half | Right, other half |")
    for title, (name, options) in DATASETS.items():
        tasks = procbench.load_dataset(name, data / name, options=options).tasks
        runs = by_task_and_seed(pool, segmentations, tasks)
        means = np.mean(list(map(task_figures, tasks, runs)), axis=0)
        print(f"| {title} |", " | ".join(f"{100 * mean:.1f}" for mean in means), "|", flush=True)


def print_unbroken(pool, data):
    options = {"cycles": "joined"}
    (task,) = procbench.load_dataset("openpack", data / "openpack", options=options).tasks
    for (found,) in by_task_and_seed(pool, segmentations, [task])[0]:
        jaccard = 100 * metrics.jaccard(task.truth, [found.labels])
        print(f"OpenPack unbroken: jaccard {jaccard:.1f}, {len(found.cycle_starts)} cycles")


def print_chosen_steps(pool):
    for steps in (4, 8, 16):
        tasks = procbench.load_dataset("demo", options={"steps": steps}).tasks
        chosen = by_task_and_seed(pool, chosen_steps, tasks)
        print(f"demo with {steps} steps, by task and seed: K = {chosen}", flush=True)


def print_breakfast(data):
    folder = data / "breakfast/coffee-sample"
    for result in procbench.run(
        ["keystep", "uniform"], "breakfast", data=folder, seeds=SEEDS
    ).results:
        print(f"Breakfast, {result.method}: jaccard {100 * result.metrics['jaccard']:.1f}")


def print_skips(data):
    """Pooled over the recipes. With every video labelled nothing is random, so one seed does."""
    folder = data / "captaincook4d"
    (result,) = procbench.run(
        "keystep", "captaincook4d", data=folder, labelled="all", jobs=JOBS
    ).results
    claimed, true = [], []
    for record in result.records:
        counts = record.overlap_counts()  # Videos x found steps x true steps, with background last.
        claimed += [*(counts[:, :-1].sum(axis=2) == 0).flat]
        true += [*(counts[:, :, :-1].sum(axis=1) == 0).flat]
    hits = np.sum(np.logical_and(claimed, true))
    print(f"CaptainCook4D skips: {hits} of {sum(claimed)} claimed are true, of {sum(true)} in all")


def main(data):
    with ProcessPoolExecutor(JOBS) as pool:
        print_seeds_and_confidence(pool, data)
        print_unbroken(pool, data)
        print_chosen_steps(pool)
    print_breakfast(data)
    print_skips(data)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

"""Prints the figures on keystep in findings.md that no suite gives.

Usage: python docs/keystep_figures.py DATA, where DATA has the folders of the suite `standard`.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np

import procbench
from procbench import BACKGROUND, metrics

SEEDS = range(3)
DATASETS = {
    "CaptainCook4D": ("captaincook4d", {}),
    "50 Salads, CNN": ("50salads", {}),
    "50 Salads, accelerometer": ("50salads", {"features": "accelerometer", "splits": [1, 2, 3]}),
    "OpenPack": ("openpack", {}),
}


def segmentations(task, seed):
    model = procbench.fit("keystep", task.videos, steps=len(task.steps), seed=seed)
    return [model.predict(video) for video in task.videos]


def right_by_confidence(task, found):
    """The share of right rows in the more confident half, and in the other."""
    labels = [it.labels for it in found]
    matching = metrics.match("jaccard", metrics.overlap_counts(task.truth, labels))
    steps = [matching.get(cluster, BACKGROUND) for cluster in np.concatenate(labels)]
    right = steps == np.concatenate(task.truth)
    surest_first = np.argsort(-np.concatenate([it.confidence for it in found]), kind="stable")
    return [half.mean() for half in np.array_split(right[surest_first], 2)]


def measure(task):
    """`jaccard`, the rows on which two seeds agree, and the right rows in each half."""
    runs = [segmentations(task, seed) for seed in SEEDS]
    labels = [[it.labels for it in found] for found in runs]
    return [
        np.mean([metrics.jaccard(task.truth, each) for each in labels]),
        np.mean([metrics.mof(first, second) for first, second in combinations(labels, 2)]),
        *np.mean([right_by_confidence(task, found) for found in runs], axis=0),
    ]


def main(data):
    for steps in (4, 8, 16):
        tasks = procbench.load_dataset("demo", options={"steps": steps}).tasks
        chosen = [
            procbench.fit("keystep", task.videos, steps="auto", seed=seed).steps
            for task in tasks
            for seed in SEEDS
        ]
        print(f"demo with {steps} steps: K = {chosen}")

    session = procbench.load_dataset("openpack", data / "openpack", options={"cycles": "joined"})
    (task,) = session.tasks
    for seed in SEEDS:
        (found,) = segmentations(task, seed)
        jaccard = 100 * metrics.jaccard(task.truth, [found.labels])
        print(f"OpenPack unbroken: jaccard {jaccard:.1f}, {len(found.cycle_starts)} cycles")

    print("\n| Data | jaccard | Two seeds agree | Right, surer half | Right, other half |")
    for title, (name, options) in DATASETS.items():
        tasks = procbench.load_dataset(name, data / name, options=options).tasks
        means = np.mean([measure(task) for task in tasks], axis=0)
        print(f"| {title} |", " | ".join(f"{100 * mean:.1f}" for mean in means), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

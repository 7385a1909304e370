"""Feature files that spell out their steps, and a method that reads them off."""

import csv

import numpy as np

import procbench
import procbench_discover

STEPS = 5
WHOLE = (1, 2, 3, 4, 5)
ROWS = 10
"""Of a step, unless it is given as (step, rows). Step 0 is background."""
OTHER_JOB = 6


class ReadOff(procbench.FittableMethod):
    """Column i is 1 during step i, and the last where it is unsure. Step 1 after 5 is a cycle."""

    def fit(self, task):
        return {"procedure": np.arange(STEPS)}

    def predict(self, fitted, video):
        features = video.features()
        steps = features[:, :-1].argmax(axis=1)
        labels = np.where(steps == OTHER_JOB, procbench.BACKGROUND, steps - 1)
        confidence = np.where(features[:, -1] > 0, 0.3, 1)
        restarts = np.flatnonzero((labels[1:] == 0) & (labels[:-1] == STEPS - 1)) + 1
        typicality = 0.0 if OTHER_JOB in steps else 1.0
        return procbench.Segmentation(labels, confidence, (0, *restarts), typicality=typicality)


READ_OFF = f"{__file__}:ReadOff"


def write_job(folder, **orders):
    """A feature file for each name, with its steps in the given order."""
    for name, order in orders.items():
        visits = [visit if isinstance(visit, tuple) else (visit, ROWS) for visit in order]
        steps, rows = zip(*visits, strict=True)
        path = folder / f"{name}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.eye(OTHER_JOB + 2)[list(steps)].repeat(rows, axis=0))
    return folder


def discover(folder, **arguments):
    """The document of a run with `ReadOff`, written to procedure/ in the working directory."""
    (output,) = procbench_discover.discover(folder, **{"method": READ_OFF, "steps": 7, **arguments})
    return output.document


def video(document, name):
    (entry,) = [entry for entry in document["videos"] if entry["name"] == name]
    return entry


def spans(document, name):
    names = [step["name"] for step in document["steps"]]
    return [(names[s["step"] - 1], s["start"], s["end"]) for s in video(document, name)["spans"]]


def deviations(document):
    """The kind and step of each deviation, for the videos that have any."""
    return {
        entry["name"]: [(each["kind"], each["step"]) for each in entry["deviations"]]
        for entry in document["videos"]
        if entry["deviations"]
    }


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))

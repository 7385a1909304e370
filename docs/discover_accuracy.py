"""Prints the tables of discover.md, by running `discover` and `apply` on real recordings.

Usage: python docs/discover_accuracy.py DATA, where DATA has the folders captaincook4d and openpack.
"""

import csv
import sys
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np

import procbench
import procbench_discover
from procbench import BACKGROUND, io, metrics
from procbench_discover.timeline import UNCERTAIN_BELOW

DATASETS = ("captaincook4d", "openpack")
LABELLED = (0, 1, 3)
FOLDS = 3


def write_features(videos, folder):
    folder.mkdir(parents=True)
    settings = f"fps: {videos[0].fps}\nsegment_rows: {videos[0].segment_rows}\n"
    (folder / "dataset.yaml").write_text(settings)
    for video in videos:
        np.save(folder / f"{video.name}.npy", video.features())
    return folder


def write_labels(task, count, folder):
    """The true spans of the first few videos."""
    folder.mkdir(parents=True)
    for video, truth in zip(task.videos[:count], task.truth, strict=False):
        rows = [("step", "start", "end")]
        first = 0
        for step, run in groupby(truth.tolist()):
            stop = first + len(list(run))
            if step != BACKGROUND:
                rows.append((task.steps[step], first / video.fps, stop / video.fps))
            first = stop
        with (folder / f"{video.name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return folder


def row_steps(entry, video):
    """For each row, the index of its step in procedure.json."""
    spans = [io.Span(str(span["step"] - 1), span["start"], span["end"]) for span in entry["spans"]]
    rows = io.label_rows(spans, video.fps, video.rows)
    return np.array([*map(int, rows.names), BACKGROUND])[rows.ids]


def score(task, document, by_name, figures):
    """Add one run's figures, on the videos that are labelled in no run."""
    videos = task.videos[max(LABELLED) :]
    truth = task.truth[max(LABELLED) :]
    entries = {entry["name"]: entry for entry in document["videos"]}
    found = [row_steps(entries[video.name], video) for video in videos]
    figures["jaccard"].append(metrics.jaccard(truth, found))
    figures["steps"].append(len(document["steps"]))

    if by_name:
        names = {index: step["name"] for index, step in enumerate(document["steps"])}
        true_step = {i: task.steps.index(name) for i, name in names.items() if name in task.steps}
    else:
        true_step = metrics.match("jaccard", metrics.overlap_counts(truth, found))
    found_step = {step: index for index, step in true_step.items()}

    for video, ids in zip(videos, truth, strict=True):
        for span in entries[video.name]["spans"]:
            rows = ids[round(span["start"] * video.fps) : round(span["end"] * video.fps)]
            step = true_step.get(span["step"] - 1)
            is_right = step is not None and np.mean(rows == step) > 0.5
            kind = "uncertain" if span["confidence"] < UNCERTAIN_BELOW else "certain"
            figures[kind].append(is_right)

    for step in range(len(task.steps)):
        index = found_step.get(step, len(document["steps"]))
        true_rows = [ids == step for ids in truth]
        found_rows = [ids == index for ids in found]
        true_times = np.array([rows.sum() for rows in true_rows]) / videos[0].fps
        times = np.array([rows.sum() for rows in found_rows]) / videos[0].fps
        is_done = true_times > 0
        if not is_done.any():
            continue
        both = np.sum(np.concatenate(true_rows) & np.concatenate(found_rows))
        either = np.sum(np.concatenate(true_rows) | np.concatenate(found_rows))
        figures["step overlap"].append(both / either)
        figures["time error"] += (abs(times - true_times)[is_done] / true_times[is_done]).tolist()
        true_median = np.median(true_times[is_done])
        median = np.median(times[times > 0]) if times.any() else 0
        figures["median error"].append(abs(median - true_median) / true_median)

        for video, done in zip(videos, is_done, strict=True):
            deviations = entries[video.name]["deviations"]
            kinds = [each["kind"] for each in deviations if each["step"] - 1 == index]
            figures["skips"].append((not done, "skipped" in kinds, "short" in kinds))


def print_accuracy(tasks_by_dataset, scratch):
    header = ["Data", "Labelled videos", "Steps found (true)", "`jaccard`", "By name"]
    header += ["Error of one time", "Error of a median"]
    header += ["True skips", "`skipped` that are true", "`short` that are true skips"]
    header += ["Uncertain spans that are right", "Other spans that are right"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for dataset, tasks in tasks_by_dataset.items():
        for count in LABELLED:
            figures = defaultdict(list)
            for task in tasks:
                folder = scratch / f"{task.name}-{count}"
                (output,) = procbench_discover.discover(
                    write_features(task.videos, folder / "features of all"),
                    labels=write_labels(task, count, folder / "labels") if count else None,
                    out=folder / "procedure",
                )
                score(task, output.document, count > 0, figures)
            is_skip, called_skipped, called_short = np.array(figures["skips"]).T
            true_steps = np.mean([len(task.steps) for task in tasks])
            cells = [
                dataset,
                count,
                f"{np.mean(figures['steps']):.1f} ({true_steps:.1f})",
                f"{100 * np.mean(figures['jaccard']):.1f}",
                f"{100 * np.mean(figures['step overlap']):.1f}" if count else "",
                f"{np.median(figures['time error']):.0%}",
                f"{np.median(figures['median error']):.0%}",
                is_skip.sum(),
                f"{np.sum(is_skip & called_skipped)} of {called_skipped.sum()}",
                f"{np.sum(is_skip & called_short)} of {called_short.sum()}",
                f"{np.mean(figures['uncertain']):.0%} of {len(figures['uncertain'])}",
                f"{np.mean(figures['certain']):.0%} of {len(figures['certain'])}",
            ]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_other_jobs(tasks, scratch):
    """Each procedure is found in two thirds of a recipe's videos, and applied to all others."""
    print("\n| Procedure | Flagged, of its own recipe | Flagged, of other recipes |\n|---|---|---|")
    for task in tasks:
        others = [video for other in tasks if other is not task for video in other.videos]
        folders = {"other": write_features(others, scratch / f"not-{task.name}")}
        flags = defaultdict(list)
        for fold in range(FOLDS):
            folder = scratch / f"{task.name}-fold{fold}"
            new = task.videos[fold::FOLDS]
            old = [video for video in task.videos if video not in new]
            procedure = folder / "procedure"
            procbench_discover.discover(write_features(old, folder / "old"), out=procedure)
            folders["own"] = write_features(new, folder / "new")
            for kind, recordings in folders.items():
                output = procbench_discover.apply(procedure, recordings, out=folder / kind)
                flags[kind] += [video["other_job"] for video in output.document["videos"]]
        cells = [f"{sum(flags[kind])} of {len(flags[kind])}" for kind in ("own", "other")]
        print(f"| {task.name} | {' | '.join(cells)} |", flush=True)


def main(data):
    tasks = {name: procbench.load_dataset(name, data / name).tasks for name in DATASETS}
    with tempfile.TemporaryDirectory() as scratch:
        print_accuracy(tasks, Path(scratch))
        print_other_jobs(tasks["captaincook4d"], Path(scratch))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

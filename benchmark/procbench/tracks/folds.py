"""Folds, and what completion reveals of the truth: seen segments and budgets.

An edit here runs the tracks with folds again, as it may change what they saw.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from procbench.contracts.arrays import BACKGROUND, Ints, run_bounds
from procbench.contracts.data import Video
from procbench.contracts.method import CompletionTask, PartialSummary
from procbench.contracts.seeds import SEEN, derive_rng
from procbench.errors import InputError
from procbench.tracks.inputs import Trial, percent_of, truth_of

FOLDS = 5


def deal_folds(videos: Sequence[Video]) -> list[list[int]]:
    """The test videos of each fold, such that no person is on both sides."""
    by_person = len({video.group for video in videos}) > 1
    groups = defaultdict(list)
    for index, video in enumerate(videos):
        if by_person and video.group is not None:
            groups[video.group, "person"].append(index)
        else:
            groups[video.name, "video"].append(index)
    folds: list[list[int]] = [[] for _ in range(min(FOLDS, len(groups)))]
    for group in sorted(groups, key=lambda group: (-len(groups[group]), group)):
        min(folds, key=len).extend(groups[group])
    return [sorted(fold) for fold in folds]


def tested_videos(trial: Trial) -> list[int]:
    """The videos that a trial tests: those of its fold, or else of all the folds asked for."""
    folds = deal_folds(trial.task.videos)
    if trial.fold is not None:
        return folds[trial.fold]
    return sorted(index for fold in folds[: trial.settings.folds] for index in fold)


def completion_task(trial: Trial, **context: Any) -> CompletionTask:
    assert trial.settings.seen is not None
    tested = set(tested_videos(trial))
    train, test = [], []
    for index, (video, truth) in enumerate(zip(trial.videos, truth_of(trial.task), strict=True)):
        summary = reveal(video, truth, trial.settings.seen, trial.task.name, trial.seed)
        if index in tested:
            test.append(summary)
        else:
            train.append(summary)
    return CompletionTask(
        name=trial.task.name, seed=trial.seed, train=tuple(train), test=tuple(test), **context
    )


def parse_seen(seen: int | str) -> str:
    """The one spelling of a `--seen` value."""
    parts = re.fullmatch(r"\s*([0-9]{1,6})\s*(%?)\s*", str(seen))
    if parts is None or (parts[2] and int(parts[1]) > 100):
        raise InputError(f"--seen takes a count such as 2, or a share such as 40%, not {seen!r}.")
    return f"{int(parts[1])}{parts[2]}"


def seen_count(seen: str, steps: int) -> int:
    if seen.endswith("%"):
        return min(steps, max(2, percent_of(seen, steps)))
    return min(steps, int(seen))


def segment_truth(truth: Ints, segment_rows: int) -> Ints:
    """The majority label of each block of rows. A tie goes to the label that comes first."""
    labels = truth[::segment_rows].copy()
    changes = run_bounds(truth)[1:-1]
    for segment in np.unique(changes[changes % segment_rows > 0] // segment_rows):
        block = truth[segment * segment_rows : (segment + 1) * segment_rows].tolist()
        labels[segment] = max(dict.fromkeys(block), key=block.count)
    return labels


def reveal(video: Video, truth: Ints, seen: str, task: str, seed: int) -> PartialSummary:
    """Show the middle of some steps' longest occurrence. A larger `seen` adds to a smaller one."""
    labels = segment_truth(truth, video.segment_rows)
    bounds = run_bounds(labels)
    longest_first = np.argsort(-np.diff(bounds), kind="stable")
    middles: dict[int, int] = {}
    for run in longest_first:
        middles.setdefault(int(labels[bounds[run]]), int(bounds[run] + bounds[run + 1] - 1) // 2)
    middles.pop(BACKGROUND, None)
    drawn = derive_rng(task, seed, SEEN + video.name).permutation(sorted(middles.values()))
    shown = sorted(drawn[: seen_count(seen, len(middles))].tolist())
    return PartialSummary(replace(video, superframes=None), tuple(shown), len(middles) - len(shown))

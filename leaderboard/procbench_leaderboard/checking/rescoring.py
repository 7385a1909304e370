"""Checks a record against its prediction and the data, where both are at hand."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from procbench import BACKGROUND, TRACKS, InputError, PredictionIndex, Record
from procbench_leaderboard.checking.own_counts import TOLERANCE, score_faults
from procbench_leaderboard.report.truth import TruthFinder


class Rescorer:
    def __init__(self, folders: Sequence[Path], data: Path | None) -> None:
        self._predictions = PredictionIndex(*folders)
        self._truth = TruthFinder(data)
        self.rescored = 0
        self.skipped: Counter[str] = Counter()
        """How many records weren't rescored, for each reason."""

    def faults(self, path: Path, record: Record) -> list[str]:
        prediction = self._predictions.read(record)
        if prediction is None and path.with_suffix(".npz").exists():
            return ["the prediction beside it isn't the one that it names"]
        if prediction is None:
            self.skipped["No prediction file was found."] += 1
            return []
        try:
            task = self._truth.find_whole(record)
        except InputError as error:
            self.skipped[str(error)] += 1
            return []

        self.rescored += 1
        try:
            again = TRACKS[record.track].rescore(record, task, prediction)
        except (ValueError, IndexError) as error:
            return [f"its prediction doesn't fit the data ({error})"]
        faults = score_faults(path, record, again.scores, "its prediction scores")
        if not faults and not _same_videos(record, again):
            faults.append("what it holds on each video doesn't follow from its prediction")
        return faults


def _same_videos(record: Record, again: Record) -> bool:
    """The intervals come from these, so they must be right even where the scores are."""
    if _overlaps_by_name(record) != _overlaps_by_name(again):
        return False
    track = TRACKS[record.track]
    for metric in track.rankable:
        if track.scorer_of(record).get(metric) == track.scorer()[metric]:
            stated, right = record.video_scores(metric), again.video_scores(metric)
            if not np.allclose(stated, right, rtol=0, atol=TOLERANCE, equal_nan=True):
                return False
    return True


def _overlaps_by_name(record: Record) -> list[Any]:
    names = {BACKGROUND: None, **dict(enumerate(record.steps))}
    return [
        (video.name, video.group, {(it, names[step], rows) for it, step, rows in video.overlaps})
        for video in record.videos
    ]

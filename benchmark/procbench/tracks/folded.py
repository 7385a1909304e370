"""What the tracks that test on folds share."""

from collections.abc import Sequence
from dataclasses import replace

from procbench.contracts.arrays import Ints
from procbench.contracts.data import Task
from procbench.results.record import Settings
from procbench.tracks.folds import FOLDS, deal_folds, tested_videos
from procbench.tracks.inputs import Trial
from procbench.tracks.protocol import SettingLists, TrackProtocol


class FoldedTrack(TrackProtocol):
    fewest_videos = 2
    seed_changes_input = True
    finds_procedure = False

    def folds(self, task: Task, settings: Settings) -> range:
        return range(len(deal_folds(task.videos)[: settings.folds]))

    def describe_fixed(self, settings: Settings) -> tuple[str, ...]:
        parts = []
        if settings.steps is not None:
            parts.append(self._describe_steps(settings))
        if settings.folds is not None:
            parts.append("only 1 fold" if settings.folds == 1 else f"only {settings.folds} folds")
        return tuple(parts)


def folds_setting(asked: SettingLists) -> int | None:
    """Asking for all the folds is the same as not asking."""
    return None if asked.folds == FOLDS else asked.folds


def in_video_order(trial: Trial, folds: Sequence[Sequence[Ints]]) -> list[Ints]:
    """From each fold's array for each of its test videos, to one for each video of the trial."""
    by_video: dict[int, Ints] = {}
    for fold, arrays in enumerate(folds):
        by_video.update(zip(tested_videos(replace(trial, fold=fold)), arrays, strict=True))
    return [by_video[video] for video in tested_videos(trial)]

"""Whether a task has what a method needs."""

from collections.abc import Collection

from procbench.contracts.data import Task

NO_FEATURES = "it needs features, and the data has only labels"


def has_features(task: Task) -> bool:
    return all(video.read is not None for video in task.videos)


def unmet_need(task: Task, needs: Collection[str]) -> str | None:
    """Why a method with these needs can't run on the task."""
    if "features" in needs and not has_features(task):
        return NO_FEATURES
    if "narration" in needs and not any(video.narration for video in task.videos):
        return "it needs narration, and the data has none"
    return None

"""Small fixed tasks, whose scores tell whether two copies of procbench score alike.

Records store hashes of those scores, so these tasks must never change.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from procbench.contracts.data import Task, Video
from procbench.results.record import Settings
from procbench.tracks.inputs import Trial, blind

# A character is a row, and a dot is background. They hold repeated, skipped and swapped steps, a
# step of one row, and a video that is all background.
_TASKS = (
    ("..AAAABBBBBB..CCCDDDDD", "AAABBBB.BBCCCCCCDD....", ".CCCCAAAAADDDBBBBBAAA", "AAAAA...DDDD"),
    ("AABBBCCCCDEEEEEFFFGGGG", "BBBBAACCCCEEE.DGGGGGFF", "......", "GGGFFFFEEDDDCCCBBBBAAA"),
    ("AAAABBBBAAAABBBB", "ABBBBBBBBB......", "....AAAAAAAAAAAB"),
)
_NOISE = 0.5


def reference_trials(
    settings: Settings, folds: Callable[[Task, Settings], range]
) -> Iterator[Trial]:
    """Each reference task, or each of its folds."""
    for number, scripts in enumerate(_TASKS):
        task = _task(number, scripts)
        videos = blind(task, settings.normalize, features=task.name)
        every_fold: Sequence[int | None] = folds(task, settings) or [None]
        for fold in every_fold:
            yield Trial(task, videos, settings, seed=0, fold=fold)


def _task(number: int, scripts: tuple[str, ...]) -> Task:
    """Feature i is high in the rows of step i, and the last feature in those of background."""
    steps = sorted(set("".join(scripts)) - {"."})
    # NumPy promises that RandomState, unlike Generator, draws the same in every release.
    random = np.random.RandomState(number)
    videos, truth = [], []
    for index, script in enumerate(scripts):
        labels = np.array([-1 if mark == "." else steps.index(mark) for mark in script])
        clean = np.eye(len(steps) + 1)[labels]
        features = clean + _NOISE * random.standard_normal(clean.shape)
        videos.append(Video.from_features(f"video{index}", features, segment_rows=2))
        truth.append(labels)
    return Task(f"reference{number}", tuple(videos), tuple(truth), tuple(steps))

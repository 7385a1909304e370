"""Generated narration: steps are named around their start, among small talk."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from procbench import BACKGROUND, Caption
from procbench_datasets.synthetic.timeline import Stretch

_SENTENCES = (
    "Now {} the {}.",
    "Next, we {} the {}.",
    "Then you {} the {} carefully.",
    "I'm going to {} the {}.",
    "Go ahead and {} the {} like this.",
)
_SMALL_TALK = (
    "Thanks for watching.",
    "This is really easy.",
    "Take your time.",
    "I bought this kit last year.",
    "Move the camera a bit closer.",
    "That looks good.",
)
_SMALL_TALK_CHANCE = 0.8
"""Of what is said in a pause. The rest names a random step, in the wrong place."""
_CAPTION_SECONDS = 3


class Mention(NamedTuple):
    """A step is named aloud at a row."""

    row: int
    step: int


def narrate(
    stretches: Sequence[Stretch],
    steps: Sequence[str],
    chance: float,
    fps: float,
    rng: np.random.Generator,
) -> tuple[tuple[Mention, ...], tuple[Caption, ...]]:
    """The mentions of steps and all captions, in order. `chance` is that of speech in a stretch."""
    mentions = []
    sentences = []
    for stretch in stretches:
        if rng.random() >= chance:
            continue
        is_pause = stretch.label == BACKGROUND
        if is_pause and rng.random() < _SMALL_TALK_CHANCE:
            sentences.append((stretch.start, _SMALL_TALK[rng.integers(len(_SMALL_TALK))]))
            continue
        step = int(rng.integers(len(steps))) if is_pause else stretch.label
        delay_seconds = rng.normal(-2, 3)  # People mostly announce a step before they do it.
        row = int(np.clip(stretch.start + delay_seconds * fps, 0, stretch.end - 1))
        verb, thing = steps[step].split()
        template = _SENTENCES[rng.integers(len(_SENTENCES))]
        mentions.append(Mention(row, step))
        sentences.append((row, template.format(verb, thing)))

    duration = stretches[-1].end / fps
    captions = []
    for row, text in sentences:
        start = row / fps
        captions.append(Caption(start, min(start + _CAPTION_SECONDS, duration), text))
    captions.sort(key=lambda caption: caption.start)
    return tuple(sorted(mentions)), tuple(captions)

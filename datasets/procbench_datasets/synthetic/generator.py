"""A generator of instructional videos as features, with known steps.

It follows what makes real recordings hard, and no method's model: a step changes while it lasts,
looks like other steps with the same verb or object, and looks different in each video; pauses are
of several kinds; and the noise is correlated in time and between dimensions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from procbench import Caption, Floats, Ints
from procbench_datasets.synthetic.features import TaskModel
from procbench_datasets.synthetic.narration import Mention, narrate
from procbench_datasets.synthetic.options import GeneratorOptions, named_rng
from procbench_datasets.synthetic.timeline import draw_order, draw_stretches


@dataclass(frozen=True)
class Recording:
    """One generated video."""

    features: Floats
    truth: Ints
    mentions: tuple[Mention, ...]
    narration: tuple[Caption, ...]


def generate(
    task: str,
    steps: Sequence[str],
    people: Sequence[str],
    options: GeneratorOptions,
    fps: float = 1.0,
) -> Iterator[Recording]:
    """One recording by each of `people`, who may repeat, of steps named "verb object"."""
    model = TaskModel.draw(task, steps, options)
    for number, person in enumerate(people):
        rng = named_rng(options.seed, task, str(number))
        order = draw_order(len(steps), options, rng)
        stretches = draw_stretches(order, model.durations, options, rng)
        features = model.draw_features(stretches, person, rng)
        labels = [stretch.label for stretch in stretches]
        truth = np.repeat(labels, [stretch.rows for stretch in stretches])
        mentions, narration = narrate(stretches, steps, options.narration, fps, rng)
        yield Recording(features, truth, mentions, narration)

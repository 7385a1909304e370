"""A generator of instructional videos as features, with known steps.

It follows what makes real recordings hard, and no method's model: a step changes while it lasts,
looks like other steps with the same verb or object, and looks different in each video; pauses are
of several kinds; and the noise is correlated in time and between dimensions.
"""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from procbench import BACKGROUND, Caption, Floats, Ints

Share = Annotated[float, Field(ge=0, le=1)]
Strength = Annotated[float, Field(ge=0, le=100)]

PROCEDURES = {
    "brew_coffee": "grind beans, fill tank, insert filter, fill filter, close lid, heat pot, "
    "pour coffee, stir coffee",
    "fix_flat_tire": "remove wheel, remove tube, find hole, apply glue, press patch, insert tube, "
    "pump tire, attach wheel",
    "repot_plant": "cover hole, add gravel, remove plant, loosen roots, place plant, add soil, "
    "press soil, water plant",
}
_SENTENCES = (
    "Now {} the {}.",
    "Next, we {} the {}.",
    "Then you {} the {} carefully.",
    "I'm going to {} the {}.",
    "Go ahead and {} the {} like this.",
)
_CHATTER = (
    "Thanks for watching.",
    "This is really easy.",
    "Take your time.",
    "I bought this kit last year.",
    "Move the camera a bit closer.",
    "That looks good.",
)
_PAUSE_KINDS = 4
_BLUR_ROWS = 3
_DRIFT_ROWS = 15


class Dials(BaseModel):
    """What makes the videos hard."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)

    seed: Annotated[int, Field(ge=0)] = 0
    """Picks the videos."""
    rows: Annotated[int, Field(ge=8, le=1_000_000)] = 200
    """Rows a video, give or take a quarter."""
    dimensions: Annotated[int, Field(ge=1, le=10_000)] = 32
    """The width of the features."""
    background_share: Annotated[float, Field(ge=0, le=0.95)] = 0.3
    """The share of rows that show no step."""
    skipped: Share = 0.12
    """The chance that a step is left out."""
    repeated: Share = 0.1
    """The chance that a step comes back."""
    swapped: Share = 0.12
    """The chance that two neighbouring steps change places."""
    appearance: Strength = 1.0
    """How much people and videos differ in looks."""
    noise: Strength = 1.0
    """How much the features drift and jitter."""
    narration: Share = 0.7
    """The chance that a step is mentioned. 0 gives no narration."""


@dataclass(frozen=True)
class Recording:
    """One generated video."""

    features: Floats
    truth: Ints
    mentions: tuple[tuple[int, int], ...]
    """The (row, step) of each time that a step is named aloud."""
    narration: tuple[Caption, ...]

    @property
    def runs(self) -> list[tuple[int, int, int]]:
        """The (step, first row, row after the last) of each stretch of one label."""
        bounds = [0, *(np.flatnonzero(np.diff(self.truth)) + 1).tolist(), len(self.truth)]
        return [(int(self.truth[start]), start, end) for start, end in itertools.pairwise(bounds)]


def name_steps(task: str, count: int) -> list[str]:
    """Distinct "verb object" names: the task's own where it has some, then made-up ones."""
    phrases = [phrase.split() for text in PROCEDURES.values() for phrase in text.split(", ")]
    verbs, objects = (sorted(set(words)) for words in zip(*phrases, strict=True))
    pairs = [f"{verb} {thing}" for verb in verbs for thing in objects]
    made_up = [pairs[index] for index in _rng(0, task).permutation(len(pairs))]
    own = PROCEDURES[task].split(", ") if task in PROCEDURES else []
    return list(dict.fromkeys([*own, *made_up]))[:count]


def generate(
    task: str, steps: Sequence[str], people: Sequence[str], dials: Dials, fps: float = 1.0
) -> Iterator[Recording]:
    """One recording by each of `people`, who may repeat, of steps named "verb object"."""
    world = _World.draw(task, steps, dials)
    for number, person in enumerate(people):
        rng = _rng(dials.seed, task, str(number))
        runs = _timeline(_perform(len(steps), dials, rng), world.durations, dials, rng)
        features = world.film(runs, person, rng)
        truth = np.repeat(*np.transpose(runs))
        yield Recording(features, truth, *_narrate(runs, steps, dials.narration, fps, rng))


def _rng(seed: int, *words: str) -> np.random.Generator:
    return np.random.default_rng([seed, *(zlib.crc32(word.encode()) for word in words)])


def _perform(steps: int, dials: Dials, rng: np.random.Generator) -> list[int]:
    """The steps that one person does, in their order."""
    order = [step for step in range(steps) if rng.random() >= dials.skipped]
    order = order or [int(rng.integers(steps))]
    place = 0
    while place < len(order) - 1:
        if swap := rng.random() < dials.swapped:
            order[place], order[place + 1] = order[place + 1], order[place]
        place += 1 + swap
    for place in reversed(range(len(order) - 1)):
        if rng.random() < dials.repeated:
            order.insert(place + 2 + int(rng.integers(2)), order[place])
    return order


def _timeline(
    order: list[int], durations: Floats, dials: Dials, rng: np.random.Generator
) -> list[tuple[int, int]]:
    """The (label, rows) of each stretch: steps, with pauses of uneven length around them."""
    rows = dials.rows * rng.uniform(0.75, 1.25)
    shares = durations[order] * rng.lognormal(0, 0.35, len(order))
    lengths = np.maximum(np.rint(shares / shares.sum() * rows * (1 - dials.background_share)), 1)
    pauses = np.rint(
        rng.dirichlet([1.5, *[0.5] * (len(order) - 1), 1]) * rows * dials.background_share
    )
    runs = [(BACKGROUND, int(pauses[0]))]
    for step, length, pause in zip(order, lengths, pauses[1:], strict=True):
        runs += [(step, int(length)), (BACKGROUND, int(pause))]
    return [run for run in runs if run[1]]


@dataclass(frozen=True)
class _World:
    """What the videos of one task share."""

    dials: Dials
    looks: Floats
    """For each step and then each kind of pause, its mean feature."""
    changes: Floats
    """How each of these moves from its start to its end."""
    durations: Floats
    mixing: Floats
    """Gives features a decaying spectrum along directions that are no single dimension."""

    @classmethod
    def draw(cls, task: str, steps: Sequence[str], dials: Dials) -> "_World":
        rng, width = _rng(dials.seed, task), dials.dimensions
        latent = min(width, 64)
        words = {word: rng.normal(size=latent) for step in steps for word in step.split()}
        looks = rng.normal(size=(len(steps) + _PAUSE_KINDS, latent))
        for number, step in enumerate(steps):
            looks[number] = (looks[number] + sum(words[word] for word in step.split())) / 3**0.5
        rotation = np.linalg.qr(_rng(dials.seed, "mixing").normal(size=(width, latent)))[0]
        spectrum = np.arange(1, latent + 1) ** -0.5
        return cls(
            dials,
            looks,
            changes=rng.normal(size=looks.shape),
            durations=rng.lognormal(0, 0.45, len(steps)),
            mixing=spectrum[:, None] * rotation.T,
        )

    def film(self, runs: list[tuple[int, int]], person: str, rng: np.random.Generator) -> Floats:
        dials, habits = self.dials, _rng(self.dials.seed, person)
        # Half of a video's own look is its person's, who keeps their room and their manner.
        own = (rng.normal(size=self.looks.shape) + habits.normal(size=self.looks.shape)) / 2**0.5
        room = rng.normal(size=self.looks.shape[1]) + habits.normal(size=self.looks.shape[1])
        looks = self.looks + dials.appearance * (0.6 * own + room)
        pieces = []
        for label, rows in runs:
            kind = label if label != BACKGROUND else -1 - rng.integers(_PAUSE_KINDS)
            pieces.append(looks[kind] + np.outer(np.linspace(-0.6, 0.6, rows), self.changes[kind]))
        scene = _smooth(np.concatenate(pieces), _BLUR_ROWS)
        padded = rng.normal(size=(len(scene) + 2 * _DRIFT_ROWS, scene.shape[1]))
        drift = _smooth(padded, _DRIFT_ROWS)[_DRIFT_ROWS:-_DRIFT_ROWS] * _DRIFT_ROWS**0.5
        scene += dials.noise * (0.6 * drift + 0.7 * rng.normal(size=scene.shape))
        jitter = rng.standard_normal((len(scene), dials.dimensions), np.float32)
        features: Floats = (scene @ self.mixing + dials.noise * 0.15 * jitter).astype(np.float32)
        return features


def _smooth(values: Floats, rows: int) -> Floats:
    """A moving average over an odd number of rows."""
    sums = np.pad(values, ((rows // 2 + 1, rows // 2), (0, 0)), "edge").cumsum(axis=0)
    means: Floats = (sums[rows:] - sums[:-rows]) / rows
    return means


def _narrate(
    runs: list[tuple[int, int]],
    steps: Sequence[str],
    chance: float,
    fps: float,
    rng: np.random.Generator,
) -> tuple[tuple[tuple[int, int], ...], tuple[Caption, ...]]:
    """Steps are announced around their start, mostly early, and some in the wrong place."""
    mentions, spoken, start = [], [], 0
    for label, rows in runs:
        if rng.random() < chance:
            if label == BACKGROUND and rng.random() < 0.8:
                spoken.append((start, _CHATTER[rng.integers(len(_CHATTER))]))
            else:
                step = label if label != BACKGROUND else int(rng.integers(len(steps)))
                row = int(np.clip(start + rng.normal(-2, 3) * fps, 0, start + rows - 1))
                sentence = _SENTENCES[rng.integers(len(_SENTENCES))]
                mentions.append((row, step))
                spoken.append((row, sentence.format(*steps[step].split())))
        start += rows
    captions = [Caption(row / fps, min(row / fps + 3, start / fps), text) for row, text in spoken]
    return tuple(sorted(mentions)), tuple(sorted(captions, key=lambda caption: caption.start))

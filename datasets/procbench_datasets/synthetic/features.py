"""The features of a generated video: drawn in a small latent space, then projected."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from procbench import BACKGROUND, Floats
from procbench_datasets.synthetic.options import GeneratorOptions, named_rng
from procbench_datasets.synthetic.timeline import Stretch

_MAX_LATENT_WIDTH = 64
_PAUSE_KINDS = 4
_BLUR_ROWS = 3
_DRIFT_ROWS = 15


@dataclass(frozen=True)
class TaskModel:
    """What the videos of one task share."""

    options: GeneratorOptions
    means: Floats
    """The mean latent vector of each step, and then of each kind of pause."""
    trends: Floats
    """For each of those, the direction in which it moves from its start to its end."""
    durations: Floats
    """The usual length of each step, relative to the others."""
    projection: Floats
    """From latent vectors to features: a decaying spectrum along random directions."""

    @classmethod
    def draw(cls, task: str, steps: Sequence[str], options: GeneratorOptions) -> Self:
        rng = named_rng(options.seed, task)
        latent_width = min(options.dimensions, _MAX_LATENT_WIDTH)
        word_vectors = {
            word: rng.normal(size=latent_width) for step in steps for word in step.split()
        }
        means = rng.normal(size=(len(steps) + _PAUSE_KINDS, latent_width))
        for number, step in enumerate(steps):
            # Equal parts of the step's own vector, its verb's and its object's, at unit variance.
            shared = sum(word_vectors[word] for word in step.split())
            means[number] = (means[number] + shared) / 3**0.5
        trends = rng.normal(size=means.shape)
        durations = rng.lognormal(0, 0.45, len(steps))

        # All tasks share the projection, as they would share a feature extractor.
        gaussian = named_rng(options.seed, "mixing").normal(size=(options.dimensions, latent_width))
        directions, _ = np.linalg.qr(gaussian)
        spectrum = np.arange(1, latent_width + 1) ** -0.5
        return cls(options, means, trends, durations, spectrum[:, None] * directions.T)

    def draw_features(
        self, stretches: Sequence[Stretch], person: str, rng: np.random.Generator
    ) -> Floats:
        means = self._draw_video_means(person, rng)
        pieces = []
        for stretch in stretches:
            index = stretch.label
            if stretch.label == BACKGROUND:
                index = -1 - int(rng.integers(_PAUSE_KINDS))
            progress = np.linspace(-0.6, 0.6, stretch.rows)
            pieces.append(means[index] + np.outer(progress, self.trends[index]))
        latent = _moving_average(np.concatenate(pieces), _BLUR_ROWS)

        noise = self.options.noise
        drift = _draw_drift(latent.shape, rng)
        latent += noise * (0.6 * drift + 0.7 * rng.normal(size=latent.shape))
        jitter = rng.standard_normal((len(latent), self.options.dimensions), np.float32)
        features: Floats = (latent @ self.projection + noise * 0.15 * jitter).astype(np.float32)
        return features

    def _draw_video_means(self, person: str, rng: np.random.Generator) -> Floats:
        """Each mean as one video shows it. Half of the difference is the person's, in any video."""
        person_rng = named_rng(self.options.seed, person)
        shape = self.means.shape
        step_offsets = (rng.normal(size=shape) + person_rng.normal(size=shape)) / 2**0.5
        scene_offset = rng.normal(size=shape[1]) + person_rng.normal(size=shape[1])
        means: Floats = self.means + self.options.appearance * (0.6 * step_offsets + scene_offset)
        return means


def _draw_drift(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Noise of unit variance that changes slowly over the rows."""
    rows, width = shape
    padded = rng.normal(size=(rows + 2 * _DRIFT_ROWS, width))
    smooth = _moving_average(padded, _DRIFT_ROWS)[_DRIFT_ROWS:-_DRIFT_ROWS]
    drift: Floats = smooth * _DRIFT_ROWS**0.5
    return drift


def _moving_average(values: Floats, window: int) -> Floats:
    """Over an odd number of rows.

    SciPy's filter rounds differently, and stored results are matched to the data by its bits.
    """
    half = window // 2
    sums = np.pad(values, ((half + 1, half), (0, 0)), "edge").cumsum(axis=0)
    means: Floats = (sums[window:] - sums[:-window]) / window
    return means

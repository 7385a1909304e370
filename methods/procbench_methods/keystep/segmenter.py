"""All that a fit keeps, and the way from a recording to its labels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from procbench import BACKGROUND, Floats, Ints, Segmentation
from procbench_methods.keystep.cycles import find_cycle_starts
from procbench_methods.keystep.forward_backward import Chain
from procbench_methods.keystep.labelling import (
    LabelledCycle,
    label_cycle,
    margin,
    refine_boundaries,
)
from procbench_methods.keystep.model import StepModel
from procbench_methods.keystep.pooling import PIECES_PER_STEP
from procbench_methods.keystep.recording import Recording, interval_means
from procbench_methods.keystep.settings import Settings
from procbench_methods.keystep.vectors import normalise

_MAY_REPEAT = 1.4  # In usual cycles: a shorter recording is one cycle.
_MAX_PIECES_PER_BLOCK = 4  # Bounds the search for cycles where rows are few for the duration.
_HALF_TYPICAL = 0.26  # Of the training cycles' held-out margin: where typicality is a half,
_TYPICALITY_SLOPE = 25.0  # and how fast its log odds rise.


@dataclass(frozen=True, eq=False)
class Segmenter:
    settings: Settings
    projection: Floats
    """The directions in which cycles agree."""
    model: StepModel
    cycle_seconds: float
    """The median length of the training cycles."""
    usual_margin: float
    """The median `margin` of the training cycles, each under a model of the others."""
    procedure: Ints

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "projection": self.projection,
            "discriminant": self.model.discriminant,
            "centroids": self.model.centroids,
            "background_level": np.array(self.model.background_level),
            **self.model.chain._asdict(),
            "cycle_seconds": np.array(self.cycle_seconds),
            "usual_margin": np.array(self.usual_margin),
            "procedure": self.procedure,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], settings: Settings) -> Self:
        model = StepModel(
            chain=Chain(*(arrays[name] for name in Chain._fields)),
            discriminant=arrays["discriminant"],
            centroids=arrays["centroids"],
            background_level=float(arrays["background_level"]),
        )
        cycle_seconds, usual_margin = float(arrays["cycle_seconds"]), float(arrays["usual_margin"])
        return cls(
            settings, arrays["projection"], model, cycle_seconds, usual_margin, arrays["procedure"]
        )

    def segment(self, recording: Recording) -> Segmentation:
        starts = self.cycle_starts(recording)
        labels, confidence, presence, margins = [], [], [], []
        for start, end in pairwise([*starts, recording.video.rows]):
            points = self._embed(recording, start, end, PIECES_PER_STEP * self.model.steps)
            cycle = label_cycle(points, self.model, self.settings)
            row_labels, row_confidence = self._to_rows(cycle, recording, start, end)
            labels.append(row_labels)
            confidence.append(row_confidence)
            presence.append(cycle.presence)
            margins.append(margin(points[None], self.model))
        relative_margin = np.mean(margins) / max(self.usual_margin, 1e-6)
        return Segmentation(
            labels=np.concatenate(labels),
            confidence=np.concatenate(confidence),
            cycle_starts=tuple(starts),
            presence=np.array(presence),
            typicality=float(expit(_TYPICALITY_SLOPE * (relative_margin - _HALF_TYPICAL))),
        )

    def cycle_starts(self, recording: Recording) -> list[int]:
        """The first row of each cycle, which is the first of a segment."""
        video = recording.video
        usual_cycles = video.rows / video.fps / self.cycle_seconds
        if not self.settings.cycles or usual_cycles < _MAY_REPEAT:
            return [0]
        pieces_per_cycle = PIECES_PER_STEP * self.model.steps
        limit = max(pieces_per_cycle, _MAX_PIECES_PER_BLOCK * len(recording.points))
        pieces = min(round(usual_cycles * pieces_per_cycle), limit)
        first_pieces = find_cycle_starts(self._embed(recording, 0, video.rows, pieces), self.model)
        rows = np.array(first_pieces) * video.rows / pieces
        segment_middles = (video.bounds[:-1] + video.bounds[1:]) / 2
        segments = np.searchsorted(segment_middles, rows).clip(max=video.segments - 1)
        return [int(row) for row in np.unique(video.bounds[segments])]

    def _embed(self, recording: Recording, start: int, end: int, pieces: int) -> Floats:
        points = self.settings.unit_vectors(recording.pool(start, end, pieces))
        return normalise(points @ self.projection)

    def _to_rows(
        self, cycle: LabelledCycle, recording: Recording, start: int, end: int
    ) -> tuple[Ints, Floats]:
        """From pieces to segments, and from those to each row's label and its probability."""
        bounds = recording.video.bounds
        bounds = bounds[(bounds >= start) & (bounds <= end)]
        piece_bounds = np.linspace(start, end, len(cycle.path) + 1)
        probabilities = interval_means(cycle.probabilities, piece_bounds, bounds)
        # The path's label is ahead of any other, and probabilities settle a tie between two pieces.
        votes = np.eye(self.model.steps + 1)[cycle.path] + 0.1 * cycle.probabilities
        labels = interval_means(votes, piece_bounds, bounds).argmax(axis=1)
        if self.settings.refine:
            points = interval_means(recording.points, recording.bounds, bounds)
            points = self.settings.unit_vectors(points - points.mean(axis=0))
            points = normalise(points @ self.projection @ self.model.discriminant)
            labels = refine_boundaries(labels, points, math.ceil(len(labels) / len(cycle.path)))
        confidence = probabilities[range(len(labels)), labels].clip(0, 1).astype(float)
        labels[labels == self.model.steps] = BACKGROUND
        return np.repeat(labels, np.diff(bounds)), np.repeat(confidence, np.diff(bounds))

"""The generator's options, and the random numbers that its seed gives."""

import zlib
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
Strength = Annotated[float, Field(ge=0, le=100)]


class GeneratorOptions(BaseModel):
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


def named_rng(seed: int, *names: str) -> np.random.Generator:
    """Random numbers that depend only on the seed and on what they are for, such as a task."""
    checksums = [zlib.crc32(name.encode()) for name in names]
    return np.random.default_rng([seed, *checksums])

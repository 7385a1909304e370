"""A fitted method, and its stored form: named arrays in one .npz file."""

import json
import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, PositiveFloat, PositiveInt

from procbench.api.videos import as_video, prepared
from procbench.cache.files import atomic_write
from procbench.contracts.arrays import BACKGROUND
from procbench.contracts.data import Video
from procbench.contracts.fitting import FittableMethod, Segmentation
from procbench.contracts.method import Method
from procbench.contracts.specs import MethodSpec
from procbench.errors import InputError, MethodError
from procbench.execution.machine import limited_threads
from procbench.planning.methods import ChosenMethod, choose_method
from procbench.registry.plugins import names
from procbench.tracks.fitted import BrokenContractError, Fitted, checked_arrays
from procbench.tracks.inputs import Mode

log = logging.getLogger("procbench")

FORMAT_VERSION = 1
_ARRAY_PREFIX = "fitted/"
# Takes in 25 and 30 frames a second, which one dataset may mix.
_RATE_TOLERANCE = 0.25


class Description(BaseModel, frozen=True, defer_build=True, ser_json_inf_nan="constants"):
    """All of a model but its method's arrays."""

    method: str
    registered: bool = True
    """False for a class of the user's own, which may share its name with a registered one."""
    params: dict[str, Any]
    """All of them, so that a later release's defaults don't change the model."""
    normalize: Mode
    width: PositiveInt | None
    """Features a row. None for a method that reads none."""
    fps: PositiveFloat
    segment_rows: PositiveInt
    steps: int
    step_names: tuple[str, ...]
    step_of: tuple[int, ...]
    procedure: tuple[int, ...]
    procbench: str
    """The version that fitted it."""


@dataclass(frozen=True, eq=False)
class Model:
    """A method that has learned one task. `fit` and `Model.load` make one."""

    _description: Description
    _fitted: Fitted = field(repr=False)

    def __repr__(self) -> str:
        return f"<Model of {self.method} with {self.steps} steps>"

    @property
    def method(self) -> str:
        """The method's name."""
        return self._description.method

    @property
    def steps(self) -> int:
        """How many steps it has. Their ids run from 0."""
        return self._description.steps

    @property
    def step_names(self) -> tuple[str, ...]:
        """The names that `fit` was given for the first steps. The other steps have none."""
        return self._description.step_names

    @property
    def procedure(self) -> tuple[int, ...]:
        """The steps in their usual order."""
        return self._description.procedure

    @property
    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """What the method's `fit` returned."""
        return MappingProxyType(self._fitted.arrays)

    def predict(self, video: Video | ArrayLike) -> Segmentation:
        """Label one video. The model doesn't change.

        Args:
            video: A `Video`, or rows x width features at the rate of those that it was fitted on.

        Returns:
            A step and a confidence for each row.

        Raises:
            InputError: The features are not of the kind that it was fitted on.
            MethodError: The method's answer breaks the contract.
        """
        described = self._description
        video = as_video(video, "video", fps=described.fps, segment_rows=described.segment_rows)
        reads_features = described.width is not None
        (given,), width = prepared([video], described.normalize, features=reads_features)
        if width != described.width:
            raise InputError(
                f"{video.name} has {width} features a row, but the model was fitted on "
                f"{described.width}. Make its features in the same way."
            )
        if reads_features and not math.isclose(video.fps, described.fps, rel_tol=_RATE_TOLERANCE):
            log.warning(
                "%s has %g rows a second, but the model was fitted on %g. Its labels may be poor.",
                video.name,
                video.fps,
                described.fps,
            )
        try:
            with limited_threads():
                return self._fitted.predict(given, self.steps)
        except BrokenContractError as error:
            raise MethodError(f"{self.method} broke the contract of predict. {error}") from None

    def save(self, path: str | Path) -> None:
        """Write the model as one .npz file. It holds arrays, and no code.

        Args:
            path: The file. One that exists is replaced.
        """
        stored: dict[str, Any] = {_ARRAY_PREFIX + name: it for name, it in self.arrays.items()}
        stored["format_version"] = np.array(FORMAT_VERSION)
        stored["description"] = np.array(self._description.model_dump_json())
        with atomic_write(Path(path)) as file:
            np.savez_compressed(file, **stored)

    @classmethod
    def load(
        cls, path: str | Path, method: str | FittableMethod | type[FittableMethod] | None = None
    ) -> Self:
        """Read a saved model.

        Args:
            path: The file that `save` wrote.
            method: Its method, as `fit` was given it. Needed only where that is not a registered
                name, as a file never chooses what code is run.

        Returns:
            A model that gives the same labels as the one that was saved.

        Raises:
            InputError: The file is no model or is from a later release, or its method is missing.
        """
        described, arrays = _read(Path(path))
        is_offered = described.registered and described.method.lower() in names(MethodSpec)
        if method is None and not is_offered:
            raise InputError(
                f"{path} is a model of {described.method}, which no installed plugin offers. "
                "Install it, or give it as in Model.load(path, method=MyMethod)."
            )
        built = _with_stored_params(choose_method(method or described.method), described.params)
        if not isinstance(built, FittableMethod):
            raise InputError(f"{type(built).__name__} has no predict, so it can't use {path}.")
        return cls(described, Fitted(built, arrays, np.array(described.step_of)))


def _with_stored_params(chosen: ChosenMethod, stored: Mapping[str, Any]) -> Method:
    """A parameter that already has its stored value stays, as JSON doesn't give back every one."""
    method = chosen.instance or chosen.kind.model_construct()
    own = method.model_dump(mode="json", warnings=False)
    return chosen.build(
        {name: value for name, value in stored.items() if name not in own or own[name] != value}
    )


def _read(path: Path) -> tuple[Description, Mapping[str, NDArray[Any]]]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            version = int(archive["format_version"])
            if version == FORMAT_VERSION:
                return _contents(archive)
    except OSError as error:
        raise InputError(f"Can't read the model {path}: {error.strerror or error}.") from None
    except Exception as error:  # A damaged archive fails in many ways, all with the same remedy.
        raise InputError(f"{path} is damaged, or is not a model that procbench saved.") from error
    raise InputError(
        f"{path} has format version {version}, and this procbench reads up to {FORMAT_VERSION}. "
        "Upgrade procbench."
    )


def _contents(archive: Mapping[str, Any]) -> tuple[Description, Mapping[str, NDArray[Any]]]:
    described = Description.model_validate(json.loads(archive["description"].item()))
    if not all(BACKGROUND <= step < described.steps for step in described.step_of):
        raise ValueError("A cluster's step is out of range.")
    arrays = {
        name.removeprefix(_ARRAY_PREFIX): archive[name]
        for name in archive
        if name.startswith(_ARRAY_PREFIX)
    }
    return described, checked_arrays(arrays, len(described.step_of))

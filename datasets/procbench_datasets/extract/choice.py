"""Decides the extractor, its parameters, the rate and the decoders for a folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import joblib

import procbench
from procbench import Extractor, ExtractorSpec, InputError
from procbench_datasets.extract.decoding import Decoders
from procbench_datasets.extract.manifest import Manifest
from procbench_datasets.extract.paths import extracted_files, manifest_key
from procbench_datasets.reading.settings import DatasetSettings

DEFAULT_EXTRACTOR = "timm"
DEFAULT_FPS = 2.0
_MIN_FPS = 0.01
_MAX_FPS = 240
_MAX_JOBS = 256


def choose_fps(asked: float | None, earlier: Manifest | None, settings: DatasetSettings) -> float:
    if asked is not None:
        fps = asked
    elif earlier is not None:
        fps = earlier.fps
    else:
        fps = settings.fps or DEFAULT_FPS
    if not _MIN_FPS <= fps <= _MAX_FPS:
        raise InputError(f"fps must be a number from {_MIN_FPS} to {_MAX_FPS}, not {fps}.")
    return fps


def choose_extractor(
    name: str | None, params: Mapping[str, Any], earlier: Manifest | None
) -> tuple[str, Extractor]:
    """The extractor's name and an instance. What the user leaves unsaid stays as it was."""
    if not name:
        name = earlier.extractor if earlier else DEFAULT_EXTRACTOR
    if name.endswith(".py"):
        raise InputError(f"Name the extractor's class too, as in {name}:MyExtractor.")
    if ".py:" in name:
        target = name
    else:
        spec = procbench.find(ExtractorSpec, name)
        name, target = spec.name, spec.target
    if earlier and earlier.extractor == name:
        params = {**earlier.params, **params}
    extractor_class = procbench.load_target(target)
    if not (isinstance(extractor_class, type) and issubclass(extractor_class, Extractor)):
        raise InputError(f"{target} is not a subclass of procbench.Extractor.")
    extractor = extractor_class.parse(params, kind=f"{name} parameter")
    size = extractor.picture_size()
    if min(size) < 1:
        raise InputError(f"The picture size of {name} must be at least 1 x 1, not {size}.")
    return name, extractor


def refuse_to_mix(root: Path, wanted: Manifest, earlier: Manifest | None) -> None:
    """Raise if the folder has features of the user's own, or of another kind than `wanted`."""
    advice = "Add --force to set them aside and extract everything anew, or use another folder."
    for path in extracted_files(root):
        if earlier is None or manifest_key(path, root) not in earlier.videos:
            raise InputError(f"{path.parent} has files of your own, such as {path.name}. {advice}")
        if not earlier.has_same_features(wanted):
            raise InputError(
                f"{root} has features of {_describe(earlier)}, not of {_describe(wanted)}. {advice}"
            )


def _describe(manifest: Manifest) -> str:
    """With whole paths, as two extractors may differ only in those."""
    params = [f"{name}={value}" for name, value in manifest.params.items()]
    return " ".join([manifest.extractor, *params, f"at {manifest.fps:g} fps"])


def choose_decoders(jobs: int | None, videos: int) -> Decoders:
    """By default a video for each core. Where there are few videos, each gets more threads."""
    if jobs is not None and not 1 <= jobs <= _MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {_MAX_JOBS}, not {jobs}.")
    cores = joblib.cpu_count()
    at_once = max(1, min(jobs or cores, videos))
    # Half of the cores: threads add work of their own, and the network needs cores too.
    return Decoders(at_once, threads=max(1, (cores + 1) // 2 // at_once))

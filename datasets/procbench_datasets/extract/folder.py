"""Extracts a whole folder: decides what is left to do, and does it one video at a time."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

import procbench
from procbench import Extractor, ExtractorSpec, InputError, atomic_write, io
from procbench_datasets.extract.rows import sample_batches, write_features
from procbench_datasets.extract.store import (
    FITTED,
    Extraction,
    Job,
    extracted_files,
    find_jobs,
    set_aside,
)
from procbench_datasets.progress import progress_bar
from procbench_datasets.reading.base import SETTINGS_FILE, read_settings
from procbench_datasets.video.decode import probe

DEFAULT_EXTRACTOR = "timm"
DEFAULT_FPS = 2.0
_FPS_RANGE = (0.01, 240)


def extract_folder(
    data: Path,
    *,
    out: Path | None = None,
    extractor: str | None = None,
    params: Mapping[str, Any] | None = None,
    fps: float | None = None,
    device: str = "auto",
    force: bool = False,
) -> list[str]:
    """Bring the features up to date with the videos. Returns one message for each broken video."""
    root, jobs = find_jobs(data, out)
    settings, earlier = read_settings(root), Extraction.read(root)
    if fps is None:
        fps = earlier.fps if earlier else settings.fps or DEFAULT_FPS
    model, record = _choose(extractor, params or {}, fps, earlier)
    if not force:
        _refuse_to_mix(root, record, earlier)
        if earlier and earlier.same_features(record):
            record = earlier

    todo = [job for job in jobs if not record.has(job)]
    durations, broken = _probe_all(todo, jobs)
    if durations:
        device = _device(device)
        fitted = _fit(model, record, durations, root, device)
        encode = model.encoder(fitted, device)
        # Nothing is touched until the extractor has loaded.
        for folder in set_aside(root) if force else ():
            print(f"Moved the earlier files to {folder}.")
        with atomic_write(root / FITTED) as file:
            np.savez(file, allow_pickle=False, **fitted)
        record.write(root)
    if record.videos or durations:
        _write_settings(root / SETTINGS_FILE, record)

    with progress_bar("Extracting", total=sum(durations.values()) * record.fps) as advance:
        for job in durations:
            record.mark(job, None)
            job.features.unlink(missing_ok=True)  # Those of a video that this one has replaced.
            try:
                with atomic_write(job.features) as file:
                    starts = write_features(
                        job.video, file, model, encode, record.fps, device, advance
                    )
            except InputError as error:
                broken.append(str(error))
                continue
            with atomic_write(job.superframes) as file:
                np.savetxt(file, starts, fmt="%d")
            record.mark(job, job.signature())

    print(
        f"{len(todo) - len(broken)} extracted, {len(jobs) - len(todo)} already done, "
        f"{len(broken)} broken: {record.features} at {record.fps:g} fps, in {root}",
        flush=True,
    )
    for message in broken:
        print(f"Broken: {message}", file=sys.stderr)
    return broken


def _choose(
    name: str | None, params: Mapping[str, Any], fps: float, earlier: Extraction | None
) -> tuple[Extractor, Extraction]:
    """The extractor and the rate. What the user leaves unsaid stays as it was."""
    if not _FPS_RANGE[0] <= fps <= _FPS_RANGE[1]:
        raise InputError(
            f"fps must be a number from {_FPS_RANGE[0]} to {_FPS_RANGE[1]}, not {fps}."
        )
    name = name or (earlier.extractor if earlier else DEFAULT_EXTRACTOR)
    if ".py:" in name:
        target = name
    else:
        spec = procbench.find(ExtractorSpec, name)
        name, target = spec.name, spec.target
    if earlier and earlier.extractor == name:
        params = {**earlier.params, **params}
    kind = procbench.load_target(target)
    if not (isinstance(kind, type) and issubclass(kind, Extractor)):
        raise InputError(f"{target} is not a subclass of procbench.Extractor.")
    model = kind.parse(params, kind=f"{name} parameter")
    return model, Extraction(extractor=name, params=model.model_dump(mode="json"), fps=fps)


def _refuse_to_mix(root: Path, wanted: Extraction, earlier: Extraction | None) -> None:
    advice = "Add --force to set them aside and extract everything anew, or use another folder."
    ours = earlier.videos if earlier else {}
    for key, path in extracted_files(root):
        if earlier is None or key not in ours:
            raise InputError(f"{path.parent} has files of your own, such as {path.name}. {advice}")
        if not earlier.same_features(wanted):
            raise InputError(
                f"{root} has {earlier.features} features at {earlier.fps:g} fps, "
                f"not {wanted.features} at {wanted.fps:g}. {advice}"
            )


def _probe_all(todo: Sequence[Job], jobs: Sequence[Job]) -> tuple[dict[Job, float], list[str]]:
    """The duration of each video that opens, and a message for each of the others."""
    names = Counter(job.key for job in jobs)
    durations, broken = {}, []
    for job in todo:
        try:
            if names[job.key] > 1:
                raise InputError(f"{job.video}: another video has the same name. Rename one.")
            durations[job] = probe(job.video).duration
        except InputError as error:
            broken.append(str(error))
    return durations, broken


def _device(asked: str) -> str:
    if asked == "cpu":
        return asked
    import torch

    if asked == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda was asked for, but PyTorch finds no GPU.")
    return "cuda" if torch.cuda.is_available() else "cpu"


def _fit(
    model: Extractor, record: Extraction, durations: Mapping[Job, float], root: Path, device: str
) -> dict[str, NDArray[Any]]:
    """What the extractor learns. Once a video has been extracted with it, it never changes."""
    if not any(record.videos.values()):
        videos = [job.video for job in durations]
        sample = sample_batches(videos, list(durations.values()), model, record.fps)
        return dict(model.fit(sample, device))
    path = root / FITTED
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            return dict(archive)
    except Exception as error:  # A damaged archive fails in many ways, all with the same remedy.
        raise InputError(
            f"Can't read what the extractor learned from {path} ({error}). "
            "Add --force to extract everything anew."
        ) from error


def _write_settings(path: Path, record: Extraction) -> None:
    settings = (io.read_yaml(path) if path.exists() else None) or {}
    updated = {"format_version": 1, **settings, "fps": record.fps, "features": record.features}
    if float(settings.get("fps") or record.fps) != record.fps:
        print(
            f"{path}: fps was {settings['fps']} and is now {record.fps:g}. Labels in seconds or "
            "for each frame still fit; labels for each row at the old rate don't."
        )
    if updated != settings:
        with atomic_write(path) as file:
            yaml.safe_dump(updated, file, encoding="utf-8", allow_unicode=True, sort_keys=False)

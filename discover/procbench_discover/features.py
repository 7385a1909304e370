"""Loads a folder as an unlabelled dataset, extracting features from its videos if it has none."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import procbench
from procbench import Dataset, InputError
from procbench_datasets.adapters.folder import Folder


@dataclass(frozen=True)
class Recordings:
    dataset: Dataset
    broken: list[str]
    """A message for each video that couldn't be read, and is not in the dataset."""


def load_recordings(
    folder: Path, extractor: str | None, params: Mapping[str, str], fps: float | None, device: str
) -> Recordings:
    """Use the folder's feature files, unless it has none or an extractor or parameter is given.

    Extracted features go to the cache, so another try with other steps or names is quick.
    """
    options = {"labels": False, "fps": fps}
    if not extractor and not params and not _has_only_videos(folder):
        return Recordings(procbench.load_dataset("folder", folder, options=options), broken=[])

    # Imported here, because it needs the video extra and feature files don't.
    from procbench_datasets.extract.folder import extract_folder

    out = _cache_folder(folder, extractor, params, fps)
    summary = extract_folder(
        folder, out=out, extractor=extractor, params=params, fps=fps, device=device
    )
    if summary.with_features == 0:
        raise InputError(f"None of the videos in {folder} could be read.")
    dataset = procbench.load_dataset("folder", folder, options={**options, "extracted": out})
    return Recordings(dataset, summary.broken)


def _has_only_videos(folder: Path) -> bool:
    try:
        findings = Folder(labels=False).scan(folder)
    except OSError as error:
        raise InputError(f"Can't read {folder}: {error}") from error
    if findings is None or not (findings.entries or findings.problems):
        raise InputError(f"Found neither videos nor feature files in {folder}.")
    if not findings.entries:
        return False  # Loading will report the problems.
    return all(entry.features is None for entry in findings.entries)


def _cache_folder(
    folder: Path, extractor: str | None, params: Mapping[str, str], fps: float | None
) -> Path:
    """Where the features of this folder, extracted in this way, are kept."""
    # Users' caches are named after these exact strings. Any change would extract everything again.
    key_parts = ["extract", "folder", f"--data={folder.resolve()}"]
    if extractor:
        key_parts.append(f"--extractor={extractor}")
    if fps is not None:
        key_parts.append(f"--fps={fps}")
    for name, value in sorted(params.items()):
        key_parts.append(f"--param={name}={value}")
    key = hashlib.sha256(ascii(key_parts).encode())

    if extractor:
        # An extractor given as file.py:Class runs again when its file is edited.
        source_file = Path(extractor.rpartition(":")[0])
        if source_file.is_file():
            key.update(source_file.read_bytes())
    return procbench.cache_folder() / "extracted" / key.hexdigest()[:16]

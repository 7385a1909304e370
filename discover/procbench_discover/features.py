"""Loads a folder as an unlabelled dataset, extracting features from its videos if it has none."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from typer import Exit

import procbench
from procbench import CommandSpec, Dataset, InputError


def load_unlabelled(
    folder: Path, extractor: str | None, params: Mapping[str, str], fps: float | None, device: str
) -> tuple[Dataset, bool]:
    """The dataset, and whether some video was broken.

    Extracted features go to the cache, so another try with other steps or names is quick.
    """
    options: dict[str, Any] = {"labels": False, "fps": fps}
    if not extractor and not params and not _has_only_videos(folder):
        return procbench.load_dataset("folder", folder, options=options), False

    words = ["extract", "folder", f"--data={folder.resolve()}"]
    words += [f"--extractor={extractor}"] if extractor else []
    words += [f"--fps={fps}"] if fps is not None else []
    words += [f"--param={name}={value}" for name, value in sorted(params.items())]
    key = hashlib.sha256(ascii(words).encode())
    if extractor and (source := Path(extractor.rpartition(":")[0])).is_file():
        key.update(source.read_bytes())
    out = procbench.cache_folder() / "extracted" / key.hexdigest()[:16]
    data_command = procbench.load_target(procbench.find(CommandSpec, "data").target)
    status = data_command([*words, f"--device={device}", f"--out={out}"], standalone_mode=False)
    if status not in (None, 0, 1):
        raise Exit(status)  # It was interrupted.
    if not any(out.rglob("*.npy")):
        raise InputError(f"None of the videos in {folder} could be read.")
    options["extracted"] = out
    return procbench.load_dataset("folder", folder, options=options), bool(status)


def _has_only_videos(folder: Path) -> bool:
    try:
        found = procbench.load_dataset("folder", folder, options={"labels": False}, strict=False)
    except InputError as error:
        if str(error).startswith("No folder data"):
            raise InputError(f"Found neither videos nor feature files in {folder}.") from None
        raise
    return any("procbench data extract" in problem for problem in found.problems)

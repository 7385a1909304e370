"""An extractor that is given as file.py:Class: where its file is, and whether that was edited."""

import hashlib
import logging
from pathlib import Path

from procbench_datasets.extract.manifest import Manifest

log = logging.getLogger("procbench")


def absolute_name(extractor: str) -> str:
    """The extractor's name for a process with another working folder."""
    file = source_file(extractor)
    return extractor if file is None else f"{file}:{extractor.rpartition(':')[2]}"


def file_version(extractor: str) -> str | None:
    """A hash of the extractor's file, whatever its line ends. None for an installed extractor."""
    file = source_file(extractor)
    if file is None:
        return None
    lines = file.read_bytes().splitlines()
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:16]


def warn_if_edited(root: Path, manifest: Manifest, version: str | None) -> None:
    """Not an error, since most edits leave the features as they are."""
    if any(earlier != version for earlier in manifest.file_versions):
        log.warning(
            "Features in %s were extracted with another version of %s. They are kept; if the edit "
            "changes them, add --force to extract everything anew.",
            root,
            manifest.extractor,
        )


def source_file(extractor: str) -> Path | None:
    """None for an installed extractor."""
    stem, separator, _ = extractor.rpartition(".py:")
    return Path(f"{stem}.py").expanduser().resolve() if separator else None

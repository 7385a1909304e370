"""Names the files among the recordings that aren't used, with the reason."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from procbench import io
from procbench_datasets.reading.files import NOT_VIDEO_NAMES, VIDEO_SUFFIXES
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.settings import SETTINGS_FILE
from procbench_datasets.reading.unused import shown_path

_MOST_FILES = 5
"""A folder with more files that are unused for one reason, such as frames, gets a count."""


def find_unused(folders: Iterable[Path], findings: Findings) -> dict[Path, str]:
    """Why each file in these folders is none of a recording's."""
    used = {path for paths in findings.files.values() for path in paths}
    used_folders = {folder for path in used for folder in path.parents}
    unused = {}
    for folder in folders:
        for name, paths in io.list_files(folder, None).items():
            for path in paths:
                if path in used or path.name == SETTINGS_FILE or name.lower() in NOT_VIDEO_NAMES:
                    continue
                has_twin = not used.isdisjoint(paths)
                unused[path] = findings.unused.get(path) or _reason(path, has_twin)
        for subfolder in io.list_folders(folder).values():
            if subfolder.is_symlink() and subfolder not in used_folders:
                unused[subfolder] = "links to folders aren't followed"
    return unused


def notes_on_unused(
    source: Path, unused: Mapping[Path, str], label_files: Collection[Path] = ()
) -> list[str]:
    """A note for each reason. `label_files` are used after all, and may lie among the rest."""
    labels = {path.resolve() for path in label_files}
    groups = defaultdict(list)
    for path, reason in sorted(unused.items()):
        if path.resolve() not in labels:
            groups[reason, path.parent].append(path)
    names_by_reason = defaultdict(list)
    for (reason, _), paths in groups.items():
        if len(paths) > _MOST_FILES:
            names_by_reason[reason].append(
                f"{shown_path(paths[0], source)} with {len(paths) - 1} like it"
            )
        else:
            names_by_reason[reason] += [shown_path(path, source) for path in paths]
    return [f"Left out, as {why}: {', '.join(names)}." for why, names in names_by_reason.items()]


def _reason(path: Path, has_twin: bool) -> str:
    suffix = path.suffix.lower()
    if path.parent.name == "labels":
        return "labels are read only from --labels"
    if suffix not in (*VIDEO_SUFFIXES, *io.format_suffixes("features")):
        return "being no video, features or subtitles of a recording"
    if has_twin:
        return "another file of the same name is used"
    return "being in another format or place than the recordings that are used"

"""Names each file of a `folder` dataset that isn't used, with the reason."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from procbench import Dataset, io
from procbench_datasets.reading.files import NOT_VIDEO_NAMES, VIDEO_SUFFIXES
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.notes import counted
from procbench_datasets.reading.settings import SETTINGS_FILE

_SUBFOLDERS = ("features", "labels", "subtitles", "superframes", "videos")
# Beside the subfolders, a file with such a name was meant to be read.
_MISPLACED = ("annotations", "dataset", "features")
_OWN_FILES = (SETTINGS_FILE, "extraction.json")


def name_unused_files(dataset: Dataset, findings: Findings, *, with_labels: bool) -> Dataset:
    """A file is also a problem if it was plainly meant as labels or features that are missing."""
    loaded = {(task.name, video.name) for task in dataset.tasks for video in task.videos}
    used = {path for video in loaded for path in findings.files.get(video, ())}
    of_a_video = {path for paths in findings.files.values() for path in paths}
    unused, problems = {}, []
    surprises = 0
    for task, path in _walk(findings):
        if path in used or path.name in _OWN_FILES:
            continue
        name = shown_path(path, findings.root)
        if path in of_a_video:
            unused[name] = findings.unused.get(path, "its video is left out")
        elif path.parent.name == "labels" and not with_labels:
            unused[name] = "labels=false"
        elif path.stem.lower() in NOT_VIDEO_NAMES:
            unused[name] = "it is named as a remark"
        else:
            unused[name] = findings.unused.get(path) or _reason(path)
            if path.parent.name in _SUBFOLDERS or path.stem.lower() in _MISPLACED:
                surprises += 1
            if _is_missed(path, task, findings):
                problems.append(f"{path}: {unused[name]}.")
    notes = dataset.notes
    present = {name for _, name in findings.files}
    for path, videos in findings.shared_labels.items():
        absent = [video for video in videos if video not in present]
        if absent == videos and all(entry.labels is None for entry in findings.entries):
            problems.append(_labels_no_video(path, videos, present))
        elif absent:
            notes += (
                f"{path.name} labels {counted(len(absent))} without other files, such as "
                f"{absent[0]}.",
            )
    if surprises:
        notes += (f"Left {counted(surprises, 'file')} unused; `procbench data check` says why.",)
    all_problems = (*problems, *dataset.problems)
    return replace(dataset, unused_files=unused, notes=notes, problems=all_problems)


def _labels_no_video(path: Path, videos: list[str], present: set[str]) -> str:
    if videos == [path.stem]:
        return (
            f"{path}: it names no video. Head their column `video`, or pass "
            "-o columns=video=HEADING. A file for one video is labels/<video>."
        )
    example = f", such as {min(present)}" if present else ""
    return f"{path}: its videos, such as {videos[0]}, are named like none of the files{example}."


def _walk(findings: Findings) -> Iterator[tuple[str, Path]]:
    """What the layout's folders hold, each with its task. Other folders aren't entered."""
    folders = {findings.root: ""}
    for task, folder in findings.task_folders.items():
        inner = [folder / name for name in (*_SUBFOLDERS, "subtitles/manual")]
        folders |= dict.fromkeys([folder, *inner], task)
    for folder, task in folders.items():
        paths = [path for named in io.list_files(folder, None).values() for path in named]
        for path in sorted([*paths, *io.list_folders(folder).values()]):
            if path not in folders:
                yield task, path


def shown_path(path: Path, root: Path) -> str:
    """From `root`, with escapes for the bytes of a name that are no text."""
    return path.relative_to(root).as_posix().encode(errors="backslashreplace").decode()


def _endings(folder_name: str) -> tuple[str, ...]:
    endings = {
        "features": io.format_suffixes("features"),
        "labels": io.format_suffixes("labels"),
        "subtitles": io.format_suffixes("subtitles"),
        "superframes": (".txt",),
        "videos": VIDEO_SUFFIXES,
    }
    return endings.get(folder_name, ())


def _reason(path: Path) -> str:
    if path.is_dir():
        return "this folder has no place in the layout"
    content = path.parent.name
    if path.name.lower() == "dataset.yml":
        return f"the settings are read from {SETTINGS_FILE}. Rename it"
    if not _endings(content):
        return "it has no place in the layout"
    if _has_unknown_format(path):
        return f"{content} in this format are not read. Save it as {', '.join(_endings(content))}"
    return "it is named like no video, or its video has another such file"


def _has_unknown_format(path: Path) -> bool:
    return bool(path.suffix) and path.suffix.lower() not in _endings(path.parent.name)


def _is_missed(path: Path, task: str, findings: Findings) -> bool:
    """Whether a file in an unknown format is all that its video, or its task, has of its kind."""
    content = path.parent.name
    if content not in ("features", "labels") or path.is_dir() or not _has_unknown_format(path):
        return False
    entries = [entry for entry in findings.entries if entry.task == task]
    lacking = [entry.name for entry in entries if getattr(entry, content) is None]
    return path.stem in lacking or len(lacking) == len(entries)

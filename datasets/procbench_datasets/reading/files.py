"""Finding a dataset's folder near the path that was given, and listing its files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from procbench import InputError, io

FEATURE_SUFFIXES = (".npy", ".npz", ".txt", ".csv")
"""The usual ones. Beside such a file, one in another format of features gives way."""
NOT_VIDEO_NAMES = ("readme", "license", "notes", "extraction")
VIDEO_SUFFIXES = (
    ".3gp",
    ".avi",
    ".flv",
    ".m2ts",
    ".m4v",
    ".mkv",
    ".mov",
    ".mp4",
    ".mpeg",
    ".mpg",
    ".mts",
    ".mxf",
    ".ogv",
    ".ts",
    ".webm",
    ".wmv",
)

LayoutTest = Callable[[Path], bool]


def locate(root: Path, has_layout: LayoutTest, *, try_parent: bool = True) -> Path | None:
    """The folder that has a layout: `root`, else its one such subfolder, else its parent."""
    if has_layout(root):
        return root
    subfolders = io.list_folders(root).values()
    matches = [folder for folder in subfolders if _test_neighbour(has_layout, folder)]
    if len(matches) > 1:
        raise InputError(f"Both {matches[0]} and {matches[1]} hold data. Point --data at one.")
    if matches:
        return matches[0]
    parent = root.resolve().parent
    if try_parent and _test_neighbour(has_layout, parent):
        return parent
    return None


def contains_any(folder: Path, names: Sequence[str]) -> bool:
    return any((folder / name).exists() for name in names)


def task_folders(root: Path, markers: Sequence[str]) -> dict[str, Path]:
    """The subfolders that contain a file or folder named in `markers`, by name."""
    is_task = partial(contains_any, names=markers)
    subfolders = io.list_folders(root)
    return {name: folder for name, folder in subfolders.items() if _test_neighbour(is_task, folder)}


def files_by_name(folder: Path, suffixes: Sequence[str]) -> dict[str, Path]:
    """For each name without its suffix, the file with the earliest of `suffixes`."""
    return {name: paths[0] for name, paths in io.list_files(folder, suffixes).items()}


def video_files(folder: Path) -> dict[str, Path]:
    return files_by_name(folder, VIDEO_SUFFIXES)


def subtitle_files(folder: Path) -> dict[str, Path]:
    """Subtitles by video name, also where programs add to it, as in talk.mp4.en-GB.vtt."""
    suffixes = io.format_suffixes("subtitles")
    paths = files_by_name(folder, suffixes)
    found = dict(paths)
    for name, path in paths.items():
        video, _, locale = name.rpartition(".")
        if locale.partition("-")[0] not in ("en", "eng"):
            video = name
        if video.lower().endswith(VIDEO_SUFFIXES):
            video = video.rpartition(".")[0]
        other = found.setdefault(video, path)
        if may_be_no_subtitles(other) and not may_be_no_subtitles(path):
            found[video] = path
    return found


def may_be_no_subtitles(path: Path) -> bool:
    """Whisper writes these endings, but so do programs that write no subtitles."""
    return path.suffix.lower() in (".tsv", ".json")


def list_feature_files(folder: Path) -> dict[str, list[Path]]:
    found = io.list_files(folder, io.format_suffixes("features"))
    return {
        name: [path for path in paths if path.suffix.lower() in FEATURE_SUFFIXES] or paths
        for name, paths in found.items()
    }


def nonblank_lines(path: Path) -> list[str]:
    """The lines of a text file that hold something, without the spaces around them."""
    lines = [line.strip() for line in io.read_text(path).split("\n")]
    return [line for line in lines if line]


def _test_neighbour(has_layout: LayoutTest, folder: Path) -> bool:
    """The user didn't name this folder, so it is no error if it can't be read."""
    try:
        return has_layout(folder)
    except (InputError, OSError):
        return False

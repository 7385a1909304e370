"""Gets ProceL's videos from the links in each task's readme.txt, trimmed as they were annotated."""

import logging
import shutil
from pathlib import Path

from procbench import InputError, atomic_write
from procbench_datasets.adapters.procel.links import Link, read_links
from procbench_datasets.extra import video_extra
from procbench_datasets.fetch import download
from procbench_datasets.fetch.archives import WORK_FOLDER
from procbench_datasets.progress import progress_bar
from procbench_datasets.reading.files import locate, task_folders, video_files
from procbench_datasets.video.trim import trim

with video_extra():
    import yt_dlp

# One stream with a picture, so that nothing needs merging and no ffmpeg program is needed.
_FORMAT = "bv*/b"
_FORMAT_PREFERENCE = ["res:480", "vcodec:h264", "proto:https"]

# yt-dlp's errors come back as exceptions, so its own messages show only with --debug.
_log = logging.getLogger("procbench.yt-dlp")
_log.addFilter(lambda record: _log.isEnabledFor(logging.DEBUG))


def fetch_procel(root: Path) -> list[str]:
    """Fill each task's videos/, and return a message for each video that couldn't be had."""
    folder = locate(root, lambda candidate: bool(_tasks(candidate)), try_parent=False)
    if folder is None:
        raise InputError(f"{root} has no <task>/readme.txt. Is the archive ProceL_dataset.zip?")
    problems = []
    wanted = []
    already_there = 0
    for task in _tasks(folder).values():
        try:
            links = read_links(task / "readme.txt")
        except InputError as error:
            problems.append(str(error))
            continue
        present = video_files(task / "videos")
        for link in links:
            if link.name in present:
                already_there += 1
            else:
                wanted.append((task, link))

    fetched = 0
    with progress_bar("Videos", total=len(wanted)) as advance:
        for task, link in wanted:
            work = root / WORK_FOLDER / "videos" / task.name / link.name
            try:
                _fetch_video(link, task / "videos" / f"{link.name}.mp4", work)
                fetched += 1
            except (InputError, yt_dlp.utils.YoutubeDLError) as error:
                cause = " ".join(str(error).removeprefix("ERROR: ").split())
                problems.append(f"{task.name}/{link.name} ({link.url}): {cause}")
            advance(1)
    missing = len(wanted) - fetched
    print(f"Videos: {fetched} fetched, {already_there} already there, {missing} missing.")
    return problems


def _tasks(folder: Path) -> dict[str, Path]:
    return task_folders(folder, ("data.mat",))


def _fetch_video(link: Link, target: Path, work: Path) -> None:
    """`work` keeps an unfinished download for the next attempt."""
    if not link.url:
        raise InputError(f"{link.where} has no link.")
    start, end = link.annotated_part()
    _download_video(link.url, work)
    try:
        whole = next(work.glob("*.video"), None)
        if whole is None:
            raise InputError("the link gives no video.")
        with atomic_write(target) as file:
            trim(whole, file, start, end)
    except InputError:
        shutil.rmtree(work, ignore_errors=True)  # What came is of no use to another attempt.
        raise
    shutil.rmtree(work)


def _download_video(url: str, work: Path) -> None:
    retries = 2 * len(download.RETRY_PAUSES)
    options = {
        "format": _FORMAT,
        "format_sort": _FORMAT_PREFERENCE,
        "paths": {"home": str(work)},
        "outtmpl": "%(format_id)s.video",
        "noplaylist": True,
        "playlist_items": "1",
        "fixup": "never",
        "skip_unavailable_fragments": False,
        "retries": retries,
        "fragment_retries": retries,
        "retry_sleep_functions": {"http": _pause, "fragment": _pause},
        "socket_timeout": download.TIMEOUT_SECONDS,
        "logger": _log,
        "color": "never",
        "noprogress": True,
    }
    with yt_dlp.YoutubeDL(options) as downloader:
        downloader.download([url])


def _pause(n: int) -> float:
    """The seconds before retry `n`, which is the keyword that yt-dlp passes."""
    return download.RETRY_PAUSES[min(n, len(download.RETRY_PAUSES) - 1)]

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
from procbench_datasets.reading.base import locate, task_folders
from procbench_datasets.reading.task_files import video_files
from procbench_datasets.video.trim import trim

with video_extra():
    import yt_dlp

# One stream with a picture, so that nothing needs merging and no ffmpeg program is needed.
_FORMAT = "bv*/b"
_PREFERENCE = ["res:480", "vcodec:h264", "proto:https"]

# yt-dlp's errors come back as exceptions, so its own messages show only with --debug.
_log = logging.getLogger("procbench.yt-dlp")
_log.addFilter(lambda record: _log.isEnabledFor(logging.DEBUG))


def fetch_procel(root: Path) -> list[str]:
    """Fill each task's videos/, and return a message for each video that couldn't be had."""
    home = locate(root, _tasks, above=False)
    if home is None:
        raise InputError(f"{root} has no <task>/readme.txt. Is the archive ProceL_dataset.zip?")
    missing, wanted, present = [], [], 0
    for task in _tasks(home).values():
        try:
            links = read_links(task / "readme.txt")
        except InputError as error:
            missing.append(str(error))
            continue
        have = video_files(task / "videos")
        wanted += [(task, link) for link in links if link.name not in have]
        present += sum(link.name in have for link in links)

    fetched = 0
    with progress_bar("Videos", total=len(wanted)) as advance:
        for task, link in wanted:
            try:
                work = root / WORK_FOLDER / "videos" / task.name / link.name
                _fetch_video(link, task / "videos" / f"{link.name}.mp4", work)
                fetched += 1
            except (InputError, yt_dlp.utils.YoutubeDLError) as error:
                cause = " ".join(str(error).removeprefix("ERROR: ").split())
                missing.append(f"{task.name}/{link.name} ({link.url}): {cause}")
            advance(1)
    print(f"Videos: {fetched} fetched, {present} already there, {len(wanted) - fetched} missing.")
    return missing


def _tasks(folder: Path) -> dict[str, Path]:
    return task_folders(folder, ("data.mat",))


def _fetch_video(link: Link, target: Path, work: Path) -> None:
    """`work` keeps an unfinished download for the next attempt."""
    if not link.url:
        raise InputError(f"{link.where} has no link.")
    start, end = link.trim()
    options = {
        "format": _FORMAT,
        "format_sort": _PREFERENCE,
        "paths": {"home": str(work)},
        "outtmpl": "%(format_id)s.video",
        "noplaylist": True,
        "playlist_items": "1",
        "fixup": "never",
        "skip_unavailable_fragments": False,
        **dict.fromkeys(("retries", "fragment_retries"), 2 * len(download.PAUSES)),
        "retry_sleep_functions": dict.fromkeys(("http", "fragment"), _pause),
        "socket_timeout": download.TIMEOUT,
        "logger": _log,
        "color": "never",
        "noprogress": True,
    }
    with yt_dlp.YoutubeDL(options) as downloader:
        downloader.download([link.url])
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


def _pause(n: int) -> float:
    """The seconds before retry `n`, which is the keyword that yt-dlp passes."""
    return download.PAUSES[min(n, len(download.PAUSES) - 1)]

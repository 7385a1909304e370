"""Gets ProceL's videos from the links in each task's readme.txt, trimmed as they were annotated."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from procbench import InputError, atomic_write
from procbench_datasets.adapters.procel.links import Link, read_links
from procbench_datasets.fetch.archives import WORK_FOLDER
from procbench_datasets.fetch.youtube import Blocked, VideoDownloader
from procbench_datasets.progress import progress_bar
from procbench_datasets.reading.files import locate, task_folders, video_files
from procbench_datasets.video.trim import trim

_BLOCKS_IN_A_ROW = 3
"""After so many, more requests would only prolong the block."""


def fetch_procel(root: Path, cookies: Path | None = None) -> list[str]:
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

    with VideoDownloader(cookies) as downloader:
        fetched, failures = _fetch_until_blocked(wanted, root / WORK_FOLDER / "videos", downloader)
    print(f"Videos: {fetched} fetched, {already_there} already there, {len(failures)} missing.")
    not_tried = len(wanted) - fetched - len(failures)
    if not_tried:
        problems.append(
            f"Stopped with {not_tried} videos not tried: the site blocked {_BLOCKS_IN_A_ROW} "
            "requests in a row. Wait an hour, or pass a signed-in browser's cookies with --cookies."
        )
    return problems + failures


def _fetch_until_blocked(
    wanted: Sequence[tuple[Path, Link]], work: Path, downloader: VideoDownloader
) -> tuple[int, list[str]]:
    """The number of videos fetched, and a message for each that failed."""
    fetched = 0
    failures = []
    blocks = 0
    with progress_bar("Videos", total=len(wanted)) as advance:
        for task, link in wanted:
            target = task / "videos" / f"{link.name}.mp4"
            try:
                _fetch_video(link, target, work / task.name / link.name, downloader)
                fetched += 1
                blocks = 0
            except InputError as error:
                failures.append(f"{task.name}/{link.name} ({link.url}): {error}")
                blocks = blocks + 1 if isinstance(error, Blocked) else 0
            if blocks == _BLOCKS_IN_A_ROW:
                break
            advance(1)
    return fetched, failures


def _tasks(folder: Path) -> dict[str, Path]:
    return task_folders(folder, ("data.mat",))


def _fetch_video(link: Link, target: Path, work: Path, downloader: VideoDownloader) -> None:
    """`work` keeps an unfinished download for the next attempt."""
    if not link.url:
        raise InputError(f"{link.where} has no link.")
    start, end = link.annotated_part()
    whole = downloader.download(link.url, work)
    try:
        if whole is None:
            raise InputError("the link gives no video.")
        with atomic_write(target) as file:
            trim(whole, file, start, end)
    except InputError:
        shutil.rmtree(work, ignore_errors=True)  # What came is of no use to another attempt.
        raise
    shutil.rmtree(work)

"""`procbench data fetch`, from Python."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import procbench
from procbench import InputError
from procbench_datasets.fetch.archives import choose_archives, fetch_archives
from procbench_datasets.fetch.files import fetch_files
from procbench_datasets.fetch.planning import Download, plan_downloads

Finish = Callable[[Path], list[str]]


@dataclass(frozen=True)
class Fetched:
    """How one dataset's download ended."""

    dataset: str
    """Its name."""
    folder: Path
    """Where its files are."""
    problems: tuple[str, ...]
    """Messages about the files, archives or videos that aren't in place."""


def fetch_data(
    name: str,
    data: str | Path | None = None,
    *,
    origins: str | Sequence[str] = (),
    cookies: str | Path | None = None,
    confirm: Callable[[], None] | None = None,
) -> list[Fetched]:
    """Print the terms and the size of a dataset or of a suite's datasets, and download them.

    Args:
        name: A dataset's name, or a suite's name or file.
        data: The dataset's folder. For a suite, the folder that holds one for each dataset.
        origins: Folders, mirrors or archives to use in place of the official addresses.
        cookies: A Netscape cookies file, for videos whose site asks for a sign-in.
        confirm: Called after the terms are printed and before any request. It raises to decline.

    Returns:
        One entry for each dataset. What fails is in its `problems`, and the rest is in place.

    Raises:
        InputError: An argument is wrong, or an archive is damaged or unsafe.

    Example:
        >>> from procbench_datasets import fetch_data
        >>> Path("empty-copy").mkdir()
        >>> (fetched,) = fetch_data("openpack", "openpack", origins="empty-copy")
        Dataset: openpack
        ...
        openpack: 0 files fetched, 0 already there, 5 not fetched.
        >>> len(fetched.problems)
        5
    """
    confirm = confirm or (lambda: None)
    downloads = plan_downloads(name, data, [origins] if isinstance(origins, str) else origins)
    finishers = _finishers(downloads, cookies)
    for download in downloads:
        _announce(download)
    if len(downloads) > 1 and all(download.files for download in downloads):
        print(f"In all:  {_size_of(downloads)}")
    if finishers or any(download.files or download.archives for download in downloads):
        confirm()

    outcomes = []
    for download in downloads:
        problems = _get(download, confirm)
        if download.dataset in finishers and not problems:
            problems += finishers[download.dataset](download.root)
        if download.source.manual and len(downloads) == 1:
            print(f"\n{download.source.manual}", flush=True)
        outcomes.append(Fetched(download.dataset, download.root, tuple(problems)))
    return outcomes


def _finishers(downloads: Sequence[Download], cookies: str | Path | None) -> dict[str, Finish]:
    """The `finish` function of each source that has one."""
    finishers = {
        download.dataset: procbench.load_target(download.source.finish)
        for download in downloads
        if download.source.finish
    }
    if cookies is None:
        return finishers
    cookie_file = Path(cookies).expanduser()
    if not cookie_file.is_file():
        raise InputError(f"--cookies {cookies}: there is no such file.")
    with_cookies = {
        dataset: partial(finish, cookies=cookie_file)
        for dataset, finish in finishers.items()
        if "cookies" in inspect.signature(finish).parameters
    }
    if not with_cookies:
        raise InputError("--cookies is for a site's videos, such as procel's. These are files.")
    return finishers | with_cookies


def _announce(download: Download) -> None:
    source = download.source
    print(f"Dataset: {download.dataset}\nTerms:   {source.terms}\nInto:    {download.root}")
    if download.files:
        print(f"Size:    {_size_of([download])}")
        for origin in download.origins or _common_addresses(download):
            print(f"From:    {origin}")
    elif download.archives or source.finish:
        print(f"Size:    {source.size}")
        for archive in download.archives:
            print(f"From:    {archive.origin}")
    print(flush=True)


def _size_of(downloads: Sequence[Download]) -> str:
    sizes = [file.size for download in downloads for file in download.files]
    return f"{sum(sizes) / 1e6:,.1f} MB in {len(sizes):,} files"


def _common_addresses(download: Download) -> list[str]:
    """Each host with the first two parts of its path, which on GitHub name the repository."""
    folders = [file.url.rpartition("/")[0] for file in download.files]
    return list(dict.fromkeys("/".join(folder.split("/")[:5]) for folder in folders))


def _get(download: Download, confirm: Callable[[], None]) -> list[str]:
    source = download.source
    if not download.files:
        return fetch_archives(download.archives, download.root, source.folder)

    results = fetch_files(download.files, download.origins, download.root)
    counts = Counter(result.state for result in results)
    problems = list(dict.fromkeys(result.problem for result in results if result.problem))
    print(
        f"{download.dataset}: {counts['fetched']} files fetched, "
        f"{counts['present']} already there, {counts['missing'] + counts['failed']} not fetched.",
        flush=True,
    )
    mirrors = [origin for origin in download.origins if isinstance(origin, str)]
    if counts["missing"] < len(results) or not mirrors or not source.archives:
        return problems

    print("\nThe mirror has none of these files, so it may hold the archives instead.")
    fallback = replace(download, files=(), archives=choose_archives(source, mirrors))
    _announce(fallback)
    confirm()
    archive_problems = _get(fallback, confirm)
    return problems + archive_problems if archive_problems else []

"""Downloads from Google Drive, which puts a confirmation page before large files."""

import threading
from pathlib import Path
from urllib.parse import urlsplit

from procbench_datasets.extra import video_extra
from procbench_datasets.fetch import retries
from procbench_datasets.fetch.download import ShowProgress
from procbench_datasets.fetch.retries import PermanentError, with_retries

_HOSTS = ("drive.google.com", "docs.google.com")


def is_on_drive(url: str) -> bool:
    return urlsplit(url).hostname in _HOSTS


def download_from_drive(url: str, target: Path, show: ShowProgress) -> None:
    """Complete `target` from `url`, or raise `OSError` and keep what has arrived beside it."""
    with video_extra():
        import gdown

    def attempt() -> None:
        try:
            gdown.download(
                url,
                str(target),
                resume=True,
                use_cookies=False,
                quiet=True,
                progress=show,
                timeout=retries.TIMEOUT_SECONDS,
            )
        except gdown.exceptions.FileURLRetrievalError as error:
            raise PermanentError(str(error)) from error
        except gdown.exceptions.DownloadError as error:
            raise OSError(str(error)) from error

    def received() -> int:
        """gdown's unfinished file has a name that begins with the target's."""
        files = [path for path in target.parent.iterdir() if path.name.startswith(target.name)]
        return sum(path.stat().st_size for path in files)

    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        # gdown's own retries count every break, also those after which the file has grown.
        with_retries(attempt, received, threading.Event())
    except OSError as error:
        raise OSError(f"{error}\nGet it in a browser, and pass the file to --from.") from error

"""Downloads videos through yt-dlp, slowly enough for YouTube."""

import logging
import random
import re
import time
from io import StringIO
from pathlib import Path
from typing import Any, Self

from procbench import InputError, io
from procbench_datasets.extra import video_extra
from procbench_datasets.fetch import retries

with video_extra():
    import yt_dlp

PAUSE_SECONDS = (5, 10)
"""The least and the most between two YouTube videos, as yt-dlp's wiki advises."""

# One stream with a picture, so that nothing needs merging and no ffmpeg program is needed.
_FORMAT = "bv*/b"
_FORMAT_PREFERENCE = ["res:480", "vcodec:h264", "proto:https"]

_YOUTUBE = re.compile(r"youtu\.?be", re.IGNORECASE)
# A private or age-restricted video also asks for a sign-in, but in other words.
_BLOCK = re.compile(r"HTTP Error 429|not a bot|Please sign in|rate-limited|captcha", re.IGNORECASE)
_EXTRACTOR_AND_VIDEO = re.compile(r"^\[[^]]+\] (\S+: )?")

log = logging.getLogger("procbench")


class Blocked(InputError):
    """The site refuses us, whichever video we ask for."""


class VideoDownloader:
    """One session for all videos, so that its cookies carry over."""

    def __init__(self, cookies: Path | None) -> None:
        options = _options()
        if cookies is not None:
            # A copy, as yt-dlp would write to the file.
            options["cookiefile"] = StringIO(io.read_text(cookies))
        self._session = yt_dlp.YoutubeDL(options)
        self._has_asked_youtube = False
        try:
            len(self._session.cookiejar)  # They are parsed on first use.
        except yt_dlp.utils.YoutubeDLError:
            raise InputError(f"{cookies} is not a cookies file in the Netscape format.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._session.close()

    def download(self, url: str, folder: Path) -> Path | None:
        """The video's file, if the page has one. `folder` also keeps an unfinished download."""
        if _YOUTUBE.search(url):
            if self._has_asked_youtube:
                time.sleep(random.uniform(*PAUSE_SECONDS))
            self._has_asked_youtube = True
        self._session.params["paths"] = {"home": str(folder)}
        try:
            self._session.download([url])
        except yt_dlp.utils.YoutubeDLError as error:
            cause = " ".join(str(error).removeprefix("ERROR: ").split())
            if _BLOCK.search(cause):
                raise Blocked(cause) from error
            raise InputError(cause) from error
        return next(folder.glob("*.video"), None)


class _Messages:
    """yt-dlp's logger. Its errors also come back as exceptions, so they show only with --debug."""

    def __init__(self) -> None:
        self._shown: set[str] = set()

    def debug(self, message: str) -> None:
        log.debug("%s", message)

    error = debug

    def warning(self, message: str) -> None:
        """Most warnings, such as that of a missing JavaScript runtime, come for every video."""
        general = _EXTRACTOR_AND_VIDEO.sub("", message)
        if general not in self._shown:
            self._shown.add(general)
            log.warning("yt-dlp: %s", message)


def _options() -> dict[str, Any]:
    attempts = 2 * len(retries.RETRY_PAUSES)
    return {
        "format": _FORMAT,
        "format_sort": _FORMAT_PREFERENCE,
        "outtmpl": "%(format_id)s.video",
        "noplaylist": True,
        "playlist_items": "1",
        "fixup": "never",
        "skip_unavailable_fragments": False,
        "retries": attempts,
        "fragment_retries": attempts,
        "retry_sleep_functions": {"http": _retry_pause, "fragment": _retry_pause},
        "socket_timeout": retries.TIMEOUT_SECONDS,
        "logger": _Messages(),
        "color": "never",
        "noprogress": True,
    }


def _retry_pause(n: int) -> float:
    """The seconds before retry `n`, which is the keyword that yt-dlp passes."""
    return retries.RETRY_PAUSES[min(n, len(retries.RETRY_PAUSES) - 1)]

"""ProceL's readme.txt: where each video is, and the part of it that was annotated."""

import re
from dataclasses import dataclass
from pathlib import Path

from procbench import InputError, io

_URL = re.compile(r"://|youtu", re.IGNORECASE)
_TIME = re.compile(r"[\d.,:]+")
_NUMBERED_NAME = re.compile(r"\w+_\d+")
_VIDEO_SUFFIX = re.compile(r"\.(mp4|avi|mkv|mpg|webm)$")
# A name that every system accepts for a file, and that stays in its folder.
_SAFE_FILE_NAME = re.compile(r'[^./\\:*?"<>|~][^/\\:*?"<>|]{0,199}')


@dataclass(frozen=True)
class Link:
    """One video's line. Line i describes cell i of data.mat."""

    url: str
    name: str
    times: tuple[str, ...]
    """The start and the end as written. Only a download needs them, so only it fails on them."""
    where: str
    """The file and the line's number, for messages."""

    def annotated_part(self) -> tuple[float, float | None]:
        """The start and the end in seconds. An end of None is the video's own."""
        start, end = self._seconds(0), self._seconds(1)
        if end == 0:
            return start, None
        if end <= start:
            raise InputError(f"{self.where}: the video ends at {end:g} s, before its start.")
        return start, end

    def _seconds(self, index: int) -> float:
        if index >= len(self.times) or not self.times[index]:
            return 0.0
        return io.parse_time(self.times[index], self.where)


def read_links(path: Path) -> list[Link]:
    """Read lines of URL, [name], [start, end]. A video without a name is `<task>_<number>`."""
    links: dict[str, Link] = {}
    for line, cells in io.read_table(path, 2):
        default_name = f"{path.parent.name}_{len(links) + 1:04}"
        link = _parse_line(cells, default_name, where=f"{path}, line {line}")
        if link is None:
            continue
        if link.name in links:
            raise InputError(f"{link.where}: the video {link.name} is listed twice.")
        links[link.name] = link
    return list(links.values())


def _parse_line(cells: list[str], default_name: str, where: str) -> Link | None:
    """None for a line with neither a URL nor a video's name, such as a heading."""
    url = next((cell for cell in cells if _URL.search(cell)), "")
    if url:
        cells = [cell for cell in cells if cell != url]
    elif not any(_NUMBERED_NAME.fullmatch(cell) for cell in cells):
        return None
    while cells and not cells[0]:
        cells = cells[1:]

    only_times = len(cells) == 2 and all(_TIME.fullmatch(cell) for cell in cells)
    if only_times or not cells:
        name, times = default_name, cells
    else:
        name, times = cells[0], cells[1:]
    name = _VIDEO_SUFFIX.sub("", name)
    if not _SAFE_FILE_NAME.fullmatch(name) or not name.isprintable():
        raise InputError(f"{where}: {name[:50]!r} can't be the name of a video file.")
    return Link(url, name, tuple(times), where)

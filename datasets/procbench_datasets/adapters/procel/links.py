"""ProceL's readme.txt: where each video is, and the part of it that was annotated."""

import re
from dataclasses import dataclass
from itertools import dropwhile
from operator import not_
from pathlib import Path

from procbench import InputError, io

_ADDRESS = re.compile(r"://|youtu", re.I)
_TIME = re.compile(r"[\d.,:]+")
_FILE_NAME = re.compile(r'[^./\\:*?"<>|~][^/\\:*?"<>|]{0,199}')


@dataclass(frozen=True)
class Link:
    """One line. Line i describes cell i of data.mat."""

    url: str
    name: str
    times: tuple[str, ...]
    where: str

    def trim(self) -> tuple[float, float | None]:
        """The start and end in seconds. Only a download needs them, so only it can fail on them."""
        times = [io.parse_time(time or "0", self.where) for time in self.times[:2]]
        start, end = [*times, 0.0, 0.0][:2]
        if 0 < end <= start:
            raise InputError(f"{self.where}: the video ends at {end:g} s, before its start.")
        return start, end or None


def read_links(path: Path) -> list[Link]:
    """Read lines of URL, [name], [start, end]. A video without a name is `<task>_<line>`."""
    links: dict[str, Link] = {}
    for line, cells in io.read_table(path, 2):
        url = next((cell for cell in cells if _ADDRESS.search(cell)), "")
        if not url and not any(re.fullmatch(r"\w+_\d+", cell) for cell in cells):
            continue
        rest = list(dropwhile(not_, (cell for cell in cells if not url or cell != url)))
        unnamed = not rest or (len(rest) == 2 and all(map(_TIME.fullmatch, rest)))
        name = f"{path.parent.name}_{len(links) + 1:04}" if unnamed else rest.pop(0)
        name, where = re.sub(r"\.(mp4|avi|mkv|mpg|webm)$", "", name), f"{path}, line {line}"
        if not _FILE_NAME.fullmatch(name) or not name.isprintable():
            raise InputError(f"{where}: {name[:50]!r} can't be the name of a video file.")
        if name in links:
            raise InputError(f"{where}: the video {name} is listed twice.")
        links[name] = Link(url, name, tuple(rest), where)
    return list(links.values())

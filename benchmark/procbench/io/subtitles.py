"""SubRip and WebVTT subtitles."""

import html
import re
from pathlib import Path

from procbench.contracts.data import Caption
from procbench.errors import InputError
from procbench.io.spans import parse_time
from procbench.io.text import composed, read_text

_TIMING = re.compile(r"(\d\S*?)\s*-{1,2}>\s*(\d\S*)")
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION)\b")


def read_subtitles(path: Path) -> tuple[Caption, ...]:
    r"""Read a video's subtitles as plain text.

    YouTube's rolling captions repeat each line in the next cue; a line is kept only once.

    Args:
        path: An .srt or .vtt file.

    Returns:
        The captions, in time order.

    Raises:
        InputError: The file is unreadable, or its times are missing or damaged.

    Example:
        >>> _ = Path("a.srt").write_text("1\n00:00:01,000 --> 00:00:03,500\n<i>Boil</i> it\n")
        >>> io.read_subtitles(Path("a.srt"))
        (Caption(start=1.0, end=3.5, text='Boil it', parsed=False),)
    """
    # Old subtitles come in many encodings, and a lost accent is no reason to lose a video.
    lines = [line.strip() for line in read_text(path, errors="replace").split("\n")]
    cues = [number for number, line in enumerate(lines) if "-->" in line or _is_timing(line)]
    if not cues and any(lines) and not lines[0].startswith("WEBVTT"):
        raise InputError(f"{path}: no subtitle times, such as 00:00:01,000 --> 00:00:03,500.")
    rolling = any("<c>" in line for line in lines)
    captions: list[Caption] = []
    shown: list[str] = []
    for first, stop in zip(cues, [*cues[1:], None], strict=False):
        where = f"{path}, line {first + 1}"
        timing = _TIMING.match(lines[first])
        if timing is None:
            raise InputError(f"{where}: expected two times, but found {lines[first][:50]!r}.")
        start, end = parse_time(timing[1], where), parse_time(timing[2], where)
        before, shown = shown, _spoken(lines[first + 1 : stop], last=stop is None)
        new = [line for line in shown if not (rolling and line in before)]
        if new:
            captions.append(Caption(start, max(start, end), " ".join(new)))
    return tuple(sorted(captions, key=lambda caption: caption.start))


def _is_timing(line: str) -> bool:
    return ":" in line and _TIMING.match(line) is not None


def _spoken(lines: list[str], *, last: bool) -> list[str]:
    """The text between two timings, without comments and the next cue's number or name."""
    filled = [number for number, line in enumerate(lines) if line]
    if filled and not last:
        named = len(lines) > 1 and lines[-1] and not lines[-2]
        if named or (lines[filled[-1]].isdigit() and (lines[-1] or len(filled) > 1)):
            lines = lines[: filled[-1]]
    spoken = []
    for above, line in zip(["-->", *lines], lines, strict=False):
        if not above and _NO_CUE.match(line):
            break
        spoken.append(" ".join(composed(html.unescape(_MARKUP.sub("", line))).split()))
    return list(filter(None, spoken))

"""Subtitles: SubRip, WebVTT, and the TSV and JSON that Whisper writes."""

import html
import re
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from procbench.contracts.data import Caption
from procbench.errors import InputError
from procbench.io.documents import read_json
from procbench.io.formats import read_by_plugin
from procbench.io.limits import MAX_SUBTITLE_BYTES
from procbench.io.spans import parse_time
from procbench.io.text import composed, read_text

_TIMING = re.compile(r"(\d\S{0,30}?)\s*-{1,2}>\s*(\d\S*)")
_DAMAGED_TIMING = re.compile(r"\d+:\d\d\S*\s*-->|.{0,30}-->\s*\d+:\d\d:\d\d")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<\d[\d:.,]*>|\{\\[^{}]*\}")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION)\b")
_WHISPER_COLUMNS = ("start", "end", "text")
_MAX_HEAD_LINES = 10
_BRIDGE_SECONDS = 0.05


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def read_subtitles(path: Path) -> tuple[Caption, ...]:
    r"""Read a video's subtitles as plain text.

    YouTube's rolling captions repeat each line in the next cue; a line is kept only once.

    Args:
        path: An .srt or .vtt file, or Whisper's .tsv or .json.

    Returns:
        The captions, in time order.

    Raises:
        InputError: The file is unreadable, or its times are missing or damaged.

    Example:
        >>> _ = Path("a.srt").write_text("1\n00:00:01,000 --> 00:00:03,500\n<i>Boil</i> it\n")
        >>> io.read_subtitles(Path("a.srt"))
        (Caption(start=1.0, end=3.5, text='Boil it', parsed=False),)
    """
    captions = read_by_plugin(path, "subtitles")
    if captions is not None:
        if not isinstance(captions, list | tuple) or {*map(type, captions)} - {Caption}:
            raise InputError(f"{path}: its plugin didn't return a list of captions.")
    elif path.suffix.lower() == ".json":
        captions = _whisper_json(path)
    else:
        # Old subtitles come in many encodings, and a lost accent is no reason to lose a video.
        text = read_text(path, errors="replace", limit=MAX_SUBTITLE_BYTES)
        captions = (_whisper_tsv if path.suffix.lower() == ".tsv" else _captions)(text, path)
    spoken = [caption for caption in captions if caption.text]
    return tuple(sorted(spoken, key=lambda caption: caption.start))


def _caption(start: float, end: float, text: str) -> Caption:
    return Caption(start, max(start, end), " ".join(composed(text).split()))


def _whisper_json(path: Path) -> list[Caption]:
    content = read_json(path)
    try:
        segments = _whisper_segments(content, str(path))
        return [_caption(a, b, text.encode(errors="replace").decode()) for a, b, text in segments]
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError):
        raise InputError(
            f"{path}: expected `segments` with start, end and text, as Whisper writes them."
        ) from None


def _whisper_segments(content: Any, where: str) -> list[tuple[float, float, Any]]:
    if "transcription" in content:  # whisper.cpp
        found = [
            (segment["timestamps"]["from"], segment["timestamps"]["to"], segment["text"])
            for segment in content["transcription"]
        ]
    elif "chunks" in content:  # transformers, which may leave the last end open.
        found = []
        for chunk in content["chunks"]:
            start, end = chunk["timestamp"]
            found.append((start, start if end is None else end, chunk["text"]))
    else:
        segments = content if isinstance(content, list) else content["segments"]
        found = [(segment["start"], segment["end"], segment["text"]) for segment in segments]
    return [(parse_time(str(a), where), parse_time(str(b), where), text) for a, b, text in found]


def _whisper_tsv(text: str, path: Path) -> list[Caption]:
    """Whisper quotes nothing, so a quote is part of the text. Its times are milliseconds."""
    rows = [(n, line.split("\t")) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    heads = [[cell.strip('" ').lower() for cell in cells] for _, cells in rows[:_MAX_HEAD_LINES]]
    place = next((n for n, head in enumerate(heads) if set(_WHISPER_COLUMNS) <= set(head)), None)
    if place is None:
        raise InputError(f"{path}: expected the columns start, end and text, parted by tabs.")
    captions = []
    for number, cells in rows[place + 1 :]:
        where = f"{path}, line {number}"
        row = dict(zip(heads[place], cells, strict=False))
        times = [row.get(column, "").strip('" ') for column in ("start", "end")]
        if not all(map(str.isdecimal, times)):
            raise InputError(f"{where}: expected the start and the end in whole milliseconds.")
        start, end = (parse_time(time, where) / 1000 for time in times)
        words = " ".join([row.get("text", ""), *cells[len(heads[place]) :]]).strip()
        if re.fullmatch(r'"([^"]|"")*"', words):  # A spreadsheet has saved it again.
            words = words[1:-1].replace('""', '"')
        captions.append(_caption(start, end, words))
    return captions


def _captions(text: str, path: Path) -> list[Caption]:
    lines = [line.strip() for line in text.split("\n")]
    firsts = [n for n, line in enumerate(lines) if _is_timing(line, lines[n - 1] if n else "")]
    if not firsts and any(lines) and not text.lstrip().startswith("WEBVTT"):
        raise InputError(f"{path}: no subtitle times, such as 00:00:01,000 --> 00:00:03,500.")
    cues = []
    for first, stop in zip(firsts, [*firsts[1:], None], strict=False):
        where = f"{path}, line {first + 1}"
        timing = _TIMING.match(lines[first])
        if timing is None:
            raise InputError(f"{where}: expected two times, but found {lines[first][:50]!r}.")
        start, end = parse_time(timing[1], where), parse_time(timing[2], where)
        cues.append(_Cue(start, end, _spoken(lines[first + 1 : stop], last=stop is None)))

    if "<u>" in text:
        cues = _join_highlights(cues)
    rolling = "<c>" in text or _is_rolling(cues)
    captions = []
    shown: set[str] = set()
    for cue in cues:
        new = [line for line in cue.lines if not (rolling and line in shown)]
        captions.append(_caption(cue.start, cue.end, " ".join(new)))
        shown = set(cue.lines)
    return captions


def _is_timing(line: str, above: str) -> bool:
    """What is said may hold an arrow too, but a cue's times follow a blank line or its number."""
    if ">" not in line:
        return False
    timing = _TIMING.match(line)
    if timing is not None and timing[1].count(":") + len(re.findall("[.,]", timing[1])) >= 2:
        return True
    starts_cue = not above or above.isdecimal()
    if timing is not None:
        return starts_cue and (":" in line or "-->" in line)
    return starts_cue and _DAMAGED_TIMING.match(line) is not None


def _join_highlights(cues: list[_Cue]) -> list[_Cue]:
    """To underline each word as it is spoken, Whisper repeats the sentence in a cue for each."""
    joined: list[_Cue] = []
    for cue in cues:
        if joined and (joined[-1].lines, joined[-1].end) == (cue.lines, cue.start):
            joined[-1] = joined[-1]._replace(end=cue.end)
        else:
            joined.append(cue)
    return joined


def _is_rolling(cues: list[_Cue]) -> bool:
    """Whether most cues keep the last line of the one before, above a new one or for an instant."""
    kept = 0
    for before, cue in pairwise(cues):
        is_instant = cue.end - cue.start < _BRIDGE_SECONDS
        above = cue.lines if is_instant else cue.lines[:-1]
        if before.lines and before.lines[-1] in above and cue.lines[0] in before.lines:
            kept += 1
    return 2 * kept >= len(cues)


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

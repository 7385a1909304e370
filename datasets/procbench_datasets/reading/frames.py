"""Annotations that count frames, and the XML that some of them come in."""

from pathlib import Path

from procbench import InputError, io

_MAX_DIGITS = 19


def frame_span(name: str, first: str, last: str, fps: float, where: str | Path) -> io.Span | None:
    """The span of the frames `first` to `last`, counted from 1. None if it holds no frame."""
    if not _is_frame_number(first) or not _is_frame_number(last):
        raise InputError(f"{where}: {first[:20]!r} to {last[:20]!r} are not frame numbers.")
    start = max(int(first) - 1, 0)
    stop = int(last)
    if stop < start:
        raise InputError(f"{where}: {name} ends at frame {last}, before its start at {first}.")
    if stop == start:
        return None
    return io.Span(name.strip(), start / fps, stop / fps)


def read_xml_attributes(path: Path, tag: str) -> list[dict[str, str]]:
    """The attributes of each element with this tag, in any namespace."""
    return [element.attrib for element in io.read_xml(path).iterfind(".//{*}" + tag)]


def _is_frame_number(text: str) -> bool:
    return text.strip().isdecimal() and len(text) <= _MAX_DIGITS

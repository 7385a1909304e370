"""Spans that are counted in frames, in XML."""

from pathlib import Path
from xml.etree import ElementTree

from procbench import InputError, io


def frame_span(name: str, first: str, last: str, fps: float, where: object) -> io.Span | None:
    """The time of frames counted from 1, both included. None for a span that holds no frame."""
    if not all(text.strip().isdecimal() and len(text) < 20 for text in (first, last)):
        raise InputError(f"{where}: {first[:20]!r} to {last[:20]!r} are not frame numbers.")
    start, stop = max(int(first) - 1, 0), int(last)
    if stop < start:
        raise InputError(f"{where}: {name} ends at frame {last}, before its start at {first}.")
    return io.Span(name.strip(), start / fps, stop / fps) if stop > start else None


def read_elements(path: Path, tag: str) -> list[dict[str, str]]:
    """The attributes of each element with this tag, in any namespace."""
    text = io.read_text(path).lstrip()
    if "<!ENTITY" in text:
        raise InputError(f"{path}: XML entities are not supported.")
    try:
        tree = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: damaged or truncated XML ({error}).") from None
    return [element.attrib for element in tree.iterfind(f".//{{*}}{tag}")]

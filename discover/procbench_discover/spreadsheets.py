"""Recovers names from tables that were written for a spreadsheet, or saved by one."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path

from procbench import InputError, io
from procbench_leaderboard.render.escape import csv_cell
from procbench_leaderboard.text import first_few

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
# A spreadsheet drops such zeros, and adds none: 1.10 was never 1.1.
_PADDED = re.compile(r"[+-]?(0\d.*|\d*[.,]\d+0)")


def without_quote(text: str) -> str:
    """Undoes the quote that keeps a spreadsheet from taking a name for a formula."""
    return text[1:] if csv_cell(text[1:]) == text else text


def original_name(name: str, known: Collection[str]) -> str:
    """The one known name that is the same number, as 08 is for 8. Otherwise `name`."""
    if name in known or _PADDED.fullmatch(name):
        return name
    matches = [other for other in known if _is_same_number(name, other)]
    return matches[0] if len(matches) == 1 else name


def with_original_names(
    path: Path,
    spans_by_video: Mapping[str, tuple[io.Span, ...]],
    written: Collection[str],
    videos: Collection[str],
) -> dict[str, tuple[io.Span, ...]]:
    """An edited table's spans, which were `written` for some of the `videos`.

    A recording without rows has no steps, so one whose name has changed must not pass for that.
    """
    known = {*written, *videos}
    restored: dict[str, tuple[io.Span, ...]] = {}
    for name, spans in spans_by_video.items():
        video = original_name(name, known)
        restored[video] = (*restored.get(video, ()), *spans)

    missing = [video for video in written if video in videos and video not in restored]
    instead = [
        name
        for name in restored
        if name not in known or any(_is_same_number(name, video) for video in missing)
    ]
    if missing and instead:
        raise InputError(
            f"{path} no longer has rows for {first_few(missing)}, but has some for "
            f"{first_few(instead)}. A spreadsheet may have changed the names: open the column "
            "of videos as text."
        )
    return restored


def _is_same_number(first: str, second: str) -> bool:
    if not (_NUMBER.fullmatch(first) and _NUMBER.fullmatch(second)):
        return False
    return Decimal(first.replace(",", ".")) == Decimal(second.replace(",", "."))

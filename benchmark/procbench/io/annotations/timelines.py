"""Tells by the order of a table's spans whether a column parts its videos."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from procbench.errors import InputError
from procbench.io.annotations.annotation import overlap_heavily
from procbench.io.annotations.headers import heading_words
from procbench.io.annotations.table import Table
from procbench.io.spans import Span

_MIN_CLIPS = 3
# Such a column may also number the spans of one video, so its heading alone settles nothing.
_PERHAPS_VIDEO = re.compile(
    r"(clip|take|seq|sequence|movie|session|trial|path|url)( ?(id|uid|name|file))?"
    r"|video title"
)


def settle_video_column(table: Table, spans: Sequence[Span]) -> None:
    """Add the role `video` to the table, or take it away, if the spans' order says so."""
    if "video" in table.columns:
        _drop_column_of_clips(table, spans)
    elif "tier" not in table.columns:
        _find_video_column(table, spans)


def _drop_column_of_clips(table: Table, spans: Sequence[Span]) -> None:
    """A `file` for each span of one timeline is a clip that was cut from the video."""
    column = table.columns["video"]
    heading = table.heading(column)
    if not heading_words(heading).startswith("file"):
        return
    follow = all(earlier.end <= later.start for earlier, later in pairwise(spans))
    if follow and len(set(table.cells(column))) == len(spans) >= _MIN_CLIPS:
        del table.columns["video"]
        table.notes.append(f"The column {heading!r} was read as naming clips of one video")


def _find_video_column(table: Table, spans: Sequence[Span]) -> None:
    used = table.assigned()
    parting = [c for c in range(table.width) if c not in used and _starts_over(table, c, spans)]
    for column in parting:
        if _PERHAPS_VIDEO.fullmatch(heading_words(table.heading(column))):
            table.assign("video", column)
            return
    if parting:
        name = table.heading(parting[0]) or parting[0] + 1
        doubt = (
            f"time starts over where the column {name!r} changes. If it names the video, pass "
            f"-o 'columns=video={name}'; if a tier or an annotator, -o 'columns=tier={name}'"
        )
        if overlap_heavily(spans):
            raise InputError(f"{table.path}: the {doubt}; to merge them, -o 'columns=-={name}'.")
        table.notes.append(f"The {doubt}")


def _starts_over(table: Table, column: int, spans: Sequence[Span]) -> bool:
    """Whether each value has one block of rows, and most start back within the block before."""
    cells = table.cells(column)
    pairs = groupby(zip(cells, spans, strict=True), key=lambda pair: pair[0])
    blocks = [[span for _, span in block] for _, block in pairs]
    if not all(cells) or not 1 < len(blocks) == len(set(cells)) < len(cells):
        return False
    # A table that is sorted by step starts over too.
    if all(len({span.name for span in block}) == 1 for block in blocks):
        return False
    restarts = sum(later[0].end <= earlier[-1].end for earlier, later in pairwise(blocks))
    return 2 * restarts >= len(blocks)

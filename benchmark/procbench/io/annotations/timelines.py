"""Finds the column that parts a table's videos or annotators, where no known heading says so."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from procbench.errors import InputError
from procbench.io.annotations.annotation import overlap_heavily
from procbench.io.annotations.headers import heading_words
from procbench.io.annotations.table import Table
from procbench.io.spans import Span

# Such a column may also number the spans of one video, so its heading alone settles nothing.
_PERHAPS_VIDEO = re.compile(
    r"(clip|take|seq|sequence|movie|session|trial|path|url)( ?(id|uid|name|file))?"
    r"|video title"
)


def find_video_column(table: Table, spans: Sequence[Span]) -> int | None:
    """An unused column at whose changes the time starts over, if it is headed like a video."""
    used = {*table.steps, *table.columns.values()}
    parting = [c for c in range(table.width) if c not in used and _starts_over(table, c, spans)]
    for column in parting:
        if _PERHAPS_VIDEO.fullmatch(heading_words(table.heading(column))):
            return column
    if parting:
        name = table.heading(parting[0]) or parting[0] + 1
        doubt = (
            f"time starts over where the column {name!r} changes. If it names the video, pass "
            f"-o 'columns=video={name}'; if a tier or an annotator, -o 'columns=tier={name}'"
        )
        if overlap_heavily(spans):
            raise InputError(f"{table.path}: the {doubt}. To merge them, remove the column.")
        table.notes.append(f"The {doubt}")
    return None


def _starts_over(table: Table, column: int, spans: Sequence[Span]) -> bool:
    """Whether each value has one block of rows, and most blocks begin before the last has ended."""
    cells = table.cells(column)
    pairs = groupby(zip(cells, spans, strict=True), key=lambda pair: pair[0])
    blocks = [[span for _, span in block] for _, block in pairs]
    if not all(cells) or not 1 < len(blocks) == len(set(cells)) < len(cells):
        return False
    # A table that is sorted by step starts over too.
    if all(len({span.name for span in block}) == 1 for block in blocks):
        return False
    restarts = sum(later[0].start < earlier[-1].end for earlier, later in pairwise(blocks))
    return 2 * restarts >= len(blocks)

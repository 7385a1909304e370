"""Sizes well above real use, beyond which a file is refused before anything is allocated."""

MAX_ROWS = 10_000_000
MAX_WIDTH = 200_000
MAX_VALUES = 2**31
MAX_TEXT_BYTES = 2**28
MAX_TEXT_FEATURE_BYTES = 2**31
MAX_NAME_LENGTH = 1000
MAX_YAML_BYTES = 2**20
MAX_YAML_DEPTH = 32
MAX_YAML_VALUES = 100_000
MAX_TABLE_ROWS = 2_000_000
MAX_TABLE_CELLS = 10_000_000
MAX_DOCUMENT_BYTES = 2**26
MAX_JSON_VALUES = 5_000_000
MAX_XML_TAGS = 1_000_000
MAX_SUBTITLE_BYTES = 2**24
MAX_HDF5_OBJECTS = 100_000
MAX_EXPANSION = 100
"""How many times its own size a compressed file may take in memory, beyond `SMALL_ARRAY_BYTES`."""
SMALL_ARRAY_BYTES = 2**28

FAR = 1.5
"""Lengths that differ by this factor have another unit or rate, and not just another end."""


def lengths_agree(first: int, second: int) -> bool:
    """Tell whether two lengths, such as of features and labels, may be those of one video.

    Args:
        first: A length in rows.
        second: The other length.

    Returns:
        Whether they differ by at most 1% or 10 rows, whichever is more.

    Example:
        >>> io.lengths_agree(500, 510), io.lengths_agree(500, 511)
        (True, False)
    """
    return abs(first - second) <= max(10, max(first, second) / 100)


def length_advice(labels: int, rows: int, fps: float) -> str:
    """Say which option settles labels and rows whose numbers don't agree.

    Args:
        labels: How many labels a file has.
        rows: How many rows its video has.
        fps: The video's rows a second.

    Returns:
        A sentence or two for an error's message.

    Example:
        >>> io.length_advice(160, 10, fps=2)
        'That is 16 labels for each row. To sample them, pass -o label_fps=32 or ...'
    """
    ratio = labels / rows
    if 1 / FAR < ratio < FAR:
        return "To go on anyway, pass -o mismatch=trim or -o mismatch=skip."
    return (
        f"That is {ratio:.3g} labels for each row. To sample them, pass "
        f"-o label_fps={ratio * fps:.5g} or -o label_fps=fit. To leave the video out, pass "
        "-o mismatch=skip."
    )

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

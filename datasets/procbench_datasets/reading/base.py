"""The base class of the adapters that read files."""

from typing import Literal

from procbench import Adapter, io

Mismatch = Literal["error", "trim", "skip"]


class FileAdapter(Adapter):
    """The options of every dataset on disk."""

    background: tuple[str, ...] = io.DEFAULT_BACKGROUND
    """The labels that are no step, or none."""
    mismatch: Mismatch = "error"
    """What to do with a video whose files differ much in length."""

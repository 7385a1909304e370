"""What all figures share: their size, their style and their files."""

import io
import textwrap
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from procbench import InputError
from procbench_leaderboard.output import file_format, require_replaceable, write_file

FONT_POINTS = 7
LINE_INCHES = 1.2 * FONT_POINTS / 72
CHARACTER_INCHES = 0.56 * FONT_POINTS / 72
"""About the mean width of a letter."""

_NARROWEST, _WIDEST = 2, 20
_SIGNATURE = "procbench figure"
# Without dates, so that the same results give the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    ".pdf": {"Creator": _SIGNATURE, "CreationDate": None},
    ".svg": {"Creator": _SIGNATURE, "Date": None},
    ".png": {"Software": _SIGNATURE},
}
_STYLE: dict[Any, Any] = {
    "font.size": FONT_POINTS,
    "axes.titlesize": FONT_POINTS,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.5,
    "ytick.major.width": 0.5,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
    "hatch.linewidth": 0.4,
    "text.parse_math": False,  # A dollar sign in a name is text.
    "text.usetex": False,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.hashsalt": "procbench",
    "savefig.dpi": 300,
    "savefig.bbox": "standard",
}


class PaperFigure:
    """A figure, with the numbers that it shows. A notebook shows it as a picture."""

    def __init__(self, figure: Figure, shown: Mapping[str, Any]) -> None:
        self._figure = figure
        self._shown = shown

    @property
    def figure(self) -> Figure:
        """The matplotlib figure, which you may change before you save it."""
        return self._figure

    def as_dict(self) -> dict[str, Any]:
        """Give what it shows as plain values, with scores as fractions.

        Returns:
            What `procbench figure ... --json` prints.
        """
        return dict(self._shown)

    def save(self, path: str | Path) -> None:
        """Write it to a file.

        Args:
            path: It ends in .pdf or .svg for vectors, or in .png for 300 dots an inch.

        Raises:
            InputError: It has another ending, or holds a file that isn't one of these figures.
        """
        path = Path(path)
        ending = file_format(path, _METADATA, "figure")
        require_replaceable(path, _SIGNATURE, within=None)  # A PDF has it near its end.
        write_file(path, self._draw(ending))

    def _repr_png_(self) -> bytes:
        return self._draw(".png")

    def _draw(self, ending: str) -> bytes:
        content = io.BytesIO()
        with style():
            self._figure.savefig(content, format=ending[1:], metadata=_METADATA[ending])
        return content.getvalue()


def style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_STYLE)


def require_width(width: float) -> None:
    if not _NARROWEST <= width <= _WIDEST:
        raise InputError(f"The width is in inches, from {_NARROWEST} to {_WIDEST}, not {width:g}.")


def new_figure(width: float, height: float) -> Figure:
    """Made without pyplot, so that it opens no window and leaves the user's figures alone."""
    return Figure(figsize=(width, height), layout="constrained")


def wrapped(text: str, inches: float) -> str:
    """A long name is broken into lines and never cut, as names may differ only at the end."""
    return textwrap.fill(text, max(int(inches / CHARACTER_INCHES), 8))


def lines_in(text: str) -> int:
    return text.count("\n") + 1

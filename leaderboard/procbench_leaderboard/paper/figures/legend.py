"""A legend beneath a figure, in as many columns as fit."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from procbench_leaderboard.paper.figures.canvas import wrapped

_MARGIN_INCHES = 0.1
_HANDLE_INCHES = 0.5
_MOST_COLUMNS = 6


def add_legend(figure: Figure, entries: Sequence[tuple[Artist, str]], handle_ems: float) -> None:
    """The figure grows by the legend's height, so that the plot keeps its own."""
    width, height = figure.get_size_inches()
    handles = [handle for handle, _ in entries]
    labels = [wrapped(label, width - _HANDLE_INCHES) for _, label in entries]
    for columns in range(min(len(entries), _MOST_COLUMNS), 0, -1):
        legend = figure.legend(
            handles, labels, loc="outside lower center", ncols=columns, handlelength=handle_ems
        )
        size = legend.get_window_extent()
        if columns == 1 or size.width / figure.dpi <= width - _MARGIN_INCHES:
            figure.set_figheight(height + size.height / figure.dpi + _MARGIN_INCHES)
            return
        legend.remove()

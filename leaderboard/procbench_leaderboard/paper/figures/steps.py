"""Which steps a method takes for which others."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from procbench import BACKGROUND, Floats, InputError, Ints, Record, Task
from procbench_leaderboard.paper.figures import COLUMN_INCHES, canvas
from procbench_leaderboard.paper.figures.canvas import PaperFigure
from procbench_leaderboard.paper.figures.subject import choose_subject
from procbench_leaderboard.paper.naming import DisplayNames
from procbench_leaderboard.ranking.steps import UNMATCHED, cluster_steps, confusion
from procbench_leaderboard.report.lanes import Legend
from procbench_leaderboard.report.truth import TruthFinder
from procbench_leaderboard.selection import Results, Selection, as_selection

_NAMES_SHARE = 0.42
"""The most of the width that the steps' names take."""
_NUMBER_POINTS = 5
_NUMBER_INCHES = 0.1
"""A cell must be this wide to show its number."""
_LEAST_SHOWN = 0.05
_TWO_DIGITS_SHARE = 0.6
"""The font's size over a cell's width at which 10 and 11 stay apart."""


def steps_figure(
    results: Selection | Results = "results",
    *,
    data: str | Path | None = None,
    names: Mapping[str, str] | None = None,
    width: float = COLUMN_INCHES,
) -> PaperFigure:
    """Draw the steps' confusion in one task: what the rows of each true step were taken for.

    Rows are counted over all videos and seeds, each seed under the matching that scored it.

    Args:
        results: A results folder, several, records, or what `select` kept of them. Of several
            tables and tasks, it shows the first that has the methods, and warns. Unless methods
            were named, it shows the best.
        data: Where the dataset is. If it is found, the steps stand in their usual order.
        names: What to show in place of the name of a method, row or step.
        width: In inches.

    Returns:
        The figure, with a panel for each method.

    Raises:
        InputError: A name fits nothing, or the results give no row a cluster.

    Example:
        >>> from procbench_leaderboard import steps_figure
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> shown = steps_figure("results").as_dict()
        >>> shown["true"][0], [panel["name"] for panel in shown["methods"]]
        ('grind beans', ['uniform'])
    """
    canvas.require_width(width)
    selection = as_selection(results)
    subject = choose_subject(selection)
    legend = Legend(subject.example, _find_task(subject.example, data))
    display = DisplayNames(names)
    rows = list(subject.records) if selection.methods else list(subject.records)[:1]
    panels = []
    for row in rows:
        records = subject.records[row]
        counts = np.sum(
            [confusion(it, cluster_steps(it, subject.metric)) for it in records], axis=0
        )
        if not counts.any():
            raise InputError(f"{row.name} gave no row a cluster, as the data has no features.")
        ordered = counts[[*legend.order, BACKGROUND]][:, [*legend.order, UNMATCHED, BACKGROUND]]
        panels.append((display.of_row(row), ordered))
    steps = [display.of(name) for name in legend.names]
    true = [*steps, display.of("background")]
    predicted = [*steps, display.of("no step"), display.of("background")]
    display.require_all_used()

    with canvas.style():
        figure = _draw(panels, true, predicted, width)
    methods = [{"name": name, "rows": counts.tolist()} for name, counts in panels]
    shown = {"title": subject.title, "true": true, "predicted": predicted, "methods": methods}
    return PaperFigure(figure, shown)


def _find_task(record: Record, data: str | Path | None) -> Task | None:
    """The data only orders the steps, so it is needed only where it was named."""
    try:
        return TruthFinder(None if data is None else Path(data)).find(record)
    except InputError:
        if data is not None:
            raise
        return None


def _draw(
    panels: Sequence[tuple[str, Ints]], true: Sequence[str], predicted: Sequence[str], width: float
) -> Figure:
    steps = len(true) - 1
    y_labels = [canvas.wrapped(name, _NAMES_SHARE * width) for name in true]
    for place in range(steps):
        y_labels[place] += f"  {place + 1}"
    x_labels = [*(str(place + 1) for place in range(steps)), *predicted[steps:]]
    longest_line = max(len(line) for label in y_labels for line in label.splitlines())
    plot_inches = width - longest_line * canvas.CHARACTER_INCHES - 0.15
    cell_inches = plot_inches / len(predicted)
    with_numbers = cell_inches >= _NUMBER_INCHES

    # A row is as high as its name needs, and otherwise about square.
    least = min(cell_inches, 0.22)
    heights = [max(least, canvas.LINE_INCHES * canvas.lines_in(it) + 0.02) for it in y_labels]
    edges = np.cumsum([0, *heights])
    figure = canvas.new_figure(width, len(panels) * (edges[-1] + 0.25) + 0.75)
    all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (name, counts) in zip(all_axes, panels, strict=True):
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        _draw_cells(axes, shares, edges, with_numbers=with_numbers)
        axes.set_title(canvas.wrapped(name, plot_inches), pad=3)
        axes.set_yticks((edges[:-1] + edges[1:]) / 2, y_labels)

    bottom = all_axes[-1]
    bottom.set_xticks(np.arange(len(predicted)) + 0.5, x_labels)
    is_crowded = cell_inches < 2.2 * canvas.CHARACTER_INCHES
    for place, label in enumerate(bottom.get_xticklabels()):
        points = 72 * cell_inches
        if is_crowded or place >= steps:
            label.set_rotation(90)
        elif steps > 9:
            points *= _TWO_DIGITS_SHARE
        label.set_fontsize(min(canvas.FONT_POINTS, points))
    bottom.set_xlabel("Predicted (% of row)", labelpad=1)
    if not with_numbers:
        # In the empty corner beneath the names.
        corner = figure.add_axes(
            (0.04, 0.35 / figure.get_figheight(), 0.22, 0.06 / figure.get_figheight())
        )
        scale = figure.colorbar(bottom.collections[0], corner, orientation="horizontal")
        scale.set_ticks([0, 0.5, 1], labels=["0", "50", "100%"])
    return figure


def _draw_cells(axes: Axes, shares: Floats, edges: Floats, *, with_numbers: bool) -> None:
    # A mesh stays vectors in a PDF, where an image would be blurred.
    columns = np.arange(shares.shape[1] + 1)
    axes.pcolormesh(columns, edges, shares, cmap="Blues", vmin=0, vmax=1, ec="white", lw=0.3)
    axes.invert_yaxis()
    axes.tick_params(length=0, pad=2)
    axes.spines[:].set_visible(False)
    if not with_numbers:
        return
    for row, column in np.argwhere(shares >= _LEAST_SHOWN):
        share = shares[row, column]
        axes.text(
            column + 0.5,
            (edges[row] + edges[row + 1]) / 2,
            f"{100 * share:.0f}",
            size=_NUMBER_POINTS,
            color="white" if share > 0.55 else "black",
            ha="center",
            va="center_baseline",
        )

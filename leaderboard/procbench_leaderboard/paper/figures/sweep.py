"""Scores against a setting, such as K, or against a method's parameter."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from statistics import mode
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from procbench import InputError
from procbench_leaderboard.board.sweeps import find_sweeps
from procbench_leaderboard.paper.figures import COLUMN_INCHES, canvas
from procbench_leaderboard.paper.figures.canvas import PaperFigure
from procbench_leaderboard.paper.figures.legend import add_legend
from procbench_leaderboard.paper.figures.subject import first_of
from procbench_leaderboard.paper.naming import DisplayNames, in_asked_order
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import Section, make_sections
from procbench_leaderboard.ranking.standings import Ranking, Standing, rank_table, require_rankable
from procbench_leaderboard.render.palette import COLOURS
from procbench_leaderboard.report.parameters import Tick, parameter_sweeps
from procbench_leaderboard.selection import TRUE_STEPS, Results, Selection, as_selection, same_name

# A thin yellow line is lost on paper.
_COLOURS = tuple("black" if colour == "#f0e442" else colour for colour in COLOURS)
_MARKERS = "os^Dv"
_DASHES = ("-", "--", ":", "-.")
_UNORDERED = (TRUE_STEPS, "auto")
"""They have no place among the numbers, so no line leads to them."""
_GAP = (np.nan, np.nan)
_AXIS_INCHES = 0.7
"""About what the y axis and the margins take of the width."""


@dataclass(frozen=True)
class _Sweep:
    title: str
    over: str
    aliases: tuple[str, ...]
    """The other names by which `over` may be asked for."""
    metric: str
    ticks: list[Tick]
    lines: Mapping[str, Mapping[Tick, Standing]]


def sweep_figure(
    results: Selection | Results = "results",
    *,
    over: str | None = None,
    metric: str | None = None,
    names: Mapping[str, str] | None = None,
    width: float = COLUMN_INCHES,
) -> PaperFigure:
    """Draw scores, with their 95% intervals, against a setting or a method's parameter.

    Args:
        results: A results folder, several, records, or what `select` kept of them. Of several
            sweeps, it shows the first, and warns.
        over: `steps`, `seen`, `labelled`, or a parameter's name. By default, whatever varies.
        metric: One that can rank. By default, the one that does.
        names: What to show in place of the name of a line, the metric or what varies.
        width: In inches.

    Returns:
        The figure. A line is a method or, for a parameter, a choice of the other parameters.

    Raises:
        InputError: Nothing varies, or a name fits nothing.

    Example:
        >>> from procbench_leaderboard import sweep_figure
        >>> outcome = procbench.run(
        ...     "uniform", "demo", tasks="brew_coffee", steps=[4, 8], out="results"
        ... )
        >>> shown = sweep_figure("results").as_dict()
        >>> shown["over"], [point["value"] for point in shown["lines"][0]["points"]]
        ('K', ['4', '8'])
    """
    canvas.require_width(width)
    if metric is not None:
        require_rankable(metric)
    selection = as_selection(results)
    sweep = _choose_sweep(selection, over, metric)
    display = DisplayNames(names)
    lines = [(_line_name(name, line, display), line) for name, line in sweep.lines.items()]
    x_label, y_label = display.of(sweep.over), f"{display.of(sweep.metric)} (%)"
    display.require_all_used()

    with canvas.style():
        figure = _draw(sweep.ticks, lines, x_label, y_label, width)
    shown = [
        {"name": name, "points": [_as_dict(tick, standing) for tick, standing in line.items()]}
        for name, line in lines
    ]
    about = {"title": sweep.title, "over": sweep.over, "metric": sweep.metric, "lines": shown}
    return PaperFigure(figure, about)


def _choose_sweep(selection: Selection, over: str | None, metric: str | None) -> _Sweep:
    sweeps: list[_Sweep] = []
    for section in make_sections(selection.records):
        rankings = [rank_table(table, metric) for table in section.tables]
        rankings = [ranking for ranking in rankings if metric in (None, ranking.metric)]
        sweeps += [*_of_settings(section, rankings, selection), *_of_parameters(section, rankings)]
    if not sweeps:
        raise InputError(
            "Nothing varies in these results. Run several values of a setting, as with"
            " --steps 5,7,9, or of one parameter."
        )
    fitting = sweeps
    if over is not None:
        fitting = [it for it in sweeps if any(same_name(over, n) for n in (it.over, *it.aliases))]
    if not fitting:
        choices = ", ".join(dict.fromkeys(sweep.over for sweep in sweeps))
        raise InputError(f"{over!r} doesn't vary in these results. Choose from: {choices}.")
    return first_of(fitting, fitting[0].title, "--over, --dataset, --method or a setting")


def _of_settings(
    section: Section, rankings: Sequence[Ranking], selection: Selection
) -> Iterator[_Sweep]:
    for group in find_sweeps(rankings):
        first = group[0].table
        # One axis has one metric, even where the tables are ranked by different ones.
        metric = mode(ranking.metric for ranking in group)
        all_settings = [
            ranking.table.example.settings.model_dump(exclude={"normalize"}) for ranking in group
        ]
        field = next(
            name for name in all_settings[0] if len({each[name] for each in all_settings}) > 1
        )
        ticks = [_setting_tick(settings[field]) for settings in all_settings]
        points: dict[MethodRow, tuple[Tick, Standing]] = {}
        for tick, ranking in zip(ticks, group, strict=True):
            same_metric = ranking if ranking.metric == metric else rank_table(ranking.table, metric)
            points |= {standing.row: (tick, standing) for standing in same_metric.ranked}
        lines: dict[str, dict[Tick, Standing]] = {}
        for row in in_asked_order(points, selection.methods):
            tick, standing = points[row]
            lines.setdefault(row.name, {})[tick] = standing
        if not selection.methods:
            lines = {name: line for name, line in lines.items() if len(line) > 1}
        if lines:
            title = f"{section.title}. {first.track.name.capitalize()} by {first.track.varied}"
            yield _Sweep(title, first.track.varied, (field,), metric, ticks, lines)


def _setting_tick(value: int | str | None) -> Tick:
    text = TRUE_STEPS if value is None else str(value)
    return Tick(text, float(text) if text.isdecimal() else None)


def _of_parameters(section: Section, rankings: Sequence[Ranking]) -> Iterator[_Sweep]:
    for ranking in rankings:
        for sweep in parameter_sweeps(ranking):
            title = f"{section.title}. {ranking.table.title}. {sweep.method} by {sweep.parameter}"
            yield _Sweep(title, sweep.parameter, (), ranking.metric, sweep.ticks, sweep.lines)


def _line_name(name: str, line: Mapping[Tick, Standing], display: DisplayNames) -> str:
    row = next(iter(line.values())).row
    return display.of_row(row) if name == row.name else display.of(name)


def _draw(
    ticks: Sequence[Tick],
    lines: Sequence[tuple[str, Mapping[Tick, Standing]]],
    x_label: str,
    y_label: str,
    width: float,
) -> Figure:
    figure = canvas.new_figure(width, min(0.58 * width, 2.6))
    axes = figure.subplots()
    labels = [f"{tick.text}\n(default)" if tick.is_default else tick.text for tick in ticks]
    places = dict(zip(ticks, _places(ticks, width - _AXIS_INCHES), strict=True))
    # Side by side, so that one line's intervals don't hide another's.
    spread = min(0.004 * (len(lines) - 1), 0.02)
    offsets = np.linspace(-spread, spread, len(lines))
    entries: list[tuple[Artist, str]] = []
    for index, ((name, line), marker) in enumerate(zip(lines, cycle(_MARKERS))):
        points = [(places[tick] + offsets[index], tick, it) for tick, it in line.items()]
        colour = _COLOURS[index % len(_COLOURS)]
        dashes = _DASHES[index // len(_COLOURS) % len(_DASHES)]
        entries.append((_draw_line(axes, points, colour, marker, dashes), name))

    slot_inches = (width - _AXIS_INCHES) / len(ticks)
    is_crowded = max(len(tick.text) for tick in ticks) * canvas.CHARACTER_INCHES > slot_inches
    axes.set_xticks(list(places.values()), labels, rotation=90 if is_crowded else 0)
    axes.set(xlabel=x_label, ylabel=y_label, xlim=(-0.08, 1.08))
    axes.grid(axis="y", linewidth=0.3, color="#dfe2e6")
    axes.set_axisbelow(True)
    add_legend(figure, entries, handle_ems=2)
    return figure


def _places(ticks: Sequence[Tick], inches: float) -> list[float]:
    """From 0 to 1: to scale, or else logarithmic, or else even. The first whose labels fit wins."""
    numbers = np.array([tick.number for tick in ticks if tick.number is not None])
    scales = []
    if len(numbers) == len(ticks) and np.ptp(numbers) > 0:
        scales.append(numbers)
        if numbers.min() > 0:
            scales.append(np.log(numbers))
    widths = canvas.CHARACTER_INCHES * np.array([len(tick.text) + 1 for tick in ticks])
    for values in scales:
        places = (values - values.min()) / np.ptp(values)
        if (np.diff(places) * inches >= (widths[:-1] + widths[1:]) / 2).all():
            return list(places)
    return list(np.linspace(0, 1, len(ticks)))


def _draw_line(
    axes: Axes,
    points: Sequence[tuple[float, Tick, Standing]],
    colour: str,
    marker: str,
    dashes: str,
) -> Artist:
    path = []
    for x, tick, standing in points:
        point = x, 100 * (standing.score or 0)
        path += [_GAP, point, _GAP] if tick.text in _UNORDERED else [point]
    (line,) = axes.plot(*np.transpose(path), color=colour, marker=marker, ls=dashes, lw=1, ms=3)
    for x, _, standing in points:
        if standing.interval is not None:
            low, high = standing.interval
            axes.vlines(x, 100 * low, 100 * high, color=colour, linewidth=0.6)
    return line


def _as_dict(tick: Tick, standing: Standing) -> dict[str, Any]:
    low, high = standing.interval or (None, None)
    return {
        "value": tick.text,
        "default": tick.is_default,
        "score": standing.score,
        "low": low,
        "high": high,
    }

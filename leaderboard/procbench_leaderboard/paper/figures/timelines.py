"""The true and the predicted steps of some videos, over time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from procbench import BACKGROUND, InputError, PredictionIndex, Task
from procbench_leaderboard.paper.figures import COLUMN_INCHES, canvas
from procbench_leaderboard.paper.figures.canvas import PaperFigure
from procbench_leaderboard.paper.figures.legend import add_legend
from procbench_leaderboard.paper.figures.subject import Subject, choose_subject
from procbench_leaderboard.paper.naming import DisplayNames
from procbench_leaderboard.ranking.steps import UNMATCHED
from procbench_leaderboard.render.palette import COLOURS
from procbench_leaderboard.report.lanes import Lane, Legend, predicted_lanes, runs, truth_lanes
from procbench_leaderboard.report.truth import TruthFinder
from procbench_leaderboard.selection import Names, Results, Selection, as_selection, split_names

_HATCHES = ("", "//////", "-----", "\\\\\\\\\\\\", ".....", "xxxxx")
_NAMES_SHARE = 0.3
"""The most of the width that the lanes' names take."""
_LANE_INCHES = 0.16
_BAR_HEIGHT = 0.8
_NUMBER_POINTS = 5.5
_DIGIT_INCHES = 0.075
_MARKS: dict[str, dict[str, Any]] = {
    "seen": {"marker": "s", "mfc": "black", "mec": "white", "ms": 3.2, "mew": 0.4, "ls": ""},
    "found": {"marker": "o", "mfc": "white", "mec": "black", "ms": 2.8, "mew": 0.4, "ls": ""},
}


@dataclass(frozen=True)
class _Panel:
    video: str
    title: str
    fps: float
    lanes: list[tuple[str, Lane]]

    @property
    def seconds(self) -> float:
        _, first = self.lanes[0]
        return len(first.places) / self.fps


def timelines_figure(
    results: Selection | Results = "results",
    *,
    videos: Names = None,
    seed: int | None = None,
    data: str | Path | None = None,
    names: Mapping[str, str] | None = None,
    width: float = COLUMN_INCHES,
) -> PaperFigure:
    """Draw the true and the predicted steps of some videos of one task, over time.

    Args:
        results: A results folder, several, or what `select` kept of them. Of several tables and
            tasks, it shows the first that has the methods and videos, and warns.
        videos: Their names. By default, the task's first two.
        seed: By default, each method's first.
        data: Where the dataset is, for the truth and the times.
        names: What to show in place of the name of a method, row, video or step.
        width: In inches.

    Returns:
        The figure, with a panel for each video and a lane for each method.

    Raises:
        InputError: A name fits nothing, or the data or a prediction is missing.

    Example:
        >>> from procbench_leaderboard import select, timelines_figure
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> made = timelines_figure(select(methods="uniform"), videos="brew_coffee_03")
        >>> [lane["name"] for lane in made.as_dict()["videos"][0]["lanes"]]
        ['Truth', 'uniform']
    """
    canvas.require_width(width)
    selection = as_selection(results)
    subject = choose_subject(selection, split_names(videos))
    if not selection.folders:
        raise InputError("Timelines need the prediction files. Give the results folder's path.")
    try:
        task = TruthFinder(None if data is None else Path(data)).find(subject.example)
    except InputError as error:
        raise InputError(f"Timelines need the data. {error} Point to it with --data.") from None
    legend = Legend(subject.example, task)
    display = DisplayNames(names)
    lanes = [(display.of("Truth"), truth_lanes(task, legend))]
    lanes += _method_lanes(subject, selection, seed, task, legend, display)

    fps = {video.name: video.fps for video in task.videos}
    panels = [
        _Panel(video, display.of(video), fps[video], [(name, it[video]) for name, it in lanes])
        for video in split_names(videos) or list(fps)[:2]
    ]
    step_names = {place: display.of(name) for place, name in enumerate(legend.names)}
    step_names |= {UNMATCHED: display.of("no step"), BACKGROUND: display.of("background")}
    display.require_all_used()
    with canvas.style():
        figure = _draw(panels, step_names, width)
    shown = [_as_dict(panel, step_names) for panel in panels]
    return PaperFigure(figure, {"title": subject.title, "videos": shown})


def _method_lanes(
    subject: Subject,
    selection: Selection,
    seed: int | None,
    task: Task,
    legend: Legend,
    display: DisplayNames,
) -> list[tuple[str, dict[str, Lane]]]:
    predictions = PredictionIndex(*selection.folders)
    lanes = []
    for row, records in subject.records.items():
        record = next((each for each in records if seed in (None, each.seed)), None)
        if record is None:
            raise InputError(f"{row.name} has no result for {subject.task} with the seed {seed}.")
        prediction = predictions.read(record)
        if prediction is None:
            raise InputError(
                f"{row.name} has no prediction file beside its record of {subject.task}."
                " Run it again, or leave it out with --method."
            )
        by_video = predicted_lanes(record, prediction, subject.metric, task, legend)
        lanes.append((display.of_row(row), by_video))
    return lanes


def _draw(panels: Sequence[_Panel], step_names: Mapping[int, str], width: float) -> Figure:
    labels = [canvas.wrapped(name, _NAMES_SHARE * width) for name, _ in panels[0].lanes]
    lane_inches = max(_LANE_INCHES, 0.03 + canvas.LINE_INCHES * max(map(canvas.lines_in, labels)))
    titles = [canvas.wrapped(panel.title, (0.95 - _NAMES_SHARE) * width) for panel in panels]
    title_inches = sum(0.12 + canvas.LINE_INCHES * canvas.lines_in(title) for title in titles)
    figure = canvas.new_figure(width, len(panels) * len(labels) * lane_inches + title_inches + 0.3)

    longest = max(panel.seconds for panel in panels)
    unit, unit_seconds = ("min", 60) if longest > 300 else ("s", 1)
    digit_width = _DIGIT_INCHES / ((1 - _NAMES_SHARE) * width) * longest / unit_seconds
    all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, panel, title in zip(all_axes, panels, titles, strict=True):
        for y, (_, lane) in enumerate(panel.lanes):
            _draw_lane(axes, y, lane, 1 / panel.fps / unit_seconds, digit_width)
        axes.set_title(title, loc="left", pad=2)
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xlim=(0, longest / unit_seconds), ylim=(len(labels) - 0.35, -0.5))
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    all_axes[-1].set_xlabel(f"Time ({unit})", labelpad=1)
    add_legend(figure, _legend_entries(panels, step_names), handle_ems=1.2)
    return figure


def _draw_lane(axes: Axes, y: int, lane: Lane, row_width: float, digit_width: float) -> None:
    starts, lengths = runs(lane.places)
    places = lane.places[starts]
    bars = row_width * np.column_stack([starts, lengths])
    for place in np.unique(places).tolist():
        axes.broken_barh(bars[places == place], (y - _BAR_HEIGHT / 2, _BAR_HEIGHT), **_paint(place))
    for place, (start, length) in zip(places.tolist(), bars, strict=True):
        number = str(place + 1)
        if place >= 0 and length >= digit_width * len(number):
            colour = _paint(place)["facecolor"]
            axes.text(
                start + length / 2,
                y,
                number,
                size=_NUMBER_POINTS,
                color="white" if colour == COLOURS[0] else "black",
                ha="center",
                va="center_baseline",
                # Keeps the hatching away from the digits.
                bbox={"facecolor": colour, "linewidth": 0, "pad": 0.2},
            )
    for kind, shares in (("found", lane.found), ("seen", lane.seen)):
        times = np.array(shares) * len(lane.places) * row_width
        axes.plot(times, np.full(len(times), y + _BAR_HEIGHT / 2), **_MARKS[kind])


def _paint(place: int) -> dict[str, Any]:
    """The report's colours and hatchings."""
    if place == BACKGROUND:
        colour, hatch = "#e9ebee", ""
    elif place == UNMATCHED:
        colour, hatch = "#7d838a", ""
    else:
        colour = COLOURS[place % len(COLOURS)]
        hatch = _HATCHES[place // len(COLOURS) % len(_HATCHES)]
    return {"facecolor": colour, "hatch": hatch, "edgecolor": "black", "linewidth": 0}


def _legend_entries(
    panels: Sequence[_Panel], step_names: Mapping[int, str]
) -> list[tuple[Artist, str]]:
    lanes = [lane for panel in panels for _, lane in panel.lanes]
    drawn = set(np.concatenate([lane.places for lane in lanes]).tolist())
    entries: list[tuple[Artist, str]] = []
    for place, name in step_names.items():
        if place in drawn:
            entries.append((Patch(**_paint(place)), f"{place + 1}. {name}" if place >= 0 else name))
    if any(lane.seen for lane in lanes):
        entries.append((Line2D([], [], **_MARKS["seen"]), "seen"))
    if any(lane.found for lane in lanes):
        entries.append((Line2D([], [], **_MARKS["found"]), "chosen"))
    return entries


def _as_dict(panel: _Panel, step_names: Mapping[int, str]) -> dict[str, Any]:
    lanes = []
    for name, lane in panel.lanes:
        starts, lengths = runs(lane.places)
        spans = [
            {
                "step": step_names[lane.places[start]],
                "start": start / panel.fps,
                "end": (start + length) / panel.fps,
            }
            for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)
        ]
        lanes.append({"name": name, "spans": spans})
    return {"video": panel.video, "seconds": panel.seconds, "lanes": lanes}

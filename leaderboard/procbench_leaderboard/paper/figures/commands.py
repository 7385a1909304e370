"""`procbench figure timelines`, `sweep` and `steps`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import procbench_leaderboard
from procbench_leaderboard import flags
from procbench_leaderboard.output import print_json, print_line
from procbench_leaderboard.paper.figures import COLUMN_INCHES

app = Typer(rich_markup_mode=None)

_Out = Annotated[Path, Option(metavar="FILE", help="A .pdf, .svg or .png.")]
_Width = Annotated[float, Option(metavar="INCHES", help="The default is one column.")]


@app.command()
def timelines(
    out: _Out,
    results: flags.Folders = None,
    video: Annotated[
        list[str] | None, Option(metavar="V,...", help="[default: the task's first two]")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="[default: each method's first]")] = None,
    data: flags.Data = None,
    method: flags.Methods = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
    name: flags.DisplayNames = None,
    width: _Width = COLUMN_INCHES,
    as_json: flags.Json = False,
) -> None:
    """Draw the true and the predicted steps of some videos, over time."""
    selection = flags.select(results, method, dataset, task, track, steps, seen, labelled)
    made = procbench_leaderboard.timelines_figure(
        selection, videos=video, seed=seed, data=data, names=flags.parse_names(name), width=width
    )
    _finish(made, out, as_json)


@app.command()
def sweep(
    out: _Out,
    results: flags.Folders = None,
    over: Annotated[
        str | None,
        Option(metavar="NAME", help="steps, seen, labelled or a parameter. [default: what varies]"),
    ] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="[default: the one that ranks]")
    ] = None,
    method: flags.Methods = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
    name: flags.DisplayNames = None,
    width: _Width = COLUMN_INCHES,
    as_json: flags.Json = False,
) -> None:
    """Draw scores against a setting or a method's parameter."""
    selection = flags.select(results, method, dataset, task, track, steps, seen, labelled)
    made = procbench_leaderboard.sweep_figure(
        selection, over=over, metric=metric, names=flags.parse_names(name), width=width
    )
    _finish(made, out, as_json)


@app.command("steps")
def step_confusion(
    out: _Out,
    results: flags.Folders = None,
    data: flags.Data = None,
    method: flags.Methods = None,
    dataset: flags.Datasets = None,
    task: flags.Tasks = None,
    track: flags.Track = None,
    steps: flags.Steps = None,
    seen: flags.Seen = None,
    labelled: flags.Labelled = None,
    name: flags.DisplayNames = None,
    width: _Width = COLUMN_INCHES,
    as_json: flags.Json = False,
) -> None:
    """Draw which steps a method takes for which others."""
    selection = flags.select(results, method, dataset, task, track, steps, seen, labelled)
    made = procbench_leaderboard.steps_figure(
        selection, data=data, names=flags.parse_names(name), width=width
    )
    _finish(made, out, as_json)


def _finish(made: "procbench_leaderboard.PaperFigure", out: Path, as_json: bool) -> None:
    made.save(out)
    shown = made.as_dict()
    if as_json:
        print_json({"file": str(out), **shown})
    else:
        print_line(f"Wrote {out}: {shown['title']}")

"""Shows the learned procedure, and a few videos' truth and prediction, in the terminal."""

from collections.abc import Mapping
from pathlib import Path
from string import ascii_letters

import numpy as np
from rich.columns import Columns
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from procbench.cli.output import console, label, printable, rank_score
from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.contracts.data import Task
from procbench.metrics.order import usual_order
from procbench.planning.plan import Plan
from procbench.planning.unit import TRACED
from procbench.results.outcome import Outcome
from procbench.results.record import Record
from procbench.results.store import read_prediction
from procbench.tracks import TRACKS
from procbench.tracks.inputs import truth_of

_VIDEOS = 3
# Okabe and Ito's colours. The letters carry the meaning, so colours may repeat.
_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#bbbbbb")


def print_example(outcome: Outcome, plan: Plan, out: Path) -> None:
    """For seed 0 of the best method in the first table of a track that finds procedures."""
    results = [result for result in outcome.results if TRACKS[result.track].finds_procedure]
    if not results:
        return
    table = (results[0].dataset, results[0].options, results[0].settings)
    best = max((r for r in results if (r.dataset, r.options, r.settings) == table), key=rank_score)
    records = [record for record in best.records if record.seed == 0 and record.error is None]
    screen = console()
    screen.print(f"Procedures of {label(best)}, as matched steps (? is none):", style="bold")
    for record in records:
        matching = _matching(record)
        steps = (
            _short(record.steps[matching[c]]) if c in matching else "?" for c in record.procedure
        )
        screen.print(printable(f"  {record.task}: {' > '.join(steps)}"), soft_wrap=True)
    record = records[0]
    planned = next(it for it in plan.results if record.key.removesuffix(TRACED) in it.keys)
    task = next(task for task in planned.tasks if task.name == record.task)
    prediction = read_prediction(out, record)
    if prediction is not None:
        screen.print(printable(f"\nTimelines in {task.name} (. is background):"), style="bold")
        for line in _timelines(task, record, list(prediction.labels), min(screen.width, 110) - 10):
            screen.print(line)
    screen.print()


def _matching(record: Record) -> Mapping[int, int]:
    return TRACKS[record.track].matching(record, "jaccard")


def _timelines(task: Task, record: Record, labels: list[Ints], width: int) -> list[RenderableType]:
    truth = truth_of(task)
    marks = {
        step: (
            ascii_letters[place % len(ascii_letters)].swapcase(),
            f"black on {_COLOURS[place % len(_COLOURS)]}",
        )
        for place, step in enumerate(usual_order(truth))
    }
    predicted = {cluster: marks[step] for cluster, step in _matching(record).items()}
    lines = []
    for video, true, found in list(zip(task.videos, truth, labels, strict=True))[:_VIDEOS]:
        lines.append(Text(printable(f"  {video.name}"), style="dim"))
        lines.append(Text("  truth ") + _strip(true, marks, width))
        lines.append(Text("  found ") + _strip(found, predicted, width))
    keys = [
        Text.assemble(mark, f" {printable(_short(task.steps[step]))}")
        for step, mark in marks.items()
    ]
    return [*lines, Padding(Columns(keys, padding=(0, 2)), (0, 2), expand=False)]


def _short(name: str) -> str:
    return name if len(name) <= 28 else f"{name[:25]}..."


def _strip(ids: Ints, marks: Mapping[int, tuple[str, str]], width: int) -> Text:
    rows = ((np.arange(width) + 0.5) * len(ids) / width).astype(int)
    marks = {**marks, BACKGROUND: (".", "dim")}
    return Text.assemble(*(marks.get(label, ("?", "")) for label in ids[rows].tolist()))

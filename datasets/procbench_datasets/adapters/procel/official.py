"""ProceL as its authors published it: data.mat and readme.txt for each task."""

from pathlib import Path
from typing import Any

import numpy as np

from procbench import Caption, InputError, io
from procbench_datasets.adapters.procel.links import read_links
from procbench_datasets.reading.entry import ASSUMED_FPS, VideoEntry, rows_in
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matlab import expect_matlab_content, matlab_text, read_matlab
from procbench_datasets.reading.names import distinct_names
from procbench_datasets.reading.notes import counted
from procbench_datasets.reading.task_files import TaskFiles

# `grammar` lists the steps. Each of the others has one cell for each video.
_SUPERFRAME_VARIABLES = ("superframe_time", "segment_time")
_VARIABLES = ("grammar", "key_steps_time", "caption", "caption_time", *_SUPERFRAME_VARIABLES)
_NOT_ANNOTATED = "cpr_0041"


def add_task(findings: Findings, task: str, folder: Path, segment_seconds: float) -> None:
    files = TaskFiles.find(folder)
    if files.features:
        findings.require_rate()
    entries = _read_entries(findings, task, folder, segment_seconds)
    annotated = {entry.name for entry in entries}
    for name in sorted(files.features.keys() - annotated):
        entries.append(VideoEntry(task=task, name=name))
    for entry in entries:
        findings.add(files.complete(entry, findings))


def _read_entries(
    findings: Findings, task: str, folder: Path, segment_seconds: float
) -> list[VideoEntry]:
    path = folder / "data.mat"
    content = read_matlab(path, *_VARIABLES)
    fps = findings.settings.fps or ASSUMED_FPS
    entries = []
    dropped = 0
    with expect_matlab_content(path, "grammar, key_steps_time, superframe_time and caption"):
        steps = distinct_names([matlab_text(cell) for cell in content.pop("grammar").ravel()])
        findings.step_order[task] = steps
        names = _video_names(folder / "readme.txt", content["key_steps_time"].size)
        for index, name in enumerate(names):
            cells = {key: value.ravel()[index] for key, value in content.items() if value.size}
            spans = _spans(steps, cells["key_steps_time"])
            forward_spans = [span for span in spans if span.start <= span.end]
            dropped += len(spans) - len(forward_spans)
            superframes = _superframe_times(cells)
            first_rows = [round(start * fps) for start, _ in superframes]
            entry = VideoEntry(
                task=task,
                name=name,
                labels=forward_spans,
                label_file=path,
                fps=findings.settings.fps,
                duration=max((end for _, end in superframes), default=None),
                segment_rows=rows_in(segment_seconds, fps),
                superframes=np.unique(first_rows) if first_rows else None,
                narration=_captions(cells),
            )
            entries.append(entry)
    if dropped:
        findings.notes.append(f"Dropped {counted(dropped, 'span')} of {task} that run backwards.")
    return entries


def _video_names(path: Path, count: int) -> list[str]:
    names = [link.name for link in read_links(path)]
    if len(names) == count + 1 and _NOT_ANNOTATED in names:
        names.remove(_NOT_ANNOTATED)
    if len(names) != count:
        raise InputError(f"{path}: lists {counted(len(names))}, but data.mat annotates {count}.")
    return names


def _time_pairs(cell: Any) -> list[list[float]]:
    """Each start and end in a cell, in seconds."""
    pairs: list[list[float]] = np.asarray(cell, float).reshape(-1, 2).tolist()
    return pairs


def _spans(steps: list[str], cell: Any) -> list[io.Span]:
    if cell.size == 0:
        return []
    spans = []
    for step, times in zip(steps, cell.ravel(), strict=True):
        for start, end in _time_pairs(times):
            spans.append(io.Span(step, max(start, 0), end))
    return spans


def _superframe_times(cells: dict[str, Any]) -> list[list[float]]:
    for variable in _SUPERFRAME_VARIABLES:
        if variable in cells:
            return _time_pairs(cells[variable])
    return []


def _captions(cells: dict[str, Any]) -> tuple[Caption, ...]:
    texts = np.asarray(cells.get("caption", [])).ravel()
    # The times are a cell for each caption, or a matrix with a row for each.
    times = np.asarray(cells.get("caption_time", []))
    if times.dtype == object:
        times = times.ravel()
    captions = []
    for text, caption_times in zip(texts, times, strict=False):
        for start, end in _time_pairs(caption_times):
            captions.append(Caption(start, end, matlab_text(text)))
    return tuple(caption for caption in captions if caption.text)

"""ProceL (Elhamifar and Naing, ICCV 2019): annotations, with features that users extract."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from procbench import Caption, Dataset, InputError, io
from procbench_datasets.adapters.procel.links import read_links
from procbench_datasets.reading.base import (
    FileAdapter,
    Rate,
    distinct,
    files,
    locate,
    read_numbered_spans,
    read_settings,
    task_folders,
)
from procbench_datasets.reading.builder import ASSUMED_FPS, Builder, Entry, counted
from procbench_datasets.reading.matrices import matlab_layout, matlab_text, read_matlab
from procbench_datasets.reading.task_files import TaskFiles

_MARKS = ("data.mat", "annotations")
_SUPERFRAMES = ("superframe_time", "segment_time")
_VARIABLES = ("grammar", "key_steps_time", "caption", "caption_time", *_SUPERFRAMES)
_NOT_ANNOTATED = "cpr_0041"
_SEGMENT_SECONDS = 2
_CONVERTED_FPS = 1 / 3.2


class ProceL(FileAdapter):
    """Twelve tasks. Nobody distributes the videos or their features."""

    layout = """\
  Official:     <task>/data.mat, <task>/readme.txt
                <task>/features/<video>.npy, with `fps` (rows a second) in dataset.yaml
  Shen et al.:  <task>/mapping.txt, <task>/annotations/<video>.csv, <task>/subtitles/<video>.srt
                <task>/video_embd/<video>_video_embeddings.npy"""
    obtain = """\
  procbench data fetch procel     gets the annotations, and the videos from YouTube
  procbench data extract procel   turns the videos into features
  The dataset's page is https://www.khoury.northeastern.edu/home/eelhami/procel.htm"""

    fps: Rate | None = None
    """Rows of features a second. By default as in dataset.yaml."""

    def load(self, root: Path) -> Dataset:
        home = locate(root, lambda folder: task_folders(folder, _MARKS))
        if home is None:
            return Dataset(())
        tasks = task_folders(home, _MARKS)
        official = {task for task, folder in tasks.items() if (folder / "data.mat").exists()}
        # The archive unpacks to a folder of its own, which dataset.yaml may stand beside.
        settings = read_settings(home, root)
        settings = settings.model_copy(update={"fps": self.fps or settings.fps})
        builder = Builder(self, home, "official" if official else "Shen et al.", settings)
        for task, folder in tasks.items():
            with builder.attempt():
                (_add_official if task in official else _add_converted)(builder, task, folder)
        return builder.finish()


def _add_official(builder: Builder, task: str, folder: Path) -> None:
    found, path = TaskFiles.find(folder), folder / "data.mat"
    builder.require_rate(found.features)
    content = read_matlab(path, *_VARIABLES)
    with matlab_layout(path, "grammar, key_steps_time, superframe_time and caption"):
        steps = distinct([matlab_text(cell) for cell in content.pop("grammar").ravel()])
        builder.step_order[task] = steps
        names = _video_names(folder / "readme.txt", content["key_steps_time"].size)
        entries, dropped = [], 0
        for index, name in enumerate(names):
            cells = {key: value.ravel()[index] for key, value in content.items() if value.size}
            spans = _spans(steps, cells["key_steps_time"])
            valid = [span for span in spans if span.start <= span.end]
            dropped += len(spans) - len(valid)
            entry = Entry(task=task, name=name, labels=valid, label_file=path)
            entries.append(_timed(entry, cells, builder.settings.fps))
    if dropped:
        builder.notes.append(f"Dropped {counted(dropped, 'span')} of {task} that run backwards.")
    for entry in entries:
        found.add(builder, entry)
    for name in sorted(found.features.keys() - names):
        found.add(builder, Entry(task=task, name=name))


def _video_names(path: Path, count: int) -> list[str]:
    names = [link.name for link in read_links(path)]
    if len(names) == count + 1 and _NOT_ANNOTATED in names:
        names.remove(_NOT_ANNOTATED)
    if len(names) != count:
        raise InputError(f"{path}: lists {counted(len(names))}, but data.mat annotates {count}.")
    return names


def _pairs(cell: Any) -> list[list[float]]:
    pairs: list[list[float]] = np.asarray(cell, float).reshape(-1, 2).tolist()
    return pairs


def _spans(steps: list[str], cell: Any) -> list[io.Span]:
    return [
        io.Span(step, max(start, 0), end)
        for step, times in (zip(steps, cell.ravel(), strict=True) if cell.size else ())
        for start, end in _pairs(times)
    ]


def _timed(entry: Entry, cells: dict[str, Any], fps: float | None) -> Entry:
    """Add what data.mat says of a video besides its steps."""
    rate = fps or ASSUMED_FPS
    superframes = _pairs(next((cells[key] for key in _SUPERFRAMES if key in cells), []))
    starts = [round(start * rate) for start, _ in superframes]
    texts, times = (np.asarray(cells.get(key, [])) for key in ("caption", "caption_time"))
    spoken = zip(texts.ravel(), times.ravel() if times.dtype == object else times, strict=False)
    captions = [
        Caption(start, end, matlab_text(text))
        for text, time in spoken
        for start, end in _pairs(time)
    ]
    return replace(
        entry,
        fps=fps,
        duration=max((end for _, end in superframes), default=None),
        segment_rows=max(round(_SEGMENT_SECONDS * rate), 1),
        superframes=np.unique(starts) if starts else None,
        narration=tuple(caption for caption in captions if caption.text),
    )


def _add_converted(builder: Builder, task: str, folder: Path) -> None:
    found = TaskFiles.find(folder)
    embeddings = {
        name.removesuffix("_video_embeddings"): paths
        for name, paths in io.list_files(folder / "video_embd", (".npy",)).items()
    }
    fps = builder.settings.fps
    if found.features or not embeddings:
        builder.require_rate(found.features)
    else:
        found, fps = replace(found, features=embeddings), fps or _CONVERTED_FPS
    builder.step_order[task] = steps = _read_mapping(folder / "mapping.txt")
    for name, path in files(folder / "annotations", (".csv",)).items():
        entry = Entry(
            task=task,
            name=name,
            labels=builder.read(partial(read_numbered_spans, steps=steps), path),
            label_file=path,
            fps=fps,
            segment_rows=max(round(_SEGMENT_SECONDS * (fps or ASSUMED_FPS)), 1),
        )
        found.add(builder, entry)


def _read_mapping(path: Path) -> list[str]:
    """One step a line, with or without its number. A background numbered 0 is no step."""
    lines = [line.split() for line in io.read_text(path).split("\n") if line.strip()]
    if not all(len(words) > 1 and words[0].rstrip(".,:").isdecimal() for words in lines):
        return distinct([" ".join(words) for words in lines])
    background = [["0", name.lower()] for name in io.DEFAULT_BACKGROUND]
    named = [words for words in lines if [word.lower() for word in words] not in background]
    return distinct([" ".join(words[1:]) for words in named])

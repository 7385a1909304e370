"""The features and narration that Alayrac et al. published, as MATLAB files."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from procbench import Caption, Floats, InputError, Ints, cached, io
from procbench_datasets.reading.base import files, task_folders
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.matrices import Matrix, matlab_layout, matlab_text, read_matlab

FRAMES_A_ROW = 10
_FEATURES = "features/full_dataset.mat"


def holds(folder: Path) -> bool:
    return bool(task_folders(folder / "VISION", (_FEATURES,)))


def add_videos(builder: Builder) -> None:
    for task, folder in task_folders(builder.root / "VISION", (_FEATURES,)).items():
        with builder.attempt():
            _add_task(builder, task, folder, builder.root / "NLP" / task)
    _cells.cache_clear()


def _add_task(builder: Builder, task: str, vision: Path, language: Path) -> None:
    path = vision / _FEATURES
    content = read_matlab(path, "Y", "hw3")
    stamp = (str(path.resolve()), path.stat().st_size, path.stat().st_ctime_ns)
    with matlab_layout(path, "the cells X and Y, and hw3.clipid, for each video"):
        names = [matlab_text(name) for name in content["hw3"]["clipid"].ravel()]
        labels = [_labels(marks) for marks in content["Y"].ravel()]
        shapes = cached(_shapes, *stamp)["shapes"].tolist()
        videos = list(zip(names, labels, shapes, strict=True))
    builder.step_order[task] = sorted({n for v in labels for n in v.names[1:]}, key=int)
    token_files = files(language / "simple_trlst", (".trlst",))
    words = _read_words(language / "count_files" / f"{task}_lem_dobj_count") if token_files else []
    for index, (name, video_labels, (rows, width)) in enumerate(videos):
        entry = Entry(
            task=task,
            name=name,
            labels=video_labels,
            label_file=path,
            features=Matrix(path, (rows, width), partial(_features, stamp, index), oriented=True),
            fps=builder.read(_read_rate, vision / "videos_info" / f"{name}.mat"),
            narration=builder.read(partial(_read_tokens, words=words), token_files.get(name)) or (),
        )
        builder.add(entry)


@lru_cache(maxsize=1)
def _cells(path: str, size: int, changed: int) -> list[Floats]:
    """One file holds all of a task's videos and can only be read whole, so the last is kept."""
    return [_dense(cell).astype(np.float32) for cell in read_matlab(Path(path), "X")["X"].ravel()]


def _shapes(path: str, size: int, changed: int) -> dict[str, Ints]:
    return {"shapes": np.array([cell.shape for cell in _cells(path, size, changed)])}


def _features(stamp: tuple[str, int, int], index: int) -> Floats:
    return io.checked_features(_cells(*stamp)[index], Path(stamp[0])).copy()


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def _labels(marks: Any) -> io.Labels:
    """From a column for each step and a last for background. Two marks in a row are an overlap."""
    steps = _dense(marks)[:, :-1] > 0
    spans = [
        io.Span(str(step + 1), start, end)
        for step, column in enumerate(steps.T)
        for start, end in np.flatnonzero(np.diff(column, prepend=0, append=0)).reshape(-1, 2)
    ]
    labels = io.label_rows(spans, 1, len(steps))
    return io.Labels(("background", *labels.names), labels.ids + 1)


def _read_rate(path: Path) -> float:
    content = read_matlab(path, "fps")
    with matlab_layout(path, "a positive fps"):
        fps = float(content["fps"].item())
        if not 0 < fps < np.inf:
            raise ValueError(fps)
    return fps / FRAMES_A_ROW


def _read_words(path: Path) -> list[str]:
    """Token i is the verb and object on line i, after their count."""
    return [" ".join(line.split()[1:]) for line in io.read_text(path).split("\n") if line.strip()]


def _read_tokens(path: Path, words: list[str]) -> tuple[Caption, ...]:
    captions = []
    for line, cells in io.read_table(path, 3):
        where = f"{path}, line {line}"
        if len(cells) != 3:
            raise InputError(f"{where}: expected a token, its start and its end.")
        token, start, end = (io.parse_time(cell, where) for cell in cells)
        # The authors' own loader also passes over the tokens beyond its dictionary.
        if token < len(words):
            captions.append(Caption(start, end, words[int(token)], parsed=True))
    return tuple(sorted(captions, key=lambda caption: caption.start))

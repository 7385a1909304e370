"""The features and narration that Alayrac et al. published, as MATLAB files."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from procbench import Caption, Floats, InputError, Ints, cached, io
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import files_by_name, nonblank_lines, task_folders
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matlab import expect_matlab_content, matlab_text, read_matlab
from procbench_datasets.reading.matrices import FeatureMatrix

FRAMES_PER_ROW = 10
_TASK_FILE = "features/full_dataset.mat"

_FileVersion = tuple[str, int, int]
"""A file's path, size and time of last change: the key for what is cached from it."""


def has_layout(folder: Path) -> bool:
    return bool(task_folders(folder / "VISION", (_TASK_FILE,)))


def add_videos(findings: Findings) -> None:
    for task, folder in task_folders(findings.root / "VISION", (_TASK_FILE,)).items():
        with findings.catch_problem():
            _add_task(findings, task, folder, findings.root / "NLP" / task)
    _read_task_features.cache_clear()


def _add_task(findings: Findings, task: str, vision: Path, language: Path) -> None:
    path = vision / _TASK_FILE
    content = read_matlab(path, "Y", "hw3")
    version = (str(path.resolve()), path.stat().st_size, path.stat().st_ctime_ns)
    with expect_matlab_content(path, "the cells X and Y, and hw3.clipid, for each video"):
        names = [matlab_text(name) for name in content["hw3"]["clipid"].ravel()]
        labels = [_labels_from_indicators(cell) for cell in content["Y"].ravel()]
        shapes = cached(_read_shapes, version)["shapes"].tolist()
        videos = list(zip(names, labels, shapes, strict=True))
    steps = {step for video_labels in labels for step in video_labels.names[1:]}
    findings.step_order[task] = sorted(steps, key=int)

    token_files = files_by_name(language / "simple_trlst", (".trlst",))
    vocabulary = []
    if token_files:
        vocabulary = _read_vocabulary(language / "count_files" / f"{task}_lem_dobj_count")
    read_narration = partial(_read_narration, vocabulary=vocabulary)
    for index, (name, video_labels, (rows, width)) in enumerate(videos):
        read_features = partial(_read_video_features, version, index)
        entry = VideoEntry(
            task=task,
            name=name,
            labels=video_labels,
            label_file=path,
            features=FeatureMatrix(path, (rows, width), read_features, rows_first=True),
            fps=findings.read(_read_row_rate, vision / "videos_info" / f"{name}.mat"),
            narration=findings.read(read_narration, token_files.get(name)) or (),
        )
        findings.add(entry)


@lru_cache(maxsize=1)
def _read_task_features(version: _FileVersion) -> list[Floats]:
    """One file holds all of a task's videos and can only be read whole, so the last is kept."""
    cells = read_matlab(Path(version[0]), "X")["X"].ravel()
    return [_dense(cell).astype(np.float32) for cell in cells]


def _read_shapes(version: _FileVersion) -> dict[str, Ints]:
    return {"shapes": np.array([features.shape for features in _read_task_features(version)])}


def _read_video_features(version: _FileVersion, index: int) -> Floats:
    features = _read_task_features(version)[index]
    return io.checked_features(features, Path(version[0])).copy()


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def _labels_from_indicators(matrix: Any) -> io.Labels:
    """From a 0-or-1 column for each step, and a last one for background. Steps may overlap."""
    active = _dense(matrix)[:, :-1] > 0
    spans = []
    for step, column in enumerate(active.T, start=1):
        # A step's column changes where it starts and where it ends, in turn.
        changes = np.flatnonzero(np.diff(column, prepend=0, append=0))
        for start, end in changes.reshape(-1, 2):
            spans.append(io.Span(str(step), start, end))
    labels = io.label_rows(spans, fps=1, rows=len(active))
    return io.Labels(("background", *labels.names), labels.ids + 1)


def _read_row_rate(path: Path) -> float:
    content = read_matlab(path, "fps")
    with expect_matlab_content(path, "a positive fps"):
        frame_rate = float(content["fps"].item())
        if not 0 < frame_rate < np.inf:
            raise ValueError(frame_rate)
    return frame_rate / FRAMES_PER_ROW


def _read_vocabulary(path: Path) -> list[str]:
    """Token i is the verb and object on line i, after their count."""
    return [" ".join(line.split()[1:]) for line in nonblank_lines(path)]


def _read_narration(path: Path, vocabulary: list[str]) -> tuple[Caption, ...]:
    captions = []
    for line, cells in io.read_table(path, 3):
        where = f"{path}, line {line}"
        if len(cells) != 3:
            raise InputError(f"{where}: expected a token, its start and its end.")
        token, start, end = (io.parse_time(cell, where) for cell in cells)
        # The authors' own loader also skips the tokens beyond its vocabulary.
        if token < len(vocabulary):
            captions.append(Caption(start, end, vocabulary[int(token)], parsed=True))
    return tuple(sorted(captions, key=lambda caption: caption.start))

"""ProceL as Shen et al. converted it: a CSV file, subtitles and embeddings for each video."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from procbench import io
from procbench_datasets.reading.entry import ASSUMED_FPS, VideoEntry, rows_in
from procbench_datasets.reading.files import files_by_name, nonblank_lines
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.names import distinct_names, read_numbered_spans
from procbench_datasets.reading.task_files import TaskFiles

_EMBEDDING_FPS = 1 / 3.2


def add_task(findings: Findings, task: str, folder: Path, segment_seconds: float) -> None:
    files = TaskFiles.find(folder)
    embeddings = {
        name.removesuffix("_video_embeddings"): paths
        for name, paths in io.list_files(folder / "video_embd", (".npy",)).items()
    }
    fps = findings.settings.fps
    if files.features:
        findings.require_rate()
    elif embeddings:
        files = replace(files, features=embeddings)
        fps = fps or _EMBEDDING_FPS

    steps = _read_steps(folder / "mapping.txt")
    findings.step_order[task] = steps
    for name, path in files_by_name(folder / "annotations", (".csv",)).items():
        entry = VideoEntry(
            task=task,
            name=name,
            labels=findings.read(partial(read_numbered_spans, steps=steps), path),
            label_file=path,
            fps=fps,
            segment_rows=rows_in(segment_seconds, fps or ASSUMED_FPS),
        )
        findings.add(files.complete(entry, findings))


def _read_steps(path: Path) -> list[str]:
    """One step a line, with or without its number. A background numbered 0 is no step."""
    lines = [line.split() for line in nonblank_lines(path)]
    if not all(_starts_with_number(words) for words in lines):
        return distinct_names([" ".join(words) for words in lines])
    background = {name.lower() for name in io.DEFAULT_BACKGROUND}
    steps = []
    for number, *words in lines:
        name = " ".join(words)
        if number != "0" or name.lower() not in background:
            steps.append(name)
    return distinct_names(steps)


def _starts_with_number(words: list[str]) -> bool:
    return len(words) > 1 and words[0].rstrip(".,:").isdecimal()

"""CrossTask (Zhukov et al., CVPR 2019): the 18 primary tasks, which are the annotated ones."""

from functools import partial
from pathlib import Path

from procbench import Dataset, InputError
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import files_by_name, locate, nonblank_lines
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matrices import FeatureMatrix
from procbench_datasets.reading.names import distinct_names, read_numbered_spans, slug
from procbench_datasets.reading.settings import read_settings

_PUBLISHED_VIDEOS = 2750
_TASKS_FILE = "tasks_primary.txt"
_LINES_PER_TASK = 5
_FEATURES_FOLDER = "crosstask_features"


class CrossTask(FileAdapter):
    """A video is named as its annotation file is: `<task id>_<YouTube id>`."""

    layout = f"""\
  {_TASKS_FILE}
  annotations/<task id>_<YouTube id>.csv
  {_FEATURES_FOLDER}/<YouTube id>.npy   here or one folder up; optional"""
    obtain = """\
  procbench data fetch crosstask   gets the annotations and the authors' features"""

    def load(self, root: Path) -> Dataset:
        folder = locate(root, lambda candidate: (candidate / _TASKS_FILE).is_file())
        if folder is None:
            return Dataset(())
        findings = Findings(self, folder, "CrossTask release", read_settings(folder, root))
        with findings.catch_problem():
            _add_videos(findings)
        findings.note_coverage(_PUBLISHED_VIDEOS)
        return build_dataset(findings)


def _add_videos(findings: Findings) -> None:
    root = findings.root
    tasks = _read_tasks(root / _TASKS_FILE)
    findings.step_order.update(tasks.values())
    features = files_by_name(root / _FEATURES_FOLDER, (".npy",))
    if not features:
        features = files_by_name(root.parent / _FEATURES_FOLDER, (".npy",))
    fps = findings.settings.fps
    if fps is None and features:
        fps = 1

    for name, path in files_by_name(root / "annotations", (".csv",)).items():
        # YouTube ids may hold underscores, and task ids don't.
        task_id, _, youtube_id = name.partition("_")
        if task_id not in tasks:
            findings.note_ignored_file(name)
            continue
        task, steps = tasks[task_id]
        entry = VideoEntry(
            task=task,
            name=name,
            labels=findings.read(partial(read_numbered_spans, steps=steps), path),
            label_file=path,
            features=findings.read(FeatureMatrix.open, features.get(youtube_id)),
            fps=fps,
            segment_rows=2,
        )
        findings.add(entry)


def _read_tasks(path: Path) -> dict[str, tuple[str, list[str]]]:
    """Each task's name and steps, by its id."""
    lines = nonblank_lines(path)
    tasks = {}
    for first in range(0, len(lines), _LINES_PER_TASK):
        block = lines[first : first + _LINES_PER_TASK]
        problem = f"{path}: expected the id, title, URL, step count and steps of task {block[0]}."
        if len(block) < _LINES_PER_TASK:
            raise InputError(problem)
        task_id, title, _url, step_count, step_list = block
        steps = [step.strip() for step in step_list.split(",")]
        if step_count != str(len(steps)):
            raise InputError(problem)
        tasks[task_id] = slug(title), distinct_names(steps)
    return tasks

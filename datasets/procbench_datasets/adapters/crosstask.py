"""CrossTask (Zhukov et al., CVPR 2019): the 18 primary tasks, which are the annotated ones."""

from functools import partial
from pathlib import Path

from procbench import Dataset, InputError, io
from procbench_datasets.reading.base import (
    FileAdapter,
    distinct,
    files,
    locate,
    read_numbered_spans,
    read_settings,
    slug,
)
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.matrices import Matrix

_VIDEOS = 2750
_TASKS = "tasks_primary.txt"
_FEATURES = "crosstask_features"


class CrossTask(FileAdapter):
    """A video is named as its annotation file is: `<task id>_<YouTube id>`."""

    layout = f"""\
  {_TASKS}
  annotations/<task id>_<YouTube id>.csv
  {_FEATURES}/<YouTube id>.npy   here or one folder up; optional"""
    obtain = """\
  procbench data fetch crosstask   gets the annotations and the authors' features"""

    def load(self, root: Path) -> Dataset:
        home = locate(root, lambda folder: (folder / _TASKS).is_file())
        if home is None:
            return Dataset(())
        builder = Builder(self, home, "CrossTask release", read_settings(home, root))
        with builder.attempt():
            _add_videos(builder, home)
        builder.expect(_VIDEOS)
        return builder.finish()


def _add_videos(builder: Builder, home: Path) -> None:
    tasks = _read_tasks(home / _TASKS)
    builder.step_order |= dict(tasks.values())
    features = files(home / _FEATURES, (".npy",)) or files(home.parent / _FEATURES, (".npy",))
    fps = builder.settings.fps or (1 if features else None)
    for name, path in files(home / "annotations", (".csv",)).items():
        # YouTube ids may hold underscores, and task ids don't.
        number, _, video = name.partition("_")
        if number not in tasks:
            builder.ignore(name)
            continue
        task, steps = tasks[number]
        entry = Entry(
            task=task,
            name=name,
            labels=builder.read(partial(read_numbered_spans, steps=steps), path),
            label_file=path,
            features=builder.read(Matrix.open, features.get(video)),
            fps=fps,
            segment_rows=2,
        )
        builder.add(entry)


def _read_tasks(path: Path) -> dict[str, tuple[str, list[str]]]:
    """Each task's name and steps by its id, from blocks of id, title, URL, count and steps."""
    lines = [line.strip() for line in io.read_text(path).split("\n") if line.strip()]
    tasks = {}
    for first in range(0, len(lines), 5):
        block = lines[first : first + 5]
        steps = [step.strip() for step in block[-1].split(",")]
        if len(block) < 5 or block[3] != str(len(steps)):
            raise InputError(
                f"{path}: expected the id, title, URL, step count and steps of task {block[0]}."
            )
        tasks[block[0]] = slug(block[1]), distinct(steps)
    return tasks

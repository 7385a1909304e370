"""The embedded dataset: generated, small, and hard enough to tell methods apart."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt

from procbench import Adapter, Dataset, InputError, Task, Video
from procbench.io import DEFAULT_BACKGROUND, Labels
from procbench_datasets.reading.base import Mismatch
from procbench_datasets.reading.truth import check_background, labelled_task
from procbench_datasets.synthetic.generator import generate
from procbench_datasets.synthetic.options import GeneratorOptions
from procbench_datasets.synthetic.steps import PROCEDURES, name_steps

_MAX_VALUES = 500_000_000


class Demo(GeneratorOptions, Adapter):
    """Needs no files. Its results are always marked synthetic."""

    tasks: Annotated[int, Field(ge=1, le=100)] = 3
    """The number of tasks."""
    videos: Annotated[int, Field(ge=1, le=10_000)] = 10
    """Videos a task."""
    people: PositiveInt = 5
    """How many people share each task's videos."""
    steps: Annotated[int, Field(ge=1, le=200)] = 7
    """Steps a task."""
    segment_rows: PositiveInt = 3
    """Rows a segment."""
    background: tuple[str, ...] = DEFAULT_BACKGROUND
    """The labels that are no step, or none."""
    mismatch: Mismatch = "error"
    """What `procbench score` does with a prediction of the wrong length."""

    def load(self, root: Path) -> Dataset:
        if self.tasks * self.videos * self.rows * max(self.dimensions, 8) > _MAX_VALUES:
            raise InputError(
                "The demo lives in memory: keep tasks x videos x rows x dimensions under "
                f"{_MAX_VALUES:,}."
            )
        tasks = []
        all_labels = []
        for name in self._task_names():
            task, labels = self._generate_task(name)
            tasks.append(task)
            all_labels += labels
        check_background(self.background, all_labels)
        return Dataset(
            tuple(tasks),
            features=f"generated-{self.dimensions}",
            synthetic=True,
            background=self.background,
            details={"layout": "generated"},
        )

    def _task_names(self) -> list[str]:
        names = list(PROCEDURES)[: self.tasks]
        numbered = [f"task_{number:02}" for number in range(len(names) + 1, self.tasks + 1)]
        return names + numbered

    def _generate_task(self, task: str) -> tuple[Task, list[Labels]]:
        steps = name_steps(task, self.steps)
        people = [f"person_{index % self.people + 1}" for index in range(self.videos)]
        videos = []
        labels = []
        for index, recording in enumerate(generate(task, steps, people, self)):
            video = Video.from_features(
                f"{task}_{index + 1:02}",
                recording.features,
                segment_rows=self.segment_rows,
                narration=recording.narration,
                group=people[index],
            )
            videos.append(video)
            labels.append(Labels(("background", *steps), recording.truth + 1))
        return labelled_task(task, videos, labels, self.background, steps), labels

"""The embedded dataset: generated, small, and hard enough to tell methods apart."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from procbench import Adapter, Dataset, InputError, Video
from procbench.io import DEFAULT_BACKGROUND, Labels
from procbench_datasets.reading.truth import check_background, labelled_task
from procbench_datasets.synthetic.generator import PROCEDURES, Dials, generate, name_steps

_MAX_VALUES = 500_000_000


class Demo(Dials, Adapter):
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
    mismatch: Literal["error", "trim", "skip"] = "error"
    """What `procbench score` does with a prediction of the wrong length."""

    def load(self, root: Path) -> Dataset:
        if self.tasks * self.videos * self.rows * max(self.dimensions, 8) > _MAX_VALUES:
            raise InputError(
                f"The demo lives in memory: keep tasks x videos x rows x dimensions under "
                f"{_MAX_VALUES:,}."
            )
        names = [*PROCEDURES, *(f"task_{n + 1:02}" for n in range(len(PROCEDURES), self.tasks))]
        people = [f"person_{number % self.people + 1}" for number in range(self.videos)]
        tasks, every_label = [], []
        for task in names[: self.tasks]:
            steps = name_steps(task, self.steps)
            videos, labels = [], []
            for number, recording in enumerate(generate(task, steps, people, self)):
                video = Video.from_features(
                    f"{task}_{number + 1:02}",
                    recording.features,
                    segment_rows=self.segment_rows,
                    narration=recording.narration,
                    group=people[number],
                )
                videos.append(video)
                labels.append(Labels(("background", *steps), recording.truth + 1))
            tasks.append(labelled_task(task, videos, labels, self.background, steps))
            every_label += labels
        check_background(self.background, every_label)
        return Dataset(
            tuple(tasks),
            features=f"generated-{self.dimensions}",
            synthetic=True,
            background=self.background,
            details={"layout": "generated"},
        )

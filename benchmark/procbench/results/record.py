"""The stored form of a finished unit. docs/results.md describes it for readers."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
)

from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.specs import TrackName
from procbench.results.notebooks import html_paragraph, html_table

FORMAT_VERSION = 2

Steps = int | Annotated[str, StringConstraints(pattern=r"^(auto|[0-9]{1,6}%)$")]
Labelled = NonNegativeInt | Literal["all"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Settings(_Stored):
    """The protocol's settings. Results under different ones are never ranked together."""

    steps: Steps | None = None
    """K, a share of each task's true number such as "150%", or "auto" where the method chooses.
    None means the true number, or for outside predictions any number."""
    normalize: str | None = None
    """None for outside predictions."""
    seen: str | None = None
    """In completion, such as "2" or "40%"."""
    folds: int | None = None
    """How many of the five folds were tested. None means all."""
    labelled: Labelled | None = None
    """In recognition, how many training videos came with their labels, or "all"."""

    @property
    def format_version(self) -> Literal[1, 2]:
        """The earliest format that can hold them, so that earlier releases read all they can."""
        return 1 if self.labelled is None and not isinstance(self.steps, str) else 2

    @model_serializer(mode="wrap")
    def _stored(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Format 1 has no `labelled`, and its files are named by a hash of these values."""
        values: dict[str, Any] = serialize(self)
        if self.labelled is None:
            values.pop("labelled", None)
        return values


class Fingerprint(_Stored):
    """Identifies one task's data."""

    labels: str
    """Of the videos' names, groups, timing and truth."""
    features: str | None = None
    """None where no feature was read, so that the result holds for every feature set."""


class Search(_Stored):
    """What `procbench tune` was asked to search."""

    grid: dict[str, list[Any]]
    """The values that were tried for each parameter."""
    metric: str
    """The one whose mean chose among them."""
    validation: tuple[str, ...] = ()
    """The tasks that chose. Empty where each task was left out in turn."""


class TrialScore(_Stored):
    """How one point of a search's grid fared."""

    params: dict[str, Any]
    """Its value for each parameter of the grid."""
    score: float
    """The search's metric, as a mean over seeds and over the tasks that chose."""


class Choice(_Stored):
    """How a search chose the parameters of one task."""

    params: dict[str, Any]
    """The chosen value of each parameter of the grid."""
    tasks: tuple[str, ...]
    """Those whose scores chose them. The record's own task is never one."""
    trials: tuple[TrialScore, ...]
    """Every point of the grid."""


class MethodInfo(_Stored):
    """The method that a record is of."""

    name: str
    """The name that tables show."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Those that differ from the defaults."""
    defaults: dict[str, bool | int | float] = Field(default_factory=dict)
    """The value of each other parameter that is a finite number, true or false."""
    source: str | None = None
    """A hash of its code: its own file, and the user's modules that import statements reach."""
    imports: dict[str, str] = Field(default_factory=dict)
    """What else it imported as it ran: a hash for each file, and a version for each library."""
    files: str | None = None
    """A hash of the files and folders that its parameters name."""
    variant: str | None = None
    """Tells apart objects of one name and parameters, by their class or their private state."""
    told: tuple[str, ...] = ()
    """What it was given that comes from labels, such as "K"."""
    needs: tuple[str, ...] = ()
    """What it reads, as in `MethodSpec.needs`."""
    baseline: bool = False
    """Whether it is a trivial baseline."""
    outside: bool = False
    """Whether these are predictions made elsewhere and brought to `procbench score`."""
    tuned_on: tuple[str, ...] = ()
    """The data whose scores chose its defaults, each as "dataset" or "dataset/task"."""
    search: Search | None = None
    """Set where `procbench tune` chose some parameters. `params` then holds only the others."""


class DatasetInfo(_Stored):
    """The dataset that a record's task belongs to."""

    name: str
    """The name that tables show."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Those that differ from the defaults."""
    features: str = ""
    """The short name of its feature set."""
    synthetic: bool = False
    """Whether the data is generated, and not recorded."""
    supervised_features: bool = False
    """Whether the features come from a network that was trained on this dataset's labels."""
    notes: tuple[str, ...] = ()
    """What a reader of the scores should know, such as coverage."""
    tasks: int = 1
    """How many tasks it had, whether or not the run chose them all."""


class VideoScore(_Stored):
    """How a prediction fared on one video."""

    name: str
    """The video's name."""
    group: str | None = None
    """The person, where known."""
    overlaps: tuple[tuple[int, int, NonNegativeInt], ...] = ()
    """(cluster, step, rows in both), with -1 for background. In completion, after linking."""
    scores: dict[str, float] = Field(default_factory=dict)
    """In completion, this video's metrics. `unseen_recall` is absent if it had no unseen step."""


@dataclass(frozen=True, kw_only=True)
class UnitInfo:
    """The fields of a `Record` that are known before its unit runs."""

    track: TrackName
    method: MethodInfo
    dataset: DatasetInfo
    settings: Settings
    task: str
    seed: int
    fold: int | None = None
    cohort: dict[str, Fingerprint]
    seeds: int = 1
    suite: str | None = None
    rank_by: str | None = None
    command: str = ""
    key: str = ""
    submission: str | None = None


class Record(_Stored):
    """One method on one task with one seed. On a track with folds, it pools them.

    Attributes:
        track: The name of its `Track`.
        method: The method's `name`, the `params` that differ from its defaults, and more.
        dataset: The dataset's `name`, the `options` that differ from its defaults, and more.
        settings: The protocol's `steps`, `normalize`, `seen`, `folds` and `labelled`.
        scores: The fraction that each metric gave on this task.
        videos: Each video's `name`, `group`, `overlaps` and `scores`.
    """

    format_version: Literal[1, 2] = 1
    """The version of the stored format."""
    track: TrackName
    method: MethodInfo
    dataset: DatasetInfo
    settings: Settings
    task: str
    """The task's name."""
    seed: int
    """The seed that it ran with."""
    fold: int | None = None
    """Set only in the records under `folds/`, which `read_records` leaves out."""
    error: str | None = None
    """Why the unit failed. It then has no scores."""
    scores: dict[str, float] = Field(default_factory=dict)
    pooled_scores: dict[str, float] = Field(default_factory=dict)
    """Metrics for named predictions. They cover every task of the run, not only this one."""
    steps: tuple[str, ...] = ()
    """The names of the true steps."""
    clusters: int = 0
    """How many cluster ids there are. `clusters_used` of them hold a row."""
    procedure: tuple[int, ...] = ()
    """The clusters in order, where the track finds a procedure."""
    procedure_inferred: bool = False
    """Whether the method gave no procedure, so that this is the usual order of its clusters."""
    notes: tuple[str, ...] = ()
    """What the method said about its answer, such as why its training stopped."""
    curves: dict[str, tuple[tuple[int, float], ...]] = Field(default_factory=dict)
    """(epoch, value) under "STAGE/loss" or "STAGE/METRIC". With folds, their mean."""
    seconds: float = 0.0
    """The method's time, with what it took from the cache at its original cost."""
    peak_memory_mb: float | None = None
    """The peak memory of the whole worker, libraries included."""
    device: str = "cpu"
    """The device that the method was given."""
    versions: dict[str, str] = Field(default_factory=dict)
    """The versions of procbench and its numerical libraries."""
    cohort: dict[str, Fingerprint]
    """Every task that the run chose, this one included."""
    seeds: int = 1
    """How many seeds the run asked for."""
    suite: str | None = None
    """The name of the suite that asked for it, if one did."""
    rank_by: str | None = None
    """The metric by which its suite ranks."""
    command: str = ""
    """Reproduces the whole row, given the data in $PROCBENCH_DATA."""
    key: str = ""
    """A hash of all that must agree for its prediction to be reused."""
    scoring_code: str | None = None
    """A hash of the code that scored it. Other code scores the prediction again."""
    scorer: dict[str, str] = Field(default_factory=dict)
    """What `Track.scorer` gave when it was scored. Read it with `Track.scorer_of`."""
    submission: str | None = None
    """A hash of the outside predictions that were scored together, or of a search's choices."""
    choice: Choice | None = None
    """Where the method has a `search`, the parameters that it chose for this task, and why."""
    prediction: str | None = None
    """A hash of the prediction file beside the record."""
    videos: tuple[VideoScore, ...] = ()

    @property
    def clusters_used(self) -> int:
        """How many clusters hold a row."""
        used = {cluster for video in self.videos for cluster, _, _ in video.overlaps}
        return len(used - {BACKGROUND})

    def video_scores(self, metric: str) -> Floats:
        """Gather one metric from the videos' own scores, which only completion has.

        Args:
            metric: The metric's name.

        Returns:
            Its score on each video, or NaN where the video has none.
        """
        return np.array([video.scores.get(metric, np.nan) for video in self.videos])

    def _repr_html_(self) -> str:
        caption = f"{self.method.name} on {self.dataset.name}, seed {self.seed}"
        if self.error is not None:
            return html_paragraph(f"{caption}, failed on {self.task}: {self.error}")
        return html_table(caption, "task", [(self.task, self.scores)])

    def overlap_counts(self) -> Ints:
        """Count the rows that each cluster and each step have in common.

        Returns:
            A videos x (clusters + 1) x (steps + 1) array, with background last.
        """
        counts = np.zeros((len(self.videos), self.clusters + 1, len(self.steps) + 1), dtype=int)
        for index, video in enumerate(self.videos):
            for cluster, step, rows in video.overlaps:
                counts[index, cluster, step] = rows
        return counts

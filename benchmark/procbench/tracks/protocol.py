"""What the harness asks of a track in order to plan, run and score its units."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from procbench.cache.code import source_digest
from procbench.cache.digest import digest
from procbench.contracts.data import Task
from procbench.contracts.forks import end_forked_children
from procbench.contracts.method import Method
from procbench.contracts.specs import MetricSpec
from procbench.errors import MethodError
from procbench.results.prediction import Prediction
from procbench.results.record import Labelled, Record, Settings, Steps, VideoScore
from procbench.tracks.inputs import Trial, blind, true_steps
from procbench.tracks.reference import reference_trials
from procbench.tracks.track import Track


@dataclass(frozen=True)
class Answer:
    """What a method returned, once the track has accepted it."""

    prediction: Prediction
    procedure: tuple[int, ...] | None = None
    """None where the method gave none."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scored:
    """An answer with its scores: the part of a record that a track decides."""

    prediction: Prediction
    scores: dict[str, float]
    videos: tuple[VideoScore, ...]
    clusters: int = 0
    procedure: tuple[int, ...] = ()
    procedure_inferred: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SettingLists:
    """The values that a run asks for. Each track combines those that apply to it."""

    steps: tuple[Steps, ...] = ()
    seen: tuple[str, ...] = ()
    labelled: tuple[Labelled, ...] = ()
    folds: int | None = None
    normalize: str = "center"


class TrackProtocol(Track):
    """A unit is `score(trial, run(method, give(trial)))`.

    On a track with folds, each fold is such a unit, and `pool` joins their answers for one more
    `score`.
    """

    method_class: ClassVar[type[Any]]
    own_flags: ClassVar[tuple[str, ...]] = ()
    """The fields of `SettingLists` that some other track doesn't read."""
    fewest_videos: ClassVar[int] = 1
    scoring_reads_features: ClassVar[bool] = False
    first_scorer: ClassVar[Mapping[str, str]] = {}
    """The `scorer()` of procbench 0.1.0, whose records don't state theirs."""

    give: Callable[..., Any]
    """From a trial, a `device` and a `report` function to what the method is given.

    A change to this function's file, or to a file that it imports, runs methods again. So it lives
    apart from the scoring, where a change only rescores.
    """

    @abstractmethod
    def settings(self, asked: SettingLists) -> list[Settings]:
        """One for each row of results."""

    @abstractmethod
    def told(self, method: type[Any], settings: Settings) -> tuple[str, ...]:
        """What a method is given that comes from the labels."""

    def takes(self, method: type[Any]) -> bool:
        """Whether a method of this class can be registered for the track."""
        return issubclass(method, self.method_class)

    def is_asked_for(self, asked: SettingLists) -> bool:
        """Whether a run's methods go to this track, whichever they are registered for."""
        return False

    def refusal(self, method: type[Any], settings: Settings) -> str | None:
        """Why a method of this class can't run under the settings."""
        if settings.steps == "auto" and not getattr(method, "chooses_steps", False):
            return "it can't choose the number of steps, so it has no row for --steps auto"
        return None

    def can_add(self, metric: MetricSpec) -> bool:
        """Whether a registered metric applies to what methods answer here."""
        return metric.track == self.name and not metric.named

    def unfit(self, task: Task) -> str | None:
        """Why no method of this track can be scored on the task."""
        if not true_steps(task):
            return "its labels hold only background"
        if len(task.videos) < self.fewest_videos:
            number = "two" if self.fewest_videos == 2 else self.fewest_videos
            return f"{self.name} needs {number} videos"
        return None

    def folds(self, task: Task, settings: Settings) -> range:
        """The folds to test. Empty where a method answers for the whole task at once."""
        return range(0)

    def fold_settings(self, settings: Settings) -> Settings:
        """Only the settings on which one fold's answer depends, so that runs can share it."""
        return settings

    def run(self, method: Method, given: Any, name: str) -> Answer:
        """Call a method, and check its answer."""
        with end_forked_children():
            returned = self._call(method, given)
        return self.accept(returned, given, name)

    def accept(self, returned: Any, given: Any, name: str) -> Answer:
        """What the method `name` returned, or a `MethodError` that says which rule it broke."""
        try:
            return self._check(returned, given)
        except (TypeError, ValueError) as error:
            raise MethodError(f"{name} broke the {self.name} protocol. {error}") from None

    def pool(self, trial: Trial, folds: Sequence[Answer]) -> Answer:
        """Join the answers for the folds of a task."""
        raise NotImplementedError(f"The {self.name} track has no folds.")

    @abstractmethod
    def score(self, trial: Trial, answer: Answer, extra_metrics: Sequence[str] = ()) -> Scored:
        """The track's own metrics and the registered ones that are named."""

    def rescore(self, record: Record, task: Task, prediction: Prediction) -> Record:
        videos = blind(task, record.settings.normalize, features=None)
        trial = Trial(task, videos, record.settings, record.seed)
        scored = self._score_saved(trial, Answer(prediction, record.procedure))
        new = {"scores": scored.scores, "clusters": scored.clusters, "videos": scored.videos}
        return record.model_copy(update={**new, "steps": tuple(task.steps)})

    def _score_saved(self, trial: Trial, answer: Answer) -> Scored:
        """The trial has no features, and nothing has checked the answer."""
        return self.score(trial, answer)

    @cached_property
    def input_code(self) -> str | None:
        """A hash of the code that decides what a method is given. None if it can't be known."""
        return source_digest(self.give)

    @cached_property
    def scoring_code(self) -> str | None:
        """A hash of the code that scores an answer. None if it can't be known."""
        return source_digest(type(self))

    def scorer(self) -> Mapping[str, str]:
        return self._scorer

    def scorer_of(self, record: Record) -> Mapping[str, str]:
        return record.scorer or self.first_scorer

    @cached_property
    def _scorer(self) -> dict[str, str]:
        values: dict[str, list[str]] = {}
        for trial in reference_trials(self.settings(SettingLists())[0], self.folds):
            given = self.give(trial)
            answer = self.accept(self._reference_answer(given), given, "The reference")
            for metric, value in self.score(trial, answer).scores.items():
                # The last digits may differ from one processor to another.
                values.setdefault(metric, []).append(f"{value:.7f}")
        return {metric: digest(scores)[:6] for metric, scores in values.items()}

    def _describe_steps(self, settings: Settings) -> str:
        if settings.steps is None:
            return "true K"
        if settings.steps == "auto":
            return "K not given"
        if isinstance(settings.steps, str):
            return f"K = {settings.steps} of the true K"
        return f"K = {settings.steps}"

    @abstractmethod
    def _call(self, method: Any, given: Any) -> Any: ...

    @abstractmethod
    def _check(self, returned: Any, given: Any) -> Answer:
        """Raises a ValueError that says what is wrong."""

    @abstractmethod
    def _reference_answer(self, given: Any) -> Any:
        """A fixed, partly right answer to a reference trial. Changing it changes `scorer()`."""

"""The unit of work: what passes to a worker, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from procbench.cache.code import Code
from procbench.cache.store import library_versions
from procbench.contracts.data import Task
from procbench.contracts.method import Method
from procbench.planning.resolve import DataAddress
from procbench.results.prediction import Prediction, prediction_digest
from procbench.results.record import Record, UnitInfo
from procbench.results.scrubbing import scrub_text
from procbench.tracks import TRACKS
from procbench.tracks.protocol import Scored, TrackProtocol

Status = Callable[[str], None]
"""Hears "" when the method starts, and then a few words at each epoch."""

Curves = dict[str, tuple[tuple[int, float], ...]]

TRACED = "+trace"
"""Ends the key of a record whose curves hold the scores of each epoch."""


@dataclass(frozen=True)
class Finished:
    record: Record
    prediction: Prediction | None = None
    traceback: str = ""
    where: str = ""
    """The cluster's worker on which it failed."""


@dataclass(frozen=True)
class Predict:
    """Call the method, and score its answer."""


@dataclass(frozen=True)
class Pool:
    """Join the finished folds of a task, and score them as one."""

    folds: tuple[Finished, ...]


@dataclass(frozen=True)
class Rescore:
    """Score a saved prediction again."""

    saved: Finished


@dataclass(frozen=True, kw_only=True)
class Unit:
    """One method, with its parameters and settings, on one task with one seed."""

    info: UnitInfo
    method: str | Method
    params: dict[str, Any] = field(default_factory=dict)
    code: Code = field(default_factory=Code)
    """The method's files, on the machine that holds this unit."""
    data: DataAddress | Task
    device: str = "auto"
    metrics: tuple[str, ...] = ()
    """The registered metrics to add to the track's own."""
    trace: bool = False
    force_id: str | None = None
    """Its run's `Execution.force_id`."""
    input_code: str | None = None
    """The planner's `track.input_code`, which is part of the key."""
    folds: tuple[UnitInfo, ...] = ()
    """On a track with folds, the method runs once for each, and this unit pools them."""
    operation: Predict | Pool | Rescore = field(default_factory=Predict)

    @property
    def key(self) -> str:
        return self.info.key

    @property
    def track(self) -> TrackProtocol:
        return TRACKS[self.info.track]

    @property
    def runs_method(self) -> bool:
        return isinstance(self.operation, Predict)

    def fold_units(self) -> list["Unit"]:
        return [replace(self, info=fold, folds=(), metrics=()) for fold in self.folds]

    def failure(self, error: str, traceback: str = "") -> Finished:
        version = self.info.settings.format_version
        record = Record(**vars(self.info), format_version=version, error=scrub_text(error))
        return Finished(record, traceback=traceback)


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """What was noted while a method ran."""

    seconds: float = 0.0
    peak_memory_mb: float | None = None
    device: str = "cpu"
    versions: dict[str, str] = field(default_factory=library_versions)
    curves: Curves = field(default_factory=dict)
    traced: bool = False
    imports: dict[str, str] = field(default_factory=dict)
    """What the method imported besides the files of its `source`."""


def finish(
    info: UnitInfo,
    steps: Sequence[str],
    scored: Scored,
    measured: Measurements,
    pooled_scores: dict[str, float] | None = None,
) -> Finished:
    """Build the record of a finished unit. `steps` are the names of the task's true steps."""
    track = TRACKS[info.track]
    info = replace(info, method=info.method.model_copy(update={"imports": measured.imports}))
    known = vars(replace(info, key=info.key + TRACED) if measured.traced else info)
    record = Record(
        **known,
        format_version=info.settings.format_version,
        scores=scored.scores,
        pooled_scores=pooled_scores or {},
        steps=tuple(steps),
        clusters=scored.clusters,
        procedure=scored.procedure,
        procedure_inferred=scored.procedure_inferred,
        notes=tuple(map(scrub_text, scored.notes)),
        videos=scored.videos,
        prediction=prediction_digest(scored.prediction),
        scoring_code=track.scoring_code,
        scorer=dict(track.scorer()),
        curves=measured.curves,
        seconds=round(measured.seconds, 4),
        peak_memory_mb=measured.peak_memory_mb,
        device=measured.device,
        versions=measured.versions,
    )
    return Finished(record, scored.prediction)

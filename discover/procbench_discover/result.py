"""All that is known about one job's recordings, from which every file is written."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel

from procbench_discover.deviations import Deviation, find_deviations
from procbench_discover.procedure import Procedure
from procbench_discover.time_study import TimeStudy, study_people, study_times
from procbench_discover.variation import CycleTable, Variation, find_variation


class Run(BaseModel, frozen=True, defer_build=True):
    """How a procedure was found. The fields are keys of procedure.json."""

    name: str
    """The task's name."""
    method: str
    params: dict[str, str]
    max_steps: int
    seed: int
    features: str
    synthetic: bool
    notes: list[str]
    fps: float | None = None
    segment_rows: int | None = None
    exports: list[str] = []
    applied_from: str | None = None
    """For the output of `apply`, the name of the procedure."""


@dataclass(frozen=True)
class Result:
    run: Run
    procedure: Procedure
    reference: Procedure | None = None
    """For the output of `apply`, the recordings that the procedure was found in."""

    @cached_property
    def usual(self) -> CycleTable:
        """The cycles that say how the job is usually done."""
        return CycleTable.of((self.reference or self.procedure).cycles, len(self.procedure.steps))

    @cached_property
    def variation(self) -> Variation:
        return find_variation(self.usual)

    @cached_property
    def deviations(self) -> dict[str, list[Deviation]]:
        return find_deviations(self.procedure, self.reference)

    @cached_property
    def times(self) -> TimeStudy:
        return study_times(self.procedure)

    @cached_property
    def people(self) -> dict[str, TimeStudy]:
        return study_people(self.procedure)

"""The unit of work: what passes to a worker, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from procbench.contracts.data import Task
from procbench.contracts.method import (
    Method,
)
from procbench.planning.resolve import DataAddress
from procbench.results.prediction import Prediction
from procbench.results.record import Record
from procbench.results.scrubbing import scrub_text

Status = Callable[[str], None]
"""Hears "" when the method starts, and then a few words at each epoch."""


@dataclass(frozen=True)
class Finished:
    record: Record
    prediction: Prediction | None = None
    traceback: str = ""
    where: str = ""
    """The cluster's worker on which it failed."""


@dataclass(frozen=True)
class Unit:
    record: Record
    """Says what to run, and has no scores yet."""
    method: str | Method
    params: dict[str, Any]
    data: DataAddress | Task
    device: str = "auto"
    metrics: tuple[str, ...] = ()
    trace: bool = False
    parts: tuple[Finished, ...] = ()
    """Work already done, which only needs scoring: the folds of a task, or its saved prediction."""

    @property
    def key(self) -> str:
        """The record's key as this unit needs it: a traced record also serves one that isn't."""
        return self.record.key if self.trace else self.record.key.removesuffix("+trace")

    def failure(self, error: str, traceback: str = "") -> Finished:
        record = self.record.model_copy(update={"error": scrub_text(error), "scores": {}})
        return Finished(record, traceback=traceback)

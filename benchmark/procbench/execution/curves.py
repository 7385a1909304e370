"""The losses that a method reports by epoch and, when it is traced, the scores of each epoch."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isfinite
from statistics import fmean
from typing import Any

from procbench.contracts.method import Epoch
from procbench.planning.unit import Curves, Status
from procbench.tracks.protocol import Answer

_LOSS = "/loss"


@dataclass
class EpochLog:
    """A method's `task.report`. It holds no truth: answers by epoch are scored afterwards."""

    status: Status
    accept: Callable[[Any], Answer] | None = None
    """Checks an epoch's answer. Without it, the method isn't asked for any."""
    _points: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    _answers: list[tuple[str, int, Answer]] = field(default_factory=list)

    def __call__(self, epoch: Epoch) -> None:
        self.status(f"{epoch.stage} {epoch.number}/{epoch.total}")
        if epoch.loss is not None and isfinite(epoch.loss):
            self._points[f"{epoch.stage}{_LOSS}"][int(epoch.number)] = _shortened(epoch.loss)
        if self.accept and epoch.predict:
            self._answers.append((epoch.stage, int(epoch.number), self.accept(epoch.predict())))

    def curves(self, score: Callable[[Answer], dict[str, float]]) -> Curves:
        for stage, number, answer in self._answers:
            for metric, value in score(answer).items():
                self._points[f"{stage}/{metric}"][number] = value
        return {name: tuple(points.items()) for name, points in self._points.items()}


def only_losses(curves: Curves) -> Curves:
    return {name: curve for name, curve in curves.items() if name.endswith(_LOSS)}


def mean_curves(folds: Sequence[Curves]) -> Curves:
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for curves in folds:
        for name, curve in curves.items():
            for epoch, value in curve:
                values[name][epoch].append(value)
    return {
        name: tuple((epoch, _shortened(fmean(at_epoch))) for epoch, at_epoch in curve.items())
        for name, curve in values.items()
    }


def _shortened(value: float) -> float:
    """Six digits keep records small."""
    return float(f"{value:.6g}")

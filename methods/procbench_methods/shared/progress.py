"""Reports the losses of a cached step, whether it runs or is reused."""

from collections.abc import Callable
from dataclasses import dataclass

from procbench import Epoch, Floats


@dataclass
class LossReporter:
    """Reports each loss that it is called with as the next epoch of one stage."""

    report: Callable[[Epoch], None]
    stage: str
    total: int
    reported: int = 0

    def __call__(self, loss: float) -> None:
        self.reported += 1
        self.report(Epoch(self.stage, self.reported, self.total, loss))

    def report_remaining(self, losses: Floats) -> None:
        """Report those of the step's losses that it didn't report itself: all, on a cache hit."""
        for loss in losses[self.reported :]:
            self(float(loss))

"""What a stored record keeps when a later run, on other tasks or seeds, meets the same unit."""

from typing import Any

from procbench.results.record import Record


def refreshed(stored: Record, planned: Record) -> Record:
    """A reused record, brought up to date on the run around it."""
    update = {"dataset": planned.dataset, "method": planned.method, **_widest_run(stored, planned)}
    return stored.model_copy(update=update)


def replacing(stored: Record | None, new: Record) -> Record:
    """A record made again. If the answer is the same, it keeps what else was known of it."""
    if stored is None or new.error is not None or stored.prediction != new.prediction:
        return new
    update = _widest_run(stored, new)
    if stored.procedure == new.procedure:
        update["scores"] = stored.scores | new.scores
    # Pooled scores cover the other tasks too, whose predictions a run as wide may have changed.
    if _narrower(new, stored):
        update["pooled_scores"] = stored.pooled_scores
    return new.model_copy(update=update)


def _widest_run(stored: Record, new: Record) -> dict[str, Any]:
    run, suite = stored if _narrower(new, stored) else new, new if new.suite else stored
    update = {"cohort": run.cohort, "seeds": run.seeds, "command": run.command}
    return {**update, "suite": suite.suite, "rank_by": suite.rank_by}


def _narrower(new: Record, stored: Record) -> bool:
    within = new.cohort.items() <= stored.cohort.items() and new.seeds <= stored.seeds
    return within and (new.cohort, new.seeds) != (stored.cohort, stored.seeds)

"""What a stored record keeps when a later run, on other tasks or seeds, meets the same unit."""

from typing import Any

from procbench.results.record import Record, UnitInfo


def refreshed(stored: Record, planned: UnitInfo) -> Record:
    """A reused record, brought up to date on the run around it."""
    # What the method imported and read stays as it was when it ran.
    method = stored.method.model_copy(
        update={"baseline": planned.method.baseline, "tuned_on": planned.method.tuned_on}
    )
    update = {"dataset": planned.dataset, "method": method, **_widest_run(stored, planned)}
    return stored.model_copy(update=update)


def replacing(stored: Record | None, new: Record) -> Record:
    """A record made again. If the answer is the same, it keeps what else was known of it."""
    if stored is None or new.error is not None:
        return new
    if (stored.prediction, stored.submission) != (new.prediction, new.submission):
        return new
    update = _widest_run(stored, new)
    same_scorer = new.scoring_code is not None and stored.scoring_code == new.scoring_code
    if same_scorer and stored.procedure == new.procedure:
        update["scores"] = stored.scores | new.scores
        update["pooled_scores"] = stored.pooled_scores | new.pooled_scores
    return new.model_copy(update=update)


def is_narrower(run: Record | UnitInfo, other: Record | UnitInfo) -> bool:
    """Whether `other` covers all the tasks and seeds of `run`, and more."""
    within = run.cohort.items() <= other.cohort.items() and run.seeds <= other.seeds
    return within and (run.cohort, run.seeds) != (other.cohort, other.seeds)


def _widest_run(stored: Record, new: Record | UnitInfo) -> dict[str, Any]:
    widest = stored if is_narrower(new, stored) else new
    from_suite = new if new.suite else stored
    return {
        "cohort": widest.cohort,
        "seeds": widest.seeds,
        "command": widest.command,
        "suite": from_suite.suite,
        "rank_by": from_suite.rank_by,
    }

"""Saves rows that are made whole: a search, or outside predictions and their baselines."""

import logging
from collections.abc import Sequence
from pathlib import Path

from procbench.contracts.data import Task
from procbench.errors import MethodError
from procbench.execution.evaluate import Evaluator
from procbench.execution.reuse import has_current_scores
from procbench.planning.keys import with_key
from procbench.planning.methods import ChosenMethod
from procbench.planning.plan import free_baselines
from procbench.planning.unit import Finished, Unit
from procbench.results import store
from procbench.results.outcome import Result, average
from procbench.results.record import Record, Settings, UnitInfo
from procbench.tracks import TRACKS

log = logging.getLogger("procbench")


def save_row(out: Path, row: Sequence[Finished]) -> list[Record]:
    """Save a submission or a search whole, in place of earlier ones. Returns those it replaces."""
    store.prepare_folder(out)
    records = [unit.record for unit in row]
    earlier = _replaced_records(out, records[0])
    for unit in row:
        store.save_unit(out, unit.record, unit.prediction)
    for path in earlier.keys() - {store.record_path(out, record) for record in records}:
        store.delete_record(path)
    return list(earlier.values())


def save_submission(out: Path, submission: Sequence[Finished]) -> None:
    """Save one record for each task, in place of earlier submissions for the same row."""
    earlier = save_row(out, submission)
    if earlier:
        tasks = ", ".join(sorted({record.task for record in earlier}))
        name = earlier[0].method.name
        log.warning("These predictions replace the earlier ones named %s, on %s.", name, tasks)


def _replaced_records(out: Path, new: Record) -> dict[Path, Record]:
    """All records of this row's other submissions that share a task's videos with it."""
    replaced = {}
    for path, record in store.records_by_path(store.method_folder(out, new)).items():
        shares_task = any(new.cohort.get(task) == own for task, own in record.cohort.items())
        if _row(record) == _row(new) and shares_task and record.submission != new.submission:
            replaced[path] = record
    return replaced


def _row(record: Record) -> tuple[object, ...]:
    method = record.method
    return method.outside, method.search, method.params, method.variant, record.settings


def save_baselines(
    out: Path, tasks: Sequence[Task], submission: Sequence[Record], metrics: tuple[str, ...]
) -> list[Result]:
    """Score the baselines on the videos that a submission covers."""
    results = []
    for baseline in free_baselines([TRACKS[submission[0].track]]):
        records = []
        for task, beside in zip(tasks, submission, strict=True):
            records.append(_save_baseline(out, _baseline_unit(baseline, task, beside, metrics)))
        results.append(average(records, [task.name for task in tasks], seeds=1))
    return results


def _baseline_unit(
    baseline: ChosenMethod, task: Task, beside: Record, metrics: tuple[str, ...]
) -> Unit:
    method = baseline.build({})
    info = UnitInfo(
        track=beside.track,
        method=baseline.describe(method),
        dataset=beside.dataset,
        settings=Settings(steps=beside.settings.steps, normalize="center"),
        task=task.name,
        seed=0,
        cohort=beside.cohort,
        command=beside.command,
    )
    info = with_key(info, baseline.track.input_code)
    return Unit(
        info=info, method=method, code=baseline.code, data=task, device="cpu", metrics=metrics
    )


def _save_baseline(out: Path, unit: Unit) -> Record:
    finished = Evaluator().run(unit, lambda text: None)
    record = finished.record
    if record.error is not None:
        raise MethodError(f"The baseline {record.method.name} failed: {record.error}")
    # One that a run has already saved may know of more seeds and tasks, so it stays if it can.
    stored = store.read_record(store.record_path(out, record))
    stands = (
        stored is not None
        and stored.key == record.key
        and has_current_scores(stored)
        and record.scores.items() <= stored.scores.items()
    )
    if not stands:
        store.save_unit(out, record, finished.prediction)
    return record

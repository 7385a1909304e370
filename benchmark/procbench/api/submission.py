"""Saves rows that are made whole: a search, or outside predictions and their baselines."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from procbench.cache.digest import digest
from procbench.contracts.data import Task
from procbench.errors import InputError, MethodError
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


def save_row(out: Path, row: Sequence[Finished]) -> None:
    """Save a submission or a search whole, in place of earlier ones."""
    store.prepare_folder(out)
    earlier = _earlier_records(out, row[0].record)
    for unit in row:
        store.save_unit(out, unit.record, unit.prediction)
    for path in earlier.keys() - {store.record_path(out, unit.record) for unit in row}:
        store.delete_record(path)


def save_submission(
    out: Path, submission: Sequence[Finished], *, keep_other_seeds: bool
) -> list[Record]:
    """Save one seed's record for each task, and return them as they were saved."""
    store.prepare_folder(out)
    first = submission[0].record
    # Jobs that each score one seed may end together.
    with FileLock(out / ".submission.lock"):
        earlier = list(_earlier_records(out, first).values())
        kept = [record for record in earlier if keep_other_seeds and record.seed != first.seed]
        row = _joined(submission, kept) if kept else submission
        save_row(out, row)
    changed = [record for record in earlier if record.submission != row[0].record.submission]
    lost = sorted({record.task for record in changed if record not in kept})
    if lost:
        name, tasks = first.method.name, ", ".join(lost)
        log.warning("These predictions replace the earlier ones named %s, on %s.", name, tasks)
    return [unit.record for unit in row[: len(submission)]]


def _joined(submission: Sequence[Finished], other_seeds: Sequence[Record]) -> list[Finished]:
    """A new seed and the earlier ones as one submission. Their predictions stay where they are."""
    first = submission[0].record
    for record in other_seeds:
        if (record.cohort, record.dataset.options) != (first.cohort, first.dataset.options):
            raise InputError(
                f"Seed {record.seed} of {first.method.name} covers other videos or has other "
                "options, so this seed can't join its row. Use another --name, or start the row "
                "again by scoring without --seed."
            )
    units = [*submission, *(Finished(_naming_its_seed(record)) for record in other_seeds)]
    content = sorted(_content(unit.record) for unit in units)
    shared = {
        "submission": digest(first.cohort, first.dataset.options, content),
        "seeds": len({unit.record.seed for unit in units}),
    }
    return [replace(unit, record=unit.record.model_copy(update=shared)) for unit in units]


def _naming_its_seed(record: Record) -> Record:
    """Without the flag, its command would replace the other seeds."""
    flag = f" --seed {record.seed}"
    if not record.command or record.command.endswith(flag):
        return record
    return record.model_copy(update={"command": record.command + flag})


def _content(record: Record) -> tuple[int, str, str, str]:
    return record.seed, record.task, record.cohort[record.task].labels, record.prediction or ""


def _earlier_records(out: Path, new: Record) -> dict[Path, Record]:
    """All records of this row's submissions that share a task's videos with the new one."""
    earlier = {}
    for path, record in store.records_by_path(store.method_folder(out, new)).items():
        shares_task = any(new.cohort.get(task) == own for task, own in record.cohort.items())
        if _row(record) == _row(new) and shares_task:
            earlier[path] = record
    return earlier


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

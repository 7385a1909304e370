"""When a saved unit can stand for a planned one.

A saved prediction stands while its key is the planned one, and what the method imported as it ran
is unchanged. Its scores stand while the scoring code is also the same; otherwise they are taken
again from the prediction.
"""

from dataclasses import replace
from pathlib import Path

from procbench.contracts.specs import MetricSpec
from procbench.planning.unit import TRACED, Finished, Rescore, Unit
from procbench.registry.plugins import uncontested
from procbench.results import store
from procbench.results.record import Record
from procbench.tracks import TRACKS


def reuse(folder: Path, unit: Unit) -> Finished | Unit | None:
    """The saved unit if it stands, a unit that rescores it, or None if the method must run."""
    path = store.record_path(folder, unit.info)
    record = store.read_record(path)
    if record is None or not _same_work(record, unit):
        return None
    prediction_file = path.with_suffix(".npz")
    prediction = store.prediction_at(prediction_file, record)
    is_fold = unit.info.fold is not None
    if prediction is None:
        # A record may be shared without its prediction, but a damaged one is made again.
        needed = is_fold or unit.metrics or not has_current_scores(record)
        if needed or prediction_file.exists():
            return None
    store.forget_failure(path)
    if is_fold:
        # Pooling scores a fold's prediction, and doesn't read its scores.
        return Finished(record, prediction)
    saved = Finished(store.refresh(folder, record, unit.info), prediction)
    # No hash covers the code of added metrics, so they are always taken again.
    metrics = tuple(dict.fromkeys([*unit.metrics, *_added_metrics(record)]))
    if prediction is None or (has_current_scores(record) and not metrics):
        return saved
    return replace(unit, operation=Rescore(saved), metrics=metrics)


def has_current_scores(record: Record) -> bool:
    code = record.scoring_code
    return code is not None and code == TRACKS[record.track].scoring_code


def has_current_trace(record: Record) -> bool:
    return record.key.endswith(TRACED) and has_current_scores(record)


def _same_work(record: Record, unit: Unit) -> bool:
    if record.key.removesuffix(TRACED) != unit.key:
        return False
    if unit.trace and not has_current_trace(record):
        return False
    if unit.device not in ("auto", record.device):
        return False
    return unit.code.still_has(record.method.imports)


def _added_metrics(record: Record) -> list[str]:
    """The metrics that earlier runs added to the record, as far as they are still installed."""
    added = record.scores.keys() - TRACKS[record.track].metrics
    return [spec.name for spec in uncontested(MetricSpec) if spec.name in added]

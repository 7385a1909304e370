"""The three things that a unit can do with its task: predict, pool and rescore."""

from functools import partial

from procbench.cache.code import merged_imports
from procbench.cache.generators import seeded_generators
from procbench.cache.imports import running
from procbench.cache.named_files import named_paths
from procbench.cache.step_files import bar_reuse_if_not_named, watching_steps, with_unwatched_reader
from procbench.cache.stopwatch import stopwatch
from procbench.contracts.data import Task
from procbench.contracts.method import Method
from procbench.execution.curves import EpochLog, mean_curves, only_losses
from procbench.execution.machine import peak_memory_mb, reset_peak_memory
from procbench.execution.reuse import has_current_trace
from procbench.planning.unit import Finished, Measurements, Status, Unit, finish
from procbench.results.record import Record
from procbench.tracks.inputs import Trial, blind
from procbench.tracks.protocol import Answer


def predict(unit: Unit, task: Task, method: Method, device: str, status: Status) -> Finished:
    track, name = unit.track, unit.info.method.name
    trial = _trial(unit, task, features="features" in unit.info.method.needs)
    epochs = EpochLog(status)
    given = track.give(trial, device=device, report=epochs)
    if unit.trace:
        epochs.accept = partial(track.accept, given=given, name=name)
    named = list(named_paths(method))  # One that it stores as it runs is no part of the key.
    reset_peak_memory()
    with seeded_generators(task.name, trial.seed, trial.fold), running(unit.code.file):
        with watching_steps() as step_paths, stopwatch() as watch:
            answer = track.run(method, given, name)
        seconds = watch.seconds
    imports = unit.code.other_imports()
    imports |= bar_reuse_if_not_named(step_paths, named, name, unit.code.source)
    measured = Measurements(
        seconds=seconds,
        peak_memory_mb=peak_memory_mb(),
        device=device,
        curves=epochs.curves(lambda earlier: track.score(trial, earlier, unit.metrics).scores),
        traced=unit.trace,
        imports=unit.info.method.imports | imports,
    )
    return finish(unit.info, task.steps, track.score(trial, answer, unit.metrics), measured)


def pool(unit: Unit, task: Task, folds: tuple[Finished, ...]) -> Finished:
    trial = _trial(unit, task, features=True)
    answer = unit.track.pool(trial, [_saved_answer(fold) for fold in folds])
    each = [_saved_measurements(fold.record) for fold in folds]
    traced = all(fold.traced for fold in each)
    curves = mean_curves([fold.curves for fold in each])
    measured = Measurements(
        seconds=sum(fold.seconds for fold in each),
        peak_memory_mb=max(fold.peak_memory_mb or 0 for fold in each) or None,
        device=each[0].device,
        versions=each[0].versions,
        curves=curves if traced else only_losses(curves),
        traced=traced,
        imports=merged_imports(fold.imports for fold in each),
    )
    return finish(unit.info, task.steps, unit.track.score(trial, answer, unit.metrics), measured)


def rescore(unit: Unit, task: Task, saved: Finished) -> Finished:
    trial = _trial(unit, task, features=True)
    scored = unit.track.score(trial, _saved_answer(saved), unit.metrics)
    return finish(unit.info, task.steps, scored, _saved_measurements(saved.record))


def _trial(unit: Unit, task: Task, *, features: bool) -> Trial:
    info = unit.info
    fingerprint = info.cohort[info.task].features if features else None
    videos = tuple(map(with_unwatched_reader, blind(task, info.settings.normalize, fingerprint)))
    return Trial(task, videos, info.settings, info.seed, info.fold)


def _saved_answer(saved: Finished) -> Answer:
    assert saved.prediction is not None
    record = saved.record
    procedure = None if record.procedure_inferred else record.procedure
    return Answer(saved.prediction, procedure, record.notes)


def _saved_measurements(record: Record) -> Measurements:
    # The answers of earlier epochs aren't saved, so another scorer can't redo their scores.
    traced = has_current_trace(record)
    return Measurements(
        seconds=record.seconds,
        peak_memory_mb=record.peak_memory_mb,
        device=record.device,
        versions=record.versions,
        curves=record.curves if traced else only_losses(record.curves),
        traced=traced,
        imports=record.method.imports,
    )

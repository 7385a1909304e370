"""Saves outside predictions for the leaderboard, with the trivial baselines on the same videos."""

from collections.abc import Sequence
from pathlib import Path

from procbench.cache.steps import library_versions
from procbench.contracts.data import Task
from procbench.contracts.method import Discovery
from procbench.errors import MethodError
from procbench.execution.evaluate import Workbench
from procbench.planning.plan import free_baselines, keyed
from procbench.planning.unit import Unit
from procbench.results import store
from procbench.results.outcome import Result, average
from procbench.results.prediction import Prediction, prediction_digest
from procbench.results.record import Record, Settings


def save_outside(
    out: Path,
    tasks: Sequence[Task],
    records: Sequence[Record],
    answers: Sequence[Discovery],
    metrics: tuple[str, ...],
) -> list[Result]:
    """Returns the baselines' results."""
    store.prepare_folder(out)
    for record, answer in zip(records, answers, strict=True):
        prediction = Prediction(answer.labels)
        facts = {"prediction": prediction_digest(prediction), "versions": library_versions()}
        store.save_unit(out, record.model_copy(update=facts), prediction)
    results = []
    for floor in free_baselines({"discovery"}):
        method, scored = floor.build({}), []
        for task, record in zip(tasks, records, strict=True):
            blank = Record(
                **record.model_dump(
                    include={"track", "dataset", "task", "seed", "cohort", "command"}
                ),
                method=floor.describe(method),
                settings=Settings(steps=record.settings.steps, normalize="center"),
            )
            unit = Unit(keyed(blank), method, {}, task, "cpu", metrics)
            finished = Workbench().run(unit, lambda text: None)
            if finished.record.error is not None:
                raise MethodError(f"The baseline {floor.spec.name} failed: {finished.record.error}")
            # One that a run has already saved may know of more seeds and tasks.
            stored = store.read_record(store.record_path(out, blank))
            if stored is None or stored.key != unit.key or not set(metrics) <= set(stored.scores):
                store.save_unit(out, finished.record, finished.prediction)
            scored.append(finished.record)
        results.append(average(scored, [task.name for task in tasks], 1))
    return results

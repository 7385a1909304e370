"""`procbench tune`, from Python."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from procbench.api.submission import save_row
from procbench.cache.steps import forcing
from procbench.contracts.data import Dataset
from procbench.contracts.method import Method
from procbench.errors import InputError, unknown
from procbench.execution.devices import check_device
from procbench.execution.runner import Execution, Progress, execute
from procbench.planning.grids import CheckedGrid, Grid
from procbench.planning.methods import choose_method
from procbench.planning.plan import Plan, make_plan
from procbench.planning.request import Request, make_request
from procbench.planning.resolve import choose_data
from procbench.planning.unit import Finished, Unit
from procbench.results import store
from procbench.results.choosing import choose, tuned_row
from procbench.results.outcome import Outcome, average
from procbench.results.provenance import tune_command
from procbench.results.record import Record, Search


def tune(
    method: str | Method | type[Method],
    dataset: str | Dataset = "demo",
    *,
    grid: Mapping[str, Any],
    validate: str | Sequence[str] | None = None,
    metric: str | None = None,
    data: str | Path | None = None,
    tasks: str | Sequence[str] | None = None,
    steps: int | str | None = None,
    seen: int | str | None = None,
    labelled: int | str | None = None,
    seeds: int = 1,
    folds: int | None = None,
    params: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    normalize: str = "center",
    metrics: str | Sequence[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    device: str = "auto",
    timeout: float | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Outcome:
    """Search a grid of parameters on some tasks, and score the winner on the others.

    No task's labels have a say in the parameters that it is scored with.

    Args:
        method: A registered name, "path/to/file.py:Class", a method class, or an instance of one.
        dataset: A registered name, or a `Dataset`. It needs two tasks or more.
        grid: A list of values for each parameter. Every combination is tried, and of equal ones
            the first wins.
        validate: The tasks that choose. They are left out of the result. By default, each task is
            scored with the parameters that do best on all the others.
        metric: The one that chooses, by its mean over seeds and tasks. By default, the one that
            ranks the track's table.
        data: The dataset's folder. By default, `data_folder(dataset)`.
        tasks: Score only these tasks. Without `validate`, only they choose.
        steps: One value, as in `run`.
        seen: One value, as in `run`.
        labelled: One value, as in `run`.
        seeds: Run seeds 0 to `seeds` - 1, for each trial and for the result.
        folds: In completion and recognition, test only the first so many folds.
        params: The parameters that stay fixed.
        options: The dataset's options.
        normalize: What is done to each video's features, as in `run`.
        metrics: Registered metrics to add to the track's own.
        jobs: How many worker processes run at once.
        scheduler: The address of a Dask scheduler, whose workers then run the units.
        device: For methods that use torch: "auto", "cpu" or "cuda".
        timeout: The seconds that a method may take for one unit.
        out: The results folder. The trials go to its subfolder `.trials`. Without one, nothing is
            saved or reused.
        force: Run finished trials again, and their cached steps.

    Returns:
        One result, whose `search` tells what was chosen. If any unit fails, it is listed in
        `failed` and there is no result, as the winner of a part of the grid is another search's.

    Raises:
        InputError: An argument or the data is wrong, or no task is left to choose or to score.

    Example:
        >>> import procbench
        >>> grid = {"dimensions": [2, 16]}
        >>> outcome = procbench.tune("kmeans", "demo", grid=grid, validate="brew_coffee")
        >>> result = outcome.results[0]
        >>> "brew_coffee" in result.tasks, result.search["validation"]
        (False, ['brew_coffee'])
    """
    request = make_request(
        method=method,
        dataset=dataset,
        data=data,
        tasks=tasks,
        steps=steps,
        seen=seen,
        labelled=labelled,
        seeds=seeds,
        folds=folds,
        params=params,
        options=options,
        normalize=normalize,
        metrics=metrics,
    )
    folder = None if out is None else Path(out)
    how = Execution(out=folder, force=force, jobs=jobs, scheduler=scheduler, timeout=timeout)
    return tune_request(request, how, grid=grid, validate=validate, metric=metric, device=device)


def tune_request(
    request: Request,
    how: Execution,
    *,
    grid: Grid,
    validate: str | Sequence[str] | None,
    metric: str | None,
    device: str,
    progress: Progress | None = None,
) -> Outcome:
    """What `tune` and the command share."""
    _refuse_several(request)
    with forcing(how.force_id):  # This builds the method at each point, which may call `cached`.
        checked = CheckedGrid(choose_method(request.methods[0]), grid, request.params)
    planner = _TrialPlanner(request, checked.fixed, check_device(device))
    validation, scored = _split_tasks(request, validate)
    # The first point's plan on all tasks shows what can run, and refuses wrong input early.
    first = replace(request, tasks=(*validation, *scored), params=checked.fixed | checked.points[0])
    whole = make_plan([first], device=planner.device, baselines=False)
    _require_both_sides(whole, validation)
    example = next(iter(whole.units.values()))
    search = Search(
        grid=checked.recorded_values(),
        metric=_choosing_metric(example, metric),
        validation=validation,
    )

    trials_folder = None if how.out is None else how.out / store.TRIALS
    for_trials = replace(how, out=trials_folder)
    trials = execute(planner.plan(checked.points, validation or scored), for_trials, progress)
    trials = replace(trials, skipped=whole.skipped)
    if trials.failed:
        return replace(trials, results=[])
    scores = [result.tasks for result in trials.results]
    choices = {
        task: choose(task, checked.recorded_points, scores, search.metric)
        for task in _runnable_tasks(whole)
        if task in scored
    }
    places = {task: checked.recorded_points.index(it.params) for task, it in choices.items()}

    if validation:
        # All tasks have the same winner, which has yet to run on them.
        winner = checked.points[next(iter(places.values()))]
        final = execute(planner.plan([winner], scored), for_trials, progress)
        trials = replace(trials, ran=trials.ran + final.ran, reused=trials.reused + final.reused)
        if final.failed:
            return replace(trials, results=[], failed=final.failed)
        winners = final.results[0].records
    else:
        winners = [
            record
            for task, place in places.items()
            for record in trials.results[place].records
            if record.task == task
        ]

    cohort = {task: data for task, data in example.info.cohort.items() if task in scored}
    row = tuned_row(winners, search, choices, cohort, request.seeds, _command(example, search))
    outcome = replace(trials, results=[average(row, list(cohort), request.seeds)])
    if how.out is None:
        return outcome
    _save(how.out, winners, row)
    beside = planner.plan(checked.points[:1], scored, baselines=True).only_baselines()
    baselines = execute(beside, replace(how, force=False), progress)
    return replace(outcome, baselines=baselines.baselines, failed=baselines.failed)


@dataclass(frozen=True)
class _TrialPlanner:
    request: Request
    fixed: dict[str, Any]
    device: str

    def plan(
        self, points: Sequence[dict[str, Any]], tasks: Sequence[str], *, baselines: bool = False
    ) -> Plan:
        """One result for each point, in their order."""
        on_tasks = replace(self.request, tasks=tuple(tasks))
        requests = [replace(on_tasks, params=self.fixed | point) for point in points]
        return make_plan(requests, device=self.device, baselines=baselines, flags_checked=True)


def _refuse_several(request: Request) -> None:
    if len(request.methods) != 1 or str(request.methods[0]).lower() == "all":
        raise InputError("A search is for one method. Name it with --method.")
    for flag in ("steps", "seen", "labelled"):
        if len(getattr(request, flag)) > 1:
            raise InputError(f"A search takes one value of --{flag}. Run it once for each.")


def _split_tasks(
    request: Request, validate: str | Sequence[str] | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the validation tasks, and of those to score."""
    data = choose_data(request.dataset, request.data, request.options)
    validation = tuple(task.name for task in data.tasks(validate)) if validate else ()
    asked = [task.name for task in data.tasks(request.tasks)]
    return validation, tuple(task for task in asked if task not in validation)


def _runnable_tasks(plan: Plan) -> list[str]:
    return list(dict.fromkeys(unit.info.task for unit in plan.units.values()))


def _require_both_sides(plan: Plan, validation: Collection[str]) -> None:
    """There must be a task that chooses, and another one to score."""
    runnable = _runnable_tasks(plan)
    for skipped in plan.skipped:
        if not runnable or skipped["task"] in validation:
            where = skipped["task"] or skipped["dataset"]
            reason = skipped["reason"].rstrip(".")
            raise InputError(f"{skipped['method']} can't be tuned on {where}: {reason}.")
    why = "A task's own labels must not choose the parameters that it is scored with"
    if len(runnable) == 1:
        raise InputError(f"A search needs two tasks or more, and has only {runnable[0]}. {why}.")
    if all(task in validation for task in runnable):
        raise InputError(f"--validate leaves no task to score. {why}.")


def _choosing_metric(unit: Unit, metric: str | None) -> str:
    if metric is None:
        return unit.track.ranking_metric(unit.info.settings)
    if metric.lower() not in unit.track.rankable:
        raise unknown(f"metric that ranks {unit.track.name}", metric, unit.track.rankable)
    return metric.lower()


def _command(unit: Unit, search: Search) -> str:
    """Empty where the method or the data is an object, as for a run."""
    if not unit.info.command:
        return ""
    fixed = {name: it for name, it in unit.info.method.params.items() if name not in search.grid}
    info = replace(unit.info, method=unit.info.method.model_copy(update={"params": fixed}))
    return tune_command(info, str(unit.method), unit.metrics, search)


def _save(out: Path, winners: Sequence[Record], row: Sequence[Record]) -> None:
    units = [
        Finished(record, store.read_prediction(out / store.TRIALS, trial))
        for trial, record in zip(winners, row, strict=True)
    ]
    save_row(out, units)

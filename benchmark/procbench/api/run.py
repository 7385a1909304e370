"""`procbench run`, from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from procbench.cache.steps import forcing
from procbench.contracts.data import Dataset
from procbench.contracts.method import Method
from procbench.execution.devices import check_device
from procbench.execution.runner import Execution, Progress, execute
from procbench.planning.plan import Plan, make_plan
from procbench.planning.request import Request, make_request
from procbench.planning.suites import read_suite
from procbench.results.outcome import Outcome


def run(
    method: str | Method | type[Method] | Sequence[str | Method | type[Method]],
    dataset: str | Dataset = "demo",
    *,
    data: str | Path | None = None,
    tasks: str | Sequence[str] | None = None,
    steps: int | str | Sequence[int | str] | None = None,
    seen: int | str | Sequence[int | str] | None = None,
    labelled: int | str | Sequence[int | str] | None = None,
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
    """Run methods on a dataset, and score them.

    Methods and datasets that are given by name run in worker processes. If any is given as an
    object, all run in this one.

    Args:
        method: One or several of: a registered name, "all", "path/to/file.py:Class", a method
            class, or an instance of one.
        dataset: A registered name, or a `Dataset`.
        data: The dataset's folder. By default, `data_folder(dataset)`.
        tasks: Only these tasks.
        steps: K, a share of each task's true number such as "150%", or "auto" for the method to
            choose, with one result for each. By default, the true number.
        seen: In completion, how many of a video's steps are revealed, such as 2 or "40%", with one
            result for each. By default, 2.
        labelled: Run the recognition track, with this many training videos labelled, or "all", and
            one result for each.
        seeds: Run seeds 0 to `seeds` - 1.
        folds: In completion and recognition, test only the first so many folds.
        params: A name sets that parameter of every method that has it; "method.name" of one.
        options: The dataset's options.
        normalize: What is done to each video's features: "center", "zscore", "unit" or "none".
        metrics: Registered metrics to add to the track's own.
        jobs: How many worker processes run at once.
        scheduler: The address of a Dask scheduler, whose workers then run the units.
        device: For methods that use torch: "auto", "cpu" or "cuda".
        timeout: The seconds that a method may take for one unit.
        out: The results folder. Without one, nothing is saved or reused.
        force: Run finished units again, and their cached steps.

    Returns:
        The results. A unit that fails is listed in its `failed`, and doesn't stop the others.

    Raises:
        InputError: An argument or the data is wrong. No unit has run then.

    Example:
        >>> import procbench
        >>> outcome = procbench.run("uniform,constant", "demo", tasks="brew_coffee")
        >>> uniform, constant = outcome.results
        >>> uniform.metrics["jaccard"] > constant.metrics["jaccard"]
        True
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
    _, outcome = run_request(request, how, device=device)
    return outcome


def run_request(
    request: Request,
    how: Execution,
    *,
    device: str,
    suite: str | None = None,
    progress: Progress | None = None,
) -> tuple[Plan, Outcome]:
    """What `run` and the command share. With a `suite`, the request holds the flags beside it."""
    requests = [request] if suite is None else read_suite(suite, request)
    with forcing(how.force_id):  # Planning builds the methods, which may call `cached`.
        plan = make_plan(requests, device=check_device(device), baselines=how.out is not None)
    return plan, execute(plan, how, progress)

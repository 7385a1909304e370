"""Suites from Python: running one, and listing the data that it needs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from procbench.api.run import run_request
from procbench.errors import InputError
from procbench.execution.runner import Execution
from procbench.planning.request import Request, make_request
from procbench.planning.suites import read_suite
from procbench.results.outcome import Outcome


def run_suite(
    suite: str | Path,
    *,
    method: str | Sequence[str] | None = None,
    dataset: str | None = None,
    data: str | Path | None = None,
    tasks: str | Sequence[str] | None = None,
    steps: int | str | Sequence[int | str] | None = None,
    seen: int | str | Sequence[int | str] | None = None,
    labelled: int | str | Sequence[int | str] | None = None,
    seeds: int | None = None,
    folds: int | None = None,
    params: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    normalize: str | None = None,
    metrics: str | Sequence[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    device: str = "auto",
    timeout: float | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Outcome:
    """Run a suite, as `procbench run SUITE` does. What is left at None is as the suite says.

    Args:
        suite: A suite's name, or the path of its file.
        method: Only these methods, by name or as "path/to/file.py:Class". One that the suite
            doesn't list takes the data and settings of every run in its track.
        dataset: Only the runs on this dataset.
        data: The folder that holds one subfolder for each dataset.
        tasks: As in `run`.
        steps: As in `run`.
        seen: As in `run`.
        labelled: As in `run`.
        seeds: As in `run`.
        folds: As in `run`.
        params: Each sets that parameter of every method that has it.
        options: Dataset options, beside the suite's own.
        normalize: As in `run`.
        metrics: As in `run`.
        jobs: How many worker processes run at once.
        scheduler: The address of a Dask scheduler, whose workers then run the units.
        device: For methods that use torch: "auto", "cpu" or "cuda".
        timeout: The seconds that a method may take for one unit.
        out: The results folder. Without one, nothing is saved or reused.
        force: Run finished units again, and their cached steps.

    Returns:
        The results of all its runs.

    Raises:
        InputError: The suite, an argument or the data is wrong. No unit has run then.

    Example:
        >>> text = "runs: [{method: uniform, dataset: demo, steps: [4, 8]}]"
        >>> _ = Path("mine.yaml").write_text(text)
        >>> outcome = procbench.run_suite("mine.yaml", tasks="brew_coffee")
        >>> [result.settings["steps"] for result in outcome.results]
        [4, 8]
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
    if not all(isinstance(choice, str) for choice in (*request.methods, request.dataset)):
        raise InputError('A suite takes datasets by name, and methods by name or "file.py:Class".')
    folder = None if out is None else Path(out)
    how = Execution(out=folder, force=force, jobs=jobs, scheduler=scheduler, timeout=timeout)
    _, outcome = run_request(request, how, device=device, suite=str(suite))
    return outcome


def suite_tasks(suite: str) -> list[tuple[str, tuple[str, ...]]]:
    """List the data that a suite runs on, without reading any of it.

    Args:
        suite: A suite's name, or the path of its file.

    Returns:
        Each distinct pair of a dataset's name, in lower case, and the tasks that a run names. No
        tasks stands for all.

    Raises:
        InputError: There is no such suite, or it is malformed.

    Example:
        >>> procbench.suite_tasks("standard")[1]
        ('50salads', ('split_1', 'split_2', 'split_3'))
    """
    pairs = []
    for request in read_suite(suite, Request()):
        tasks = request.tasks
        if isinstance(tasks, str):
            tasks = tuple(name.strip() for name in tasks.split(","))
        pairs.append((str(request.dataset).lower(), tasks))
    return list(dict.fromkeys(pairs))

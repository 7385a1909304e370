"""`procbench run`, from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from procbench.contracts.data import Dataset
from procbench.contracts.method import Method
from procbench.execution.machine import check_device
from procbench.execution.runner import Execution, execute
from procbench.planning.plan import make_plan
from procbench.planning.request import Request, checked
from procbench.results.outcome import Outcome


def run(
    method: str | Method | type[Method] | Sequence[str | Method | type[Method]],
    dataset: str | Dataset = "demo",
    *,
    data: str | Path | None = None,
    tasks: str | Sequence[str] | None = None,
    steps: int | Sequence[int] | None = None,
    seen: int | str | Sequence[int | str] | None = None,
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
    """Run methods on a dataset. The arguments are the command's flags.

    Results are saved and reused only where `out` names a folder. Names run in worker processes;
    a method or dataset given as an object runs in this one. Wrong input raises `InputError`, while
    a unit that fails is listed in the outcome's `failed`.
    """
    fields = checked(
        methods=method,
        dataset=dataset,
        data=data,
        tasks=tasks,
        steps=steps,
        seen=seen,
        seeds=seeds,
        folds=folds,
        params=params,
        options=options,
        normalize=normalize,
        metrics=metrics,
    )
    folder = None if out is None else Path(out)
    how = Execution(out=folder, force=force, jobs=jobs, scheduler=scheduler, timeout=timeout)
    plan = make_plan([Request(**fields)], device=check_device(device), baselines=out is not None)
    return execute(plan, how)

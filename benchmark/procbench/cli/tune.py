"""`procbench tune`."""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from procbench.cli import flags
from procbench.errors import InputError


def tune(
    context: typer.Context,
    method: Annotated[str, Option(metavar="M", help="A name, or path/to/file.py:Class.")],
    grid: Annotated[
        list[str], Option(metavar="NAME=A,B,...", help="A parameter's values. Repeat it for more.")
    ],
    validate: Annotated[
        str | None,
        Option(metavar="T,...", help="The tasks that choose. Default: leave each out in turn."),
    ] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="The one that chooses. Default: what ranks.")
    ] = None,
    dataset: flags.Dataset = None,
    data: flags.Data = None,
    task: flags.Tasks = None,
    steps: Annotated[str | None, Option(metavar="K|P%|auto", help="As in run.")] = None,
    seen: Annotated[str | None, Option(metavar="N|P%", help="As in run.")] = None,
    labelled: Annotated[str | None, Option(metavar="N|all", help="As in run.")] = None,
    seeds: flags.Seeds = None,
    folds: flags.Folds = None,
    param: flags.Params = None,
    option: flags.DatasetOptions = None,
    normalize: flags.Normalize = None,
    metrics: flags.Metrics = None,
    jobs: flags.Jobs = 1,
    scheduler: flags.Scheduler = None,
    device: flags.Device = "auto",
    timeout: flags.Timeout = None,
    out: flags.Out = Path("results"),
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Search a grid of parameters on some tasks, and score the winner on the others."""
    from procbench.api.tune import tune_request
    from procbench.cli import output, running
    from procbench.contracts.options import parse_pairs
    from procbench.execution.runner import Execution
    from procbench.planning.request import make_request
    from procbench.results.store import TRIALS

    request = make_request(
        method=method,
        dataset=dataset,
        data=data,
        tasks=task,
        steps=steps,
        seen=seen,
        labelled=labelled,
        seeds=seeds,
        folds=folds,
        params=parse_pairs(param),
        options=parse_pairs(option),
        normalize=normalize,
        metrics=metrics,
    )
    flags.require_dataset_for_data(dataset, data)
    values = parse_pairs(grid)
    if len(values) < len(grid):
        raise InputError("--grid names a parameter twice. Give its values together: NAME=A,B.")
    how = Execution(out=out, force=force, jobs=jobs, scheduler=scheduler, timeout=timeout)
    how = running.with_debug(how, context)
    with running.showing_progress(how, out) as progress:
        outcome = tune_request(
            request,
            how,
            grid=values,
            validate=validate,
            metric=metric,
            device=device,
            progress=progress,
        )
    if as_json:
        output.print_json(outcome)
    elif outcome.results:
        search = outcome.results[0].search or {}
        output.print_results(outcome, [*request.metrics, search["metric"]])
        _print_choices(search)
        trials = shlex.join([str(out / TRIALS), "--method", outcome.results[0].method])
        print(f"To draw the trials: procbench figure sweep {trials} --out sweep.pdf")
        output.print_closing(outcome, out)
    else:
        print("Nothing was chosen, because a trial failed.")
        output.print_closing(outcome, out / TRIALS)
    raise typer.Exit(1 if outcome.failed else 0)


def _print_choices(search: dict[str, Any]) -> None:
    from procbench.cli import output
    from procbench.results.provenance import format_pairs

    tasks_by_params = defaultdict(list)
    for task, choice in search["choices"].items():
        tasks_by_params[" ".join(format_pairs(choice["params"]))].append(task)
    choosers = ", ".join(search["validation"]) or "the other tasks"
    print(output.printable(f"Chosen by {search['metric']} on {choosers}:"))
    for params, tasks in tasks_by_params.items():
        print(output.printable(f"  {params} for {', '.join(tasks)}"))

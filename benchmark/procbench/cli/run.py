"""`procbench run`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from procbench.cli import flags
from procbench.errors import InputError


def run(
    context: typer.Context,
    suite: Annotated[
        str | None, Argument(metavar="[SUITE]", help="A suite's name or YAML file.")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="M,...", help="Names, `all`, or path/to/file.py:Class.")
    ] = None,
    dataset: flags.Dataset = None,
    data: flags.Data = None,
    task: flags.Tasks = None,
    steps: Annotated[
        str | None, Option(metavar="K|P%|auto,...", help="Steps to find. Default: the true number.")
    ] = None,
    seen: Annotated[
        str | None, Option(metavar="N|P%,...", help="Steps revealed in completion. Default: 2.")
    ] = None,
    labelled: Annotated[
        str | None,
        Option(metavar="N|all,...", help="Test on new people, with N training videos labelled."),
    ] = None,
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
    """Run methods on a dataset, or run a suite. Finished units are saved at once, and reused."""
    from procbench.api.run import run_request
    from procbench.cli import output, running, timeline
    from procbench.contracts.options import parse_pairs
    from procbench.execution.runner import Execution
    from procbench.planning.request import make_request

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
    if suite is None and method is None:
        raise InputError("Name a method or a suite, as in: procbench run --method jointseqfl")
    if suite is None:
        flags.require_dataset_for_data(dataset, data)
    how = Execution(out=out, force=force, jobs=jobs, scheduler=scheduler, timeout=timeout)
    how = running.with_debug(how, context)
    with running.showing_progress(how, out) as progress:
        plan, outcome = run_request(request, how, device=device, suite=suite, progress=progress)
    if as_json:
        output.print_json(outcome)
    else:
        output.print_results(outcome, plan.asked_metrics)
        timeline.print_example(outcome, plan, out)
        output.print_closing(outcome, out)
    raise typer.Exit(1 if outcome.failed else 0)

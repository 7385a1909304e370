"""`procbench run`."""

import logging
import signal
import sys
import time
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from procbench.cli import flags
from procbench.errors import InputError

if TYPE_CHECKING:
    from procbench.execution.runner import Progress

log = logging.getLogger("procbench")


def run(
    context: typer.Context,
    suite: Annotated[
        str | None, Argument(metavar="[SUITE]", help="A suite's name or YAML file.")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="M,...", help="Names, `all`, or path/to/file.py:Class.")
    ] = None,
    dataset: Annotated[str | None, Option(metavar="D", help="Default: demo.")] = None,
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
    seeds: Annotated[int | None, Option(metavar="N", help="Run seeds 0 to N-1.")] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Test only the first N folds.")] = None,
    param: flags.Params = None,
    option: flags.DatasetOptions = None,
    normalize: Annotated[
        str | None, Option(metavar="MODE", help="center (default), zscore, unit or none.")
    ] = None,
    metrics: flags.Metrics = None,
    jobs: Annotated[int, Option(metavar="N", help="Local processes.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    device: Annotated[str, Option(metavar="auto|cpu|cuda", help="For torch methods.")] = "auto",
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="For each unit.")] = None,
    out: flags.Out = Path("results"),
    force: Annotated[bool, Option("--force", help="Run finished units again.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Run methods on a dataset, or run a suite. Finished units are saved at once, and reused."""
    from procbench.api.run import run_request
    from procbench.cli import output, timeline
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
    if suite is None and dataset is None and data is not None:
        raise InputError("Say what --data holds with --dataset, such as --dataset folder.")
    debug = context.find_root().params["debug"]
    # A timeout and a cluster need other processes.
    in_process = debug and timeout is None and scheduler is None
    how = Execution(
        out=out, force=force, jobs=jobs, scheduler=scheduler, timeout=timeout, in_process=in_process
    )
    if in_process and jobs > 1:
        log.warning("--debug runs one unit at a time, whatever --jobs says.")
    # A bar would overwrite the debugger's prompt.
    bar = nullcontext() if in_process else _progress_bar()
    with output.quiet_stdout(), _report_stop(out), bar as progress:
        plan, outcome = run_request(request, how, device=device, suite=suite, progress=progress)
    if as_json:
        output.print_json(outcome)
    else:
        output.print_results(outcome, plan.asked_metrics)
        timeline.print_example(outcome, plan, out)
        output.print_closing(outcome, out)
    raise typer.Exit(1 if outcome.failed else 0)


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    from rich import progress as columns
    from rich.console import Console

    console = Console(stderr=True)
    bar = columns.Progress(
        columns.BarColumn(),
        columns.MofNCompleteColumn(),
        columns.TimeElapsedColumn(),
        columns.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    line = bar.add_task("reading the data", total=None)
    logged = time.monotonic()

    def show(done: int, total: int, doing: str) -> None:
        nonlocal logged
        bar.update(line, completed=done, total=total, description=doing)
        # A log file gets a line now and then instead of the bar.
        if bar.disable and time.monotonic() > logged + 30:
            logged = time.monotonic()
            print(f"{done}/{total} units", file=sys.stderr)

    with bar:
        yield show


@contextmanager
def _report_stop(out: Path) -> Iterator[None]:
    """End the command with one line when the user stops it."""
    # A batch system's request to stop is handled like Ctrl-C.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except (KeyboardInterrupt, BdbQuit):
        print(f"Stopped. The same command goes on from what is saved in {out}.", file=sys.stderr)
        raise typer.Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, handler)

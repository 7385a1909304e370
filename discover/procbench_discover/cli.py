"""The `procbench discover` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import procbench
from procbench import Dataset, DiscoveryMethod, InputError
from procbench_discover.document import DiscoveryRun
from procbench_discover.features import load_recordings
from procbench_discover.files import PAGE_FILE, write_files
from procbench_discover.page import format_clock
from procbench_discover.procedure import Procedure, build_procedure

_EXTRACTOR_PREFIX = "extractor."


def discover(
    folder: Annotated[Path, Argument(help="Videos of one job, or their feature files.")],
    steps: Annotated[int, Option(metavar="K", min=1, help="The most steps to look for.")] = 7,
    method: Annotated[str, Option(metavar="M", help="A discovery method.")] = "keystep",
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("procedure"),
    names: Annotated[
        str, Option(metavar="A,B,...", help="Names for the steps, once you have seen them.")
    ] = "",
    param: Annotated[
        list[str] | None,
        Option(
            "-p",
            "--param",
            metavar="NAME=VALUE",
            help="A parameter of the method, or extractor.NAME=VALUE.",
        ),
    ] = None,
    extractor: Annotated[
        str | None, Option(metavar="NAME", help="Extract with this, also where there are features.")
    ] = None,
    fps: Annotated[
        float | None, Option(metavar="N", help="Rows a second, to extract or in the feature files.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0)] = 0,
    device: Annotated[Literal["auto", "cpu", "cuda"], Option()] = "auto",
) -> None:
    """Find the key-steps in unlabelled videos, their order, and where each happens.

    Writes index.html, procedure.json, and each video's steps as CSV and WebVTT chapters.
    """
    folder = folder.expanduser()
    out = out.expanduser()
    method_params, extractor_params = _split_params(procbench.parse_pairs(param))
    step_names = [name.strip() for name in names.split(",")] if names else []
    if len(step_names) > steps:
        raise InputError(f"--names has {len(step_names)} names, but --steps is {steps}.")
    _check_folders(folder, out)
    _check_method(method, method_params)

    recordings = load_recordings(folder, extractor, extractor_params, fps, device)
    dataset = recordings.dataset
    has_several_tasks = len(dataset.tasks) > 1
    if step_names and has_several_tasks:
        raise InputError(f"--names is for one task, but {folder} has {len(dataset.tasks)}.")
    for task in dataset.tasks:
        discovery = procbench.discover(
            method, task, steps, params=method_params, seed=seed, device=device
        )
        procedure = build_procedure(task.videos, discovery, step_names)
        run = DiscoveryRun(
            name=task.name,
            method=Path(method).name,  # Of path/file.py:Class, the path stays private.
            params=method_params,
            max_steps=steps,
            seed=seed,
            features=dataset.features,
            synthetic=dataset.synthetic,
            notes=_notes(dataset),
        )
        task_out = out / task.name if has_several_tasks else out
        write_files(task_out, procedure, run)
        _print_procedure(task.name, procedure)
        print(f"Open {task_out / PAGE_FILE}")
    if recordings.broken:
        raise Exit(1)


def _split_params(pairs: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The method's parameters, and the extractor's without their prefix."""
    method_params = {}
    extractor_params = {}
    for name, value in pairs.items():
        if name.startswith(_EXTRACTOR_PREFIX):
            extractor_params[name.removeprefix(_EXTRACTOR_PREFIX)] = value
        else:
            method_params[name] = value
    return method_params, extractor_params


def _check_folders(folder: Path, out: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    if out.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{out} is in {folder}, which is only read. Choose a place with --out.")
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is not a folder.")


def _check_method(method: str, params: dict[str, str]) -> None:
    """Refuse a mistyped name or parameter now, and not after an hour of extraction."""
    target = method if ":" in method else procbench.find(procbench.MethodSpec, method).target
    method_class = procbench.load_target(target)
    if not (isinstance(method_class, type) and issubclass(method_class, DiscoveryMethod)):
        raise InputError(f"{method} is not a discovery method. See `procbench list methods`.")
    method_class.parse(params, kind=f"{method} parameter")


def _notes(dataset: Dataset) -> list[str]:
    left_out = dataset.details.get("no features")
    return [f"Left out for lack of features: {left_out}."] if left_out else []


def _print_procedure(task: str, procedure: Procedure) -> None:
    order = " > ".join(str(step + 1) for step in procedure.order)
    print(f"\n{task}: {order or 'no steps found'}")
    videos = len(procedure.timelines)
    name_width = max((len(step.name) for step in procedure.steps), default=0)
    for number, step in enumerate(procedure.steps, start=1):
        seen = f"in {step.videos} of {videos} videos, usually for {format_clock(step.seconds)}"
        print(f"{number:4}  {step.name:{name_width}}  {seen}")

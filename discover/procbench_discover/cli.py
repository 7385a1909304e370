"""The `procbench discover` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import procbench
from procbench import InputError
from procbench_discover.features import load_unlabelled
from procbench_discover.files import write_files
from procbench_discover.page import clock, draw
from procbench_discover.procedure import Procedure, describe

_EXTRACTOR = "extractor."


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
    folder, out = folder.expanduser(), out.expanduser()
    pairs = procbench.parse_pairs(param)
    params = {name: value for name, value in pairs.items() if not name.startswith(_EXTRACTOR)}
    extracting = {name.removeprefix(_EXTRACTOR): pairs[name] for name in pairs.keys() - params}
    titles = [name.strip() for name in names.split(",")] if names else []
    if len(titles) > steps:
        raise InputError(f"--names has {len(titles)} names, but --steps is {steps}.")
    _check_folders(folder, out)
    _check_method(method, params)

    dataset, some_broken = load_unlabelled(folder, extractor, extracting, fps, device)
    if titles and len(dataset.tasks) > 1:
        raise InputError(f"--names is for one task, but {folder} has {len(dataset.tasks)}.")
    absent = dataset.details.get("no features")
    for task in dataset.tasks:
        found = procbench.discover(method, task, steps, params=params, seed=seed, device=device)
        procedure = describe(task.videos, found, titles)
        settings = {
            "name": task.name,
            "method": Path(method).name,
            "params": params,
            "max_steps": steps,
            "seed": seed,
            "features": dataset.features,
            "synthetic": dataset.synthetic,
            "notes": [f"Left out for lack of features: {absent}."] if absent else [],
        }
        home = out if len(dataset.tasks) == 1 else out / task.name
        write_files(home, procedure, settings, draw(procedure, settings))
        _show(task.name, procedure, home)
    if some_broken:
        raise Exit(1)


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
    kind = procbench.load_target(target)
    if not (isinstance(kind, type) and issubclass(kind, procbench.DiscoveryMethod)):
        raise InputError(f"{method} is not a discovery method. See `procbench list methods`.")
    kind.parse(params, kind=f"{method} parameter")


def _show(name: str, procedure: Procedure, home: Path) -> None:
    videos = len(procedure.timelines)
    print(f"\n{name}: {' > '.join(str(step + 1) for step in procedure.order) or 'no steps found'}")
    width = max((len(step.name) for step in procedure.steps), default=0)
    for number, step in enumerate(procedure.steps, start=1):
        seen = f"in {step.videos} of {videos} videos, usually for {clock(step.seconds)}"
        print(f"{number:4}  {step.name:{width}}  {seen}")
    print(f"Open {home / 'index.html'}")

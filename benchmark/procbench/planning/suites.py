"""Suites: several runs in one YAML file."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from procbench import io
from procbench.contracts.options import Options
from procbench.contracts.specs import MethodSpec, SuiteSpec
from procbench.errors import InputError, unknown
from procbench.planning.methods import ChosenMethod, choose_method
from procbench.planning.request import Request, make_request
from procbench.registry.plugins import find, names
from procbench.tracks import TRACKS

_MAX_SWEEP = 10_000
_REPLACED_BY_FLAGS = (
    "tasks",
    "steps",
    "seen",
    "labelled",
    "seeds",
    "folds",
    "normalize",
    "metrics",
)


class _DatasetEntry(Options):
    """One of a run's datasets. What it leaves out is as the run says."""

    name: str
    task: Any = None
    options: dict[str, Any] = Field(default_factory=dict)


class _Run(Options):
    method: str | list[str]
    dataset: str | Annotated[list[Any], Field(min_length=1)]
    data: str | None = None
    task: Any = None
    steps: Any = None
    seen: Any = None
    labelled: Any = None
    seeds: Any = None
    folds: Any = None
    normalize: str = "center"
    metrics: str | list[str] | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    options: dict[str, Any] = Field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    trace: bool = False


class _Suite(Options):
    format_version: Literal[1] = 1
    rank_by: str | None = None
    runs: list[dict[str, Any]] = Field(min_length=1)


def read_suite(suite: str, flags: Request) -> list[Request]:
    """The requests of a suite file or name. What `flags` states beats the suite's own values."""
    path = Path(suite).expanduser()
    if not path.is_file():
        if path.suffix.lower() in (".yaml", ".yml"):
            raise InputError(f"There is no suite file {path}.")
        path = find(SuiteSpec, suite).path
    content = io.read_yaml(path)
    try:
        requests = _requests(content, path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if "dataset" in flags.stated:
        requests = _only_dataset(requests, str(flags.dataset))
    methods = [str(method) for method in flags.methods]
    if methods and [method.lower() for method in methods] != ["all"]:
        requests = _with_methods(requests, methods)
    several_datasets = len({_dataset_name(request) for request in requests}) > 1
    return [_overridden(request, flags, several_datasets) for request in requests]


def _requests(content: Any, path: Path) -> list[Request]:
    if not isinstance(content, dict):
        raise InputError("A suite is a mapping with a list of `runs`.")
    suite = _Suite.parse(content, kind="suite key")
    rankable = {metric for track in TRACKS.values() for metric in track.rankable}
    if suite.rank_by is not None and suite.rank_by not in rankable:
        raise unknown("ranking metric", suite.rank_by, rankable)
    requests = []
    for number, values in enumerate(suite.runs, start=1):
        try:
            for run in _by_dataset(_Run.parse(values, kind="key")):
                for request in _swept(run, path.parent):
                    requests.append(replace(request, suite=path.stem, rank_by=suite.rank_by))
        except InputError as error:
            raise InputError(f"run {number}: {error}") from None
    return requests


def _by_dataset(run: _Run) -> Iterator[_Run]:
    """The run once for each of its datasets."""
    if isinstance(run.dataset, str):
        yield run
        return
    if run.data is not None and len(run.dataset) > 1:
        raise InputError("`data` is the folder of one dataset, and this run has several.")
    for item in run.dataset:
        values = item if isinstance(item, dict) else {"name": item}
        entry = _DatasetEntry.parse(values, kind="key of a dataset")
        task = run.task if entry.task is None else entry.task
        options = run.options | entry.options
        yield run.model_copy(update={"dataset": entry.name, "task": task, "options": options})


def _swept(run: _Run, folder: Path) -> Iterator[Request]:
    """One request for each point of the run's sweep."""
    if prod(map(len, run.sweep.values())) > _MAX_SWEEP:
        raise InputError(f"Its sweep has more than {_MAX_SWEEP:,} points.")
    request = make_request(
        method=run.method,
        dataset=str(run.dataset),
        data=folder / Path(run.data).expanduser() if run.data else None,
        tasks=run.task,
        steps=run.steps,
        seen=run.seen,
        labelled=run.labelled,
        seeds=run.seeds,
        folds=run.folds,
        options=run.options,
        normalize=run.normalize,
        metrics=run.metrics,
    )
    for point in product(*run.sweep.values()):
        params = run.params | dict(zip(run.sweep, point, strict=True))
        yield replace(request, params=params, trace=run.trace)


def _dataset_name(request: Request) -> str:
    return str(request.dataset).lower()


def _method_names(request: Request) -> set[str]:
    return {str(method).lower() for method in request.methods}


def _only_dataset(requests: list[Request], dataset: str) -> list[Request]:
    kept = [request for request in requests if _dataset_name(request) == dataset.lower()]
    if not kept:
        raise unknown("dataset of this suite", dataset, set(map(_dataset_name, requests)))
    return kept


def _with_methods(requests: list[Request], wanted: list[str]) -> list[Request]:
    """The runs of those methods that the suite has, and new runs for the others."""
    listed = set().union(*map(_method_names, requests))
    if "all" in listed:
        listed |= set(names(MethodSpec))
    own = [method.lower() for method in wanted if method.lower() in listed]
    chosen = _only_methods(requests, own) if own else []
    for method in wanted:
        if method.lower() not in listed:
            chosen += _runs_for_new_method(requests, method)
    return chosen


def _only_methods(requests: list[Request], wanted: list[str]) -> list[Request]:
    # A method in a file is named after the file, without its folder.
    only = tuple(Path(name).name for name in wanted)
    return [
        replace(request, only=only)
        for request in requests
        if _method_names(request) & {"all", *wanted}
    ]


def _runs_for_new_method(requests: list[Request], name: str) -> list[Request]:
    """The data and settings of each run in the method's tracks. Their parameters aren't its own."""
    method = choose_method(name)
    runs = [
        replace(request, methods=(name,), params={})
        for request in requests
        if _can_join(method, request)
    ]
    if not runs:
        raise InputError(
            f"{name} is a {method.track.name} method, and this suite has no such runs."
        )
    return runs


def _can_join(method: ChosenMethod, request: Request) -> bool:
    for track in TRACKS.values():
        if track.is_asked_for(request):
            return track.takes(method.kind)
    if "all" in _method_names(request):
        return True
    return any(choose_method(other).track is method.track for other in request.methods)


def _overridden(request: Request, flags: Request, several_datasets: bool) -> Request:
    data = flags.data or request.data
    if flags.data:
        # --data holds a folder for each dataset, like $PROCBENCH_DATA. With only one dataset, it
        # may also be that folder itself.
        subfolder = Path(flags.data).expanduser() / _dataset_name(request)
        if several_datasets or subfolder.is_dir():
            data = subfolder
    replaced = {name: getattr(flags, name) for name in _REPLACED_BY_FLAGS if name in flags.stated}
    options = {**request.options, **flags.options}
    return replace(request, **replaced, data=data, options=options, overrides=flags.params)

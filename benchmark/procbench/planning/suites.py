"""Suites: several runs in one YAML file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from procbench import io
from procbench.contracts.options import Options
from procbench.contracts.specs import SuiteSpec
from procbench.errors import InputError, unknown
from procbench.planning.request import Request, checked
from procbench.registry import plugins as registry
from procbench.tracks import completion, discovery

_MAX_SWEEP = 10_000


class _Run(Options):
    method: str | list[str]
    dataset: str
    data: str | None = None
    task: Any = None
    steps: Any = None
    seen: Any = None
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


def read_suite(suite: str, flags: Mapping[str, Any]) -> list[Request]:
    """The requests of a suite file or name, under the command line's checked `flags`."""
    path = Path(suite).expanduser()
    if not path.is_file():
        if path.suffix.lower() in (".yaml", ".yml"):
            raise InputError(f"There is no suite file {path}.")
        path = registry.find(SuiteSpec, suite).path
    content = io.read_yaml(path)
    try:
        requests = list(_requests(content, path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return _override(requests, dict(flags))


def _requests(content: Any, path: Path) -> Iterator[Request]:
    if not isinstance(content, dict):
        raise InputError("A suite is a mapping with a list of `runs`.")
    suite = _Suite.parse(content, kind="suite key")
    rankers = {*discovery.METRICS, *completion.METRICS}
    if suite.rank_by is not None and suite.rank_by not in rankers:
        raise unknown("ranking metric", suite.rank_by, rankers)
    for number, values in enumerate(suite.runs, start=1):
        try:
            run = _Run.parse(values, kind="key")
            if prod(map(len, run.sweep.values())) > _MAX_SWEEP:
                raise InputError(f"Its sweep has more than {_MAX_SWEEP:,} points.")
            fields = checked(
                methods=run.method,
                tasks=run.task,
                data=run.data and path.parent / Path(run.data).expanduser(),
                **run.model_dump(exclude={"method", "task", "data", "params", "sweep"}),
            )
        except InputError as error:
            raise InputError(f"run {number}: {error}") from None
        for point in product(*run.sweep.values()):
            params = run.params | dict(zip(run.sweep, point, strict=True))
            yield Request(**fields, params=params, suite=path.stem, rank_by=suite.rank_by)


def _override(requests: list[Request], flags: dict[str, Any]) -> list[Request]:
    """`--dataset` and `--method` choose among the runs; other flags replace their values."""
    if dataset := flags.pop("dataset", None):
        known = {str(request.dataset).lower() for request in requests}
        if dataset.lower() not in known:
            raise unknown("dataset of this suite", dataset, known)
        requests = [r for r in requests if str(r.dataset).lower() == dataset.lower()]
    if (wanted := [name.lower() for name in flags.pop("methods", ())]) not in ([], ["all"]):
        requests = _only_methods(requests, wanted)
    data, options = flags.pop("data", None), flags.pop("options", {})
    flags["overrides"] = flags.pop("params", {})
    several = len({str(request.dataset).lower() for request in requests}) > 1
    for index, request in enumerate(requests):
        # For several datasets, --data is the folder that holds them, like $PROCBENCH_DATA.
        folder = Path(data) / str(request.dataset).lower() if data and several else data
        requests[index] = replace(
            request, **flags, data=folder or request.data, options={**request.options, **options}
        )
    return requests


def _only_methods(requests: list[Request], wanted: list[str]) -> list[Request]:
    known = {str(method).lower() for request in requests for method in request.methods}
    for name in wanted:
        if name not in known and "all" not in known:
            raise unknown("method of this suite", name, known)
    return [
        replace(request, only=tuple(Path(name).name for name in wanted))
        for request in requests
        if {"all", *wanted} & {str(method).lower() for method in request.methods}
    ]

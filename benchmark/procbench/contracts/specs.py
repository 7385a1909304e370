"""The hooks, and the light descriptions that they return.

A description points at its code with a "module:name" `target`, which is imported only on use. So
listing a hundred methods costs no import of torch.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pluggy

Track = Literal["discovery", "completion"]

hookimpl = pluggy.HookimplMarker("procbench")
_hookspec = pluggy.HookspecMarker("procbench")


@dataclass(frozen=True, kw_only=True)
class Spec:
    name: str
    summary: str = ""


@dataclass(frozen=True, kw_only=True)
class CodeSpec(Spec):
    target: str
    citation: str = ""


@dataclass(frozen=True, kw_only=True)
class MethodSpec(CodeSpec):
    """`target` is a `DiscoveryMethod` or a `CompletionMethod` class."""

    track: Track = "discovery"
    needs: tuple[Literal["features", "narration"], ...] = ("features",)
    baseline: bool = False
    """Whether it is a trivial floor. Those that need nothing are scored beside every run."""
    tuned_on: tuple[str, ...] = ()
    """The datasets whose scores chose its defaults. The leaderboard marks those rows."""


@dataclass(frozen=True, kw_only=True)
class DatasetSpec(CodeSpec):
    """`target` is an `Adapter` class."""

    embedded: bool = False
    """Whether it needs no files."""
    sample: str | None = None
    """A function of a folder, which writes a small synthetic set there in the real layout."""
    fetch: str | None = None
    """A `Source`: what `procbench data fetch` downloads."""


@dataclass(frozen=True, kw_only=True)
class MetricSpec(CodeSpec):
    """`target` is a function of (truth, prediction), each a list of one array for each video.

    In completion, it is a function of one video's (truth, representatives, assignment, seen).
    """

    track: Track = "discovery"
    needs: tuple[Literal["steps", "procedure"], ...] = ()
    """Keyword arguments that the function also takes."""
    named: bool = False
    """Whether it is for predictions that carry step names: unmatched, and pooled over tasks."""


@dataclass(frozen=True, kw_only=True)
class ExtractorSpec(CodeSpec):
    """`target` is an `Extractor` class."""


@dataclass(frozen=True, kw_only=True)
class SuiteSpec(Spec):
    path: Path


@dataclass(frozen=True, kw_only=True)
class CommandSpec(CodeSpec):
    """`target` is a function that Typer can call, or a `typer.Typer` of subcommands."""


class Hooks:
    """A plugin is a module that implements any of these under `@procbench.hookimpl`."""

    @_hookspec
    def procbench_methods(self) -> Iterable[MethodSpec]:
        return ()

    @_hookspec
    def procbench_datasets(self) -> Iterable[DatasetSpec]:
        return ()

    @_hookspec
    def procbench_metrics(self) -> Iterable[MetricSpec]:
        return ()

    @_hookspec
    def procbench_extractors(self) -> Iterable[ExtractorSpec]:
        return ()

    @_hookspec
    def procbench_suites(self) -> Iterable[SuiteSpec]:
        return ()

    @_hookspec
    def procbench_commands(self) -> Iterable[CommandSpec]:
        return ()

"""The hooks, and the light descriptions that they return.

A description points at its code with a "module:name" `target`, which is imported only on use. So
listing a hundred methods costs no import of torch.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pluggy

TrackName = Literal["discovery", "completion", "recognition"]
FileContent = Literal["labels", "features", "subtitles"]

hookimpl = pluggy.HookimplMarker("procbench")
"""Marks a plugin's hook, such as `procbench_methods`. docs/plugins.md lists the hooks."""
_hookspec = pluggy.HookspecMarker("procbench")


@dataclass(frozen=True, kw_only=True)
class Spec:
    name: str
    """What users call it, in any letter case."""
    summary: str = ""
    """One line for `procbench list` or the help."""


@dataclass(frozen=True, kw_only=True)
class CodeSpec(Spec):
    target: str
    """Its code, as "module:name"."""
    citation: str = ""
    """The paper that it comes from, such as "Kukleva et al., CVPR 2019"."""


@dataclass(frozen=True, kw_only=True)
class MethodSpec(CodeSpec):
    """Describes a method. Its `target` is a `DiscoveryMethod` or a `CompletionMethod` class."""

    track: TrackName = "discovery"
    """The name of the track that it runs in. One with fit and predict also runs in recognition."""
    needs: tuple[Literal["features", "narration"], ...] = ("features",)
    """What it reads. It is skipped on data that lacks any of these."""
    baseline: bool = False
    """Whether it is a trivial baseline. Those that need nothing are scored beside every run."""
    tuned_on: tuple[str, ...] = ()
    """The data whose scores chose its defaults, each as "dataset" or "dataset/task"."""


@dataclass(frozen=True, kw_only=True)
class DatasetSpec(CodeSpec):
    """Describes a dataset. Its `target` is an `Adapter` class."""

    embedded: bool = False
    """Whether it needs no files."""
    sample: str | None = None
    """A "module:name" function that writes a small synthetic set in the real layout to a folder."""
    fetch: str | None = None
    """The "module:name" of a `Source`: what `procbench data fetch` downloads."""


@dataclass(frozen=True, kw_only=True)
class MetricSpec(CodeSpec):
    """Describes a metric. Its `target` is a function like those in `procbench.metrics`.

    In discovery and recognition it takes `truth` and `prediction`, each a list of one array for
    each video. In completion it takes one video's `truth`, `representatives`, `assignment` and
    `seen`.
    """

    track: TrackName = "discovery"
    """The name of the track whose answers it scores."""
    needs: tuple[Literal["steps", "procedure"], ...] = ()
    """Keyword arguments that the function also takes."""
    named: bool = False
    """Whether it needs the truth's own steps, as in recognition and named outside predictions."""


@dataclass(frozen=True, kw_only=True)
class ExtractorSpec(CodeSpec):
    """Describes a feature extractor. Its `target` is an `Extractor` class."""


@dataclass(frozen=True, kw_only=True)
class FormatSpec(CodeSpec):
    """Describes a file format. Its `target` is a function that takes a file's `Path`.

    For labels it returns `io.Span`s in seconds or `io.Labels`, or a dictionary of either by video
    name. For features it returns a rows x width array, and for subtitles a list of `Caption`s. It
    is asked before procbench's own reader, and returns None for a file that isn't in its format.
    """

    content: Literal["labels", "features", "subtitles"] = "labels"
    """What such a file holds."""
    suffixes: tuple[str, ...]
    """The endings of its files, with the dot."""


@dataclass(frozen=True, kw_only=True)
class SuiteSpec(Spec):
    """Describes a suite, which `procbench run NAME` runs."""

    path: Path
    """Its YAML file."""


@dataclass(frozen=True, kw_only=True)
class CommandSpec(CodeSpec):
    """Describes a command. Its `target` is a function that Typer can call, or a `typer.Typer`."""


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
    def procbench_formats(self) -> Iterable[FormatSpec]:
        return ()

    @_hookspec
    def procbench_suites(self) -> Iterable[SuiteSpec]:
        return ()

    @_hookspec
    def procbench_commands(self) -> Iterable[CommandSpec]:
        return ()

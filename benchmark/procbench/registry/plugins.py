"""Finds what the installed plugins offer."""

import logging
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

import pluggy

from procbench.contracts import specs
from procbench.errors import InputError, unknown
from procbench.registry.guard import plugin_code

SpecT = TypeVar("SpecT", bound=specs.Spec)

KINDS: dict[type[specs.Spec], str] = {
    specs.MethodSpec: "method",
    specs.DatasetSpec: "dataset",
    specs.MetricSpec: "metric",
    specs.ExtractorSpec: "extractor",
    specs.FormatSpec: "format",
    specs.SuiteSpec: "suite",
    specs.CommandSpec: "command",
}

log = logging.getLogger("procbench.plugins")


@dataclass
class _Claims:
    """Each plugin's description under one name. More than one is a conflict."""

    plugins: list[str] = field(default_factory=list)
    specs: list[Any] = field(default_factory=list)


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("procbench")
    manager.add_hookspecs(specs.Hooks)
    # Not pluggy's own loader: it stops at a broken import and skips repeated names in silence.
    for entry in entry_points(group="procbench"):
        name = f"{entry.dist.name if entry.dist else entry.name} ({entry.value})"
        try:
            with plugin_code():
                manager.register(entry.load(), name)
        except (Exception, SystemExit) as error:
            log.warning("Plugin %s is broken and was left out: %r", name, error)
    return manager


@cache
def _claims(word: str) -> dict[str, _Claims]:
    """What the plugins offer of the kind with this word, such as "method", by name."""
    kind = next(kind for kind in KINDS if KINDS[kind] == word)
    claims: dict[str, _Claims] = {}
    for hook in getattr(_manager().hook, f"procbench_{word}s").get_hookimpls():
        try:
            with plugin_code():
                offered = list(hook.function() or ())
            if not all(isinstance(spec, kind) for spec in offered):
                raise TypeError(f"its hook must return a list of {kind.__name__}")
        except (Exception, SystemExit) as error:
            log.warning("The %ss of %s were left out: %r", word, hook.plugin_name, error)
            continue
        for spec in offered:
            claim = claims.setdefault(spec.name.lower(), _Claims())
            claim.plugins.append(hook.plugin_name)
            claim.specs.append(spec)
    return claims


def names(kind: type[specs.Spec]) -> list[str]:
    """The installed names of one kind, in lower case."""
    return list(_claims(KINDS[kind]))


def available(kind: type[SpecT]) -> list[SpecT]:
    """List what the installed plugins offer of one kind.

    Args:
        kind: The class of description, such as `MethodSpec` or `DatasetSpec`.

    Returns:
        Every description of that kind. None of their targets is imported.

    Raises:
        InputError: Two plugins claim one name.

    Example:
        >>> "kmeans" in [spec.name for spec in procbench.available(procbench.MethodSpec)]
        True
    """
    return [find(kind, name) for name in names(kind)]


def uncontested(kind: type[SpecT]) -> list[SpecT]:
    """For work that nobody named, which a conflict among other plugins must not stop."""
    return [claim.specs[0] for claim in _claims(KINDS[kind]).values() if len(claim.specs) == 1]


def find(kind: type[SpecT], name: str) -> SpecT:
    """Look up one thing that an installed plugin offers.

    Args:
        kind: The class of description, such as `MethodSpec` or `DatasetSpec`.
        name: Its name, in any letter case.

    Returns:
        Its description.

    Raises:
        InputError: No plugin has that name, or two do.

    Example:
        >>> procbench.find(procbench.DatasetSpec, "ProceL").citation
        'Elhamifar and Naing, ICCV 2019'
    """
    claim = _claims(KINDS[kind]).get(name.lower())
    if claim is None:
        raise unknown(KINDS[kind], name, names(kind))
    if len(claim.specs) > 1:
        raise InputError(
            f"The {KINDS[kind]} name {name!r} is claimed by both "
            f"{' and '.join(claim.plugins)}. Uninstall or rename one."
        )
    spec: SpecT = claim.specs[0]
    return spec

"""From a method's name, file, class or object to the method, and to what identifies its code."""

import inspect
import math
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from procbench.cache.code import Code, code_of
from procbench.cache.digest import digest
from procbench.cache.generators import seeded_generators
from procbench.cache.imports import running
from procbench.cache.named_files import named_files_digest, named_paths
from procbench.cache.state import has_own_name, state_of
from procbench.cache.step_files import bar_reuse_if_not_named, watching_steps
from procbench.contracts.method import CompletionMethod, DiscoveryMethod, Method
from procbench.contracts.specs import MethodSpec
from procbench.errors import InputError, require_utf8, unknown
from procbench.planning.instances import params_lost_in_record, private_state, with_params
from procbench.registry.plugins import find, names
from procbench.registry.targets import load_target, module_of_target
from procbench.results.record import MethodInfo
from procbench.results.scrubbing import scrub_values
from procbench.tracks import TRACKS
from procbench.tracks.protocol import TrackProtocol

_NEEDS = ("features", "narration")

MethodClass = type[DiscoveryMethod] | type[CompletionMethod]


@dataclass(frozen=True, eq=False)
class ChosenMethod:
    spec: MethodSpec
    kind: MethodClass
    code: Code
    address: str | None = None
    """How another process finds it. None for a class or object, which runs in this one."""
    instance: Method | None = None
    variant: str | None = None
    step_paths: Sequence[Path] = ()
    """What cached steps are given when an object like `instance` is built."""

    @property
    def track(self) -> TrackProtocol:
        return TRACKS[self.spec.track]

    def on(self, track: TrackProtocol) -> "ChosenMethod":
        return replace(self, spec=replace(self.spec, track=track.name))

    def build(self, params: Mapping[str, Any]) -> Method:
        kind = f"{self.spec.name} parameter"
        with _repeatably(), running(self.code.file):
            if self.instance is None:
                return self.kind.parse(params, kind=kind)
            return with_params(self.instance, params, kind)

    def describe(
        self, method: Method, *, in_this_process: bool = False, step_paths: Sequence[Path] = ()
    ) -> MethodInfo:
        """`step_paths` are what cached steps were given as `method` was built."""
        source = self.code.source
        if source is not None and (in_this_process or self.address is None):
            # A script may have changed the class since its import.
            state = state_of(self.kind).digest
            source = None if state is None else digest(source, state)
        given, named = [*self.step_paths, *step_paths], list(named_paths(method))
        return MethodInfo(
            name=self.spec.name,
            params=scrub_values(method.changed()),
            defaults=_numeric_defaults(method),
            source=source,
            imports=bar_reuse_if_not_named(given, named, self.spec.name, self.code.source),
            files=named_files_digest(named),
            variant=_with_lost_params(self.variant, method),
            needs=self.spec.needs,
            baseline=self.spec.baseline,
            tuned_on=self.spec.tuned_on,
        )


def _with_lost_params(variant: str | None, method: Method) -> str | None:
    lost = params_lost_in_record(method)
    if not lost:
        return variant
    return state_of((variant, lost)).digest or secrets.token_hex(8)


def _numeric_defaults(method: Method) -> dict[str, bool | int | float]:
    """They let a chart of a sweep place the default, without the method's code."""
    changed = method.changed()
    defaults = {}
    for name in type(method).model_fields:
        value = getattr(method, name)
        if name not in changed and type(value) in (bool, int, float) and math.isfinite(value):
            defaults[name] = value
    return defaults


def choose_method(method: str | Method | type[Method]) -> ChosenMethod:
    """A registered name, "path/to/file.py:Class", a class or an instance."""
    if not isinstance(method, str):
        return _from_object(method)
    if ".py" in method.lower() and method.lower() not in names(MethodSpec):
        return _from_file(method)
    spec = find(MethodSpec, method)
    return _load(spec.target, spec.name, address=spec.name, registered=spec)


def share_params(
    methods: Sequence[ChosenMethod], params: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """A bare name goes to each method that has it, and "method.name" to that one, which wins."""
    shares: list[dict[str, Any]] = [{} for _ in methods]
    for key in sorted(params, key=lambda key: "." in key):
        owner, _, name = key.rpartition(".")
        named = [m for m in methods if owner.lower() in ("", m.spec.name.lower())]
        if not named:
            raise unknown("method in this run", owner, (m.spec.name for m in methods))
        known = {field for method in named for field in method.kind.model_fields}
        if name not in known:
            raise unknown(
                f"{named[0].spec.name} parameter" if len(named) == 1 else "parameter", name, known
            )
        for method, share in zip(methods, shares, strict=True):
            if method in named and name in method.kind.model_fields:
                share[name] = params[key]
    return shares


def told_apart(methods: Sequence[ChosenMethod]) -> list[ChosenMethod]:
    """The same methods, with a variant for classes of one name from different modules."""
    classes = defaultdict(set)
    for method in methods:
        classes[method.spec.name].add(method.kind)
    distinct = []
    for method in methods:
        shares_name = len(classes[method.spec.name]) > 1
        if shares_name and method.address is None and has_own_name(method.kind):
            where = method.kind.__module__, method.kind.__qualname__
            method = replace(method, variant=digest(where, method.variant))
        distinct.append(method)
    return distinct


def _from_file(target: str) -> ChosenMethod:
    file, _, attribute = target.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"Name the class too, as in --method {target}:MyMethod.")
    path = Path(file).expanduser()
    require_utf8("The method's file name", path.name)
    return _load(target, f"{path.name}:{attribute}", address=f"{path.resolve()}:{attribute}")


def _load(
    target: str, name: str, *, address: str, registered: MethodSpec | None = None
) -> ChosenMethod:
    with _repeatably():
        kind = load_target(target)
    spec = _checked_spec(registered, kind, name)
    # The target's module counts too: it may have made the class with another module's factory.
    code = code_of(module_of_target(target), *kind.__mro__)
    if code.source is not None:
        code = replace(code, source=digest(code.source, target.rpartition(":")[2]))
    return ChosenMethod(spec, kind, code, address)


def _from_object(method: Method | type[Method]) -> ChosenMethod:
    kind = method if isinstance(method, type) else type(method)
    spec = _checked_spec(None, kind, kind.__name__)
    instance = None if isinstance(method, type) else method
    with _repeatably(), watching_steps() as step_paths:
        private = {} if instance is None else private_state(instance)
    variant = None
    if private or not has_own_name(kind):
        made_class = None if has_own_name(kind) else kind
        # State that can't be hashed is taken to differ from any other.
        variant = state_of((made_class, private)).digest or secrets.token_hex(8)
    code = code_of(kind, *state_of((kind, instance)).definitions)
    return ChosenMethod(spec, kind, code, instance=instance, variant=variant, step_paths=step_paths)


@contextmanager
def _repeatably() -> Iterator[None]:
    """For code that runs before any unit, and may draw, say, initial weights."""
    with seeded_generators("", 0):
        yield


def _checked_spec(registered: MethodSpec | None, kind: Any, name: str) -> MethodSpec:
    """The description of a method class, with what the class says of itself."""
    tracks = [track for track in TRACKS.values() if isinstance(kind, type) and track.takes(kind)]
    if not tracks:
        raise InputError(f"{name} must subclass procbench.DiscoveryMethod or CompletionMethod.")
    if inspect.isabstract(kind):
        raise InputError(f"{name} must define {', '.join(kind.__abstractmethods__)}().")
    spec = registered or MethodSpec(name=name, target="", track=tracks[0].name)
    if spec.track not in [track.name for track in tracks]:
        raise InputError(
            f"{name} is a {tracks[0].name} method, but is registered for {spec.track}."
        )
    if not isinstance(kind.needs, tuple | list) or not set(kind.needs) <= set(_NEEDS):
        raise InputError(f"The `needs` of {name} must be a tuple of {' or '.join(_NEEDS)}.")
    if spec.needs == MethodSpec.needs:
        return replace(spec, needs=tuple(kind.needs))
    return spec

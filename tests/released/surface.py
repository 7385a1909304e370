"""Describes what programs rely on, as a mapping from each name to what must hold for it."""

import dataclasses
import inspect
import json
import typing

import pydantic
import typer

import procbench

REQUIRED = "required"
_LIBRARY_PACKAGES = ("abc", "builtins", "pydantic", "typing")
_KINDS = (
    procbench.MethodSpec,
    procbench.DatasetSpec,
    procbench.MetricSpec,
    procbench.ExtractorSpec,
    procbench.SuiteSpec,
)


def api():
    facts = {}
    for module in (procbench, procbench.io, procbench.metrics):
        for name in module.__all__:
            facts |= _describe(f"{module.__name__}.{name}", getattr(module, name))
    return facts


def _describe(name, thing):
    if isinstance(thing, type):
        return _class(name, thing)
    if inspect.isroutine(thing):
        return {name: "function"} | _arguments(name, thing)
    if isinstance(thing, int | float | str | tuple):
        return {name: repr(thing)}
    return {name: "object"}


def _arguments(name, function):
    facts = {}
    parameters = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(parameters):
        if parameter.name == "self":
            continue
        if parameter.kind == parameter.VAR_KEYWORD:
            facts[f"{name}(**)"] = "accepted"
            continue
        if parameter.kind == parameter.VAR_POSITIONAL:
            facts[f"{name}(*)"] = f"position {position}"
            continue
        kind = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"position {position}"
        if parameter.kind == parameter.POSITIONAL_ONLY:
            kind += " only"
        facts[f"{name}({parameter.name})"] = f"{kind}; {_default(parameter)}"
    return facts


def _default(parameter):
    if parameter.default is parameter.empty:
        return REQUIRED
    return "a function" if inspect.isroutine(parameter.default) else repr(parameter.default)


def _class(name, kind):
    facts = {name: "class"}
    if issubclass(kind, Exception):
        for base in (Exception, ValueError, RuntimeError):
            if issubclass(kind, base):
                facts[f"{name}.{base.__name__}"] = "base class"
    elif issubclass(kind, pydantic.BaseModel):
        facts |= _fields(name, kind)
    else:
        facts |= _arguments(name, kind)
    if dataclasses.is_dataclass(kind):
        fields = [field.name for field in dataclasses.fields(kind)]
    else:
        fields = getattr(kind, "_fields", ())
    for member in _members(kind):
        if member not in fields:
            facts |= _member(f"{name}.{member}", kind, member)
    return facts | {f"{name}.{field}": "attribute" for field in fields}


def _members(kind):
    own = [base for base in kind.__mro__ if base.__module__.split(".")[0] not in _LIBRARY_PACKAGES]
    names = {name for base in own for name in vars(base)}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def _member(name, kind, member):
    thing = getattr(kind, member)
    if not inspect.isroutine(thing):
        return {name: "attribute"}
    must_override = getattr(thing, "__isabstractmethod__", False)
    return {name: f"method; {REQUIRED}" if must_override else "method"} | _arguments(name, thing)


def _fields(name, model):
    """A model's fields, and those of the models that they hold."""
    facts = {}
    for field_name, field in model.model_fields.items():
        default = REQUIRED
        if not field.is_required():
            value = field.get_default(call_default_factory=True)
            default = json.dumps(value, default=str)
        # A new version of a stored format changes what is written, not what is accepted.
        is_version = field_name == "format_version"
        facts[f"{name}({field_name})"] = "field" if is_version else f"field; {default}"
        for part in _models_in(field.annotation):
            facts |= _class(f"{name}.{field_name}", part)
    return facts


def _models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel):
        return [annotation]
    return [model for part in typing.get_args(annotation) for model in _models_in(part)]


def plugins():
    facts = {}
    for kind in _KINDS:
        word = kind.__name__.removesuffix("Spec").lower()
        for spec in procbench.available(kind):
            name = f"{word} {spec.name}"
            facts[name] = getattr(spec, "track", "registered")
            if kind not in (procbench.MetricSpec, procbench.SuiteSpec):
                facts |= _fields(name, procbench.load_target(spec.target))
    return facts


def commands():
    facts = {}
    for spec in procbench.available(procbench.CommandSpec):
        target = procbench.load_target(spec.target)
        app = typer.Typer(add_completion=False)
        if isinstance(target, typer.Typer):
            app.add_typer(target, name=spec.name)
            command = typer.main.get_command(app).commands[spec.name]
        else:
            app.command()(target)
            command = typer.main.get_command(app)
        facts |= _command(spec.name, command)
    return facts


def _command(name, command):
    facts = {name: "command"}
    for word, subcommand in getattr(command, "commands", {}).items():
        facts |= _command(f"{name} {word}", subcommand)
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for position, argument in enumerate(arguments):
        facts[f"{name}({position})"] = _with_default("argument", argument)
    for option in command.params:
        if option in arguments:
            continue
        kind = "switch" if option.is_flag else "value"
        for flag in (*option.opts, *option.secondary_opts):
            facts[f"{name}({flag})"] = _with_default(kind, option)
    for parameter in command.params:
        if parameter.multiple or parameter.nargs == -1:
            flag = max(parameter.opts, key=len)
            key = arguments.index(parameter) if parameter in arguments else flag
            facts[f"{name}({key}, again)"] = "accepted"
    return facts


def _with_default(kind, parameter):
    if parameter.required:
        return f"{kind}; {REQUIRED}"
    if parameter.default is None or parameter.default == "":
        return kind
    return f"{kind}; {parameter.default}"


def json_keys(name, value):
    """The path of every key in a JSON value, with the kind of what it holds."""
    facts = {}
    if isinstance(value, dict):
        facts[name] = "object"
        for key, part in value.items():
            facts |= json_keys(f"{name}.{key}", part)
    elif isinstance(value, list):
        facts[name] = "list"
        for part in value:
            facts |= json_keys(f"{name}[]", part)
    elif isinstance(value, bool):
        facts[name] = "boolean"
    elif isinstance(value, int | float):
        facts[name] = "number"
    else:
        facts[name] = "null" if value is None else "text"
    return facts


def breaks(released, today):
    """Each way in which a program written against `released` would fail `today`."""
    found = []
    for name, was in released.items():
        if name not in today:
            found.append(f"{name} is gone")
        elif not _still_holds(was, today[name]):
            found.append(f"{name} was [{was}] and is [{today[name]}]")
    for name, now in today.items():
        owner = name.rpartition("(" if name.endswith(")") else ".")[0]
        if name not in released and owner in released and now.endswith(REQUIRED):
            found.append(f"{name} is new and required")
    return found


def _still_holds(was, now):
    """What was required may have become optional."""
    if was.endswith(REQUIRED):
        return was.partition(";")[0] == now.partition(";")[0]
    return was == now

"""Writes api.md from the docstrings. `make api` runs it."""

import dataclasses
import inspect
import re
import textwrap
import typing
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import griffe
from pydantic import BaseModel

PAGE = Path(__file__).with_name("api.md")
MODULES = (
    "procbench",
    "procbench.metrics",
    "procbench.io",
    "procbench_datasets",
    "procbench_leaderboard",
    "procbench_discover",
)
EXAMPLE_IMPORTS = """\
from pathlib import Path

import numpy as np

import procbench
from procbench import io, metrics
"""

# The page's sections, under the module or folder of the harness that defines their names.
_SECTIONS = {
    "api": "Running",
    "results": "Results",
    "procbench_leaderboard": "Comparisons, tables, figures and pages",
    "procbench_datasets": "Getting data",
    "procbench_discover": "Your own recordings",
    "contracts.data": "Data",
    "contracts.arrays": "Data",
    "registry": "Finding plugins and datasets",
    "tracks": "Tracks",
    "contracts.method": "Writing a method",
    "contracts": "Writing other plugins",
    "cache": "Cache and files",
    "execution": "Devices and clusters",
    "errors": "Errors",
    "metrics": "Metrics",
    "io": "Reading files",
}
_INTRODUCTION = f"""\
<!-- Made from the docstrings by `make api`. -->
# Python API

These names are public, and programs that use them keep working in later releases. Any other module
may change. A row is one feature vector of a video, and the id -1 is background.
[The protocol](protocol.md) defines the metrics, which raise `ValueError` for ids or lengths that
don't fit.

Each example runs in an empty folder, after:

```python
{EXAMPLE_IMPORTS}```"""

Definition = griffe.Function | griffe.Class | griffe.Attribute


@dataclasses.dataclass(frozen=True)
class Entry:
    """A public name, with its value and its source."""

    name: str
    value: Any
    source: Definition

    @property
    def summary(self) -> str:
        """The docstring's prose, without its sections."""
        return "\n\n".join(self.sections("text"))

    def sections(self, kind: str) -> list[Any]:
        parsed = self.source.docstring.parsed if self.source.docstring else []
        return [section.value for section in parsed if section.kind.value == kind]

    def items(self, *kinds: str) -> list[Any]:
        """The items under headings such as "parameters" or "raises"."""
        return [item for kind in kinds for section in self.sections(kind) for item in section]

    def described(self, name: str) -> str:
        """What the docstring says of one argument or field."""
        for item in self.items("parameters", "attributes"):
            if item.name.lstrip("*") == name:
                return str(item.description)
        member = self.source.all_members.get(name) if self.source.is_class else None
        return member.docstring.value if member and member.docstring else ""

    @property
    def examples(self) -> list[str]:
        notes = self.sections("admonition")
        return [note.description for note in notes if note.kind == "example"]

    @property
    def arguments(self) -> list[griffe.Parameter]:
        if not isinstance(self.source, griffe.Function):
            return []
        return [each for each in self.source.parameters if each.name not in ("self", "cls")]

    @property
    def attributes(self) -> list["Entry"]:
        """A class's fields, then its constants and properties."""
        fields = list(_defaults(self.value))
        attributes = [member for member in self._members() if member.source.is_attribute]
        ranks = {name: rank for rank, name in enumerate(fields)}
        return sorted(attributes, key=lambda member: ranks.get(member.source.name, len(fields)))

    @property
    def methods(self) -> list["Entry"]:
        return [member for member in self._members() if member.source.is_function]

    def _members(self) -> Iterator["Entry"]:
        if not self.source.is_class:
            return
        for name, member in (self.source.members | self.source.all_members).items():
            if not name.startswith(("_", "model_")):
                yield Entry(f"{self.name}.{name}", getattr(self.value, name, None), _source(member))


@cache
def entries() -> list[Entry]:
    """Every public name, each followed by the parts that it holds."""
    # A result may take several lines, and what stands before a colon in it is not its name.
    options = {"warnings": False, "returns_multiple_items": False, "returns_named_value": False}
    loader = griffe.GriffeLoader(docstring_parser="google", docstring_options=options)
    for package in {module.partition(".")[0] for module in MODULES}:
        loader.load(package, try_relative_path=False)
    sources = loader.modules_collection
    found = []
    for module in map(import_module, MODULES):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            found.append(Entry(path, value, _source(sources[path])))
            for field, part in _parts(value):
                source = sources[f"{part.__module__}.{part.__name__}"]
                found.append(Entry(f"{path}.{field}", part, source))
    return found


def _source(member: Any) -> Any:
    return member.final_target if member.is_alias else member


def _is_model(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseModel)


def _parts(value: Any) -> Iterator[tuple[str, type]]:
    """The models in a model's fields, such as a record's `method`."""
    if _is_model(value):
        for name, field in value.model_fields.items():
            for kind in (field.annotation, *typing.get_args(field.annotation)):
                if _is_model(kind):
                    yield name, kind


def _defaults(kind: Any) -> dict[str, Any]:
    """The default of each field of a class, or `MISSING`."""
    defaults = {}
    if _is_model(kind):
        for name, field in kind.model_fields.items():
            default = field.get_default(call_default_factory=True)
            defaults[name] = dataclasses.MISSING if field.is_required() else default
    elif dataclasses.is_dataclass(kind):
        for own in dataclasses.fields(kind):
            factory = own.default_factory
            defaults[own.name] = own.default if factory is dataclasses.MISSING else factory()
    return defaults


def page() -> str:
    sections: dict[str, list[Entry]] = {title: [] for title in _SECTIONS.values()}
    for entry in entries():
        sections[_section(entry)].append(entry)
    sections = {title: members for title, members in sections.items() if members}

    index = ["| Topic | Names |", "|---|---|"]
    for title, members in sections.items():
        links = [_link(entry) for entry in members if entry.name.rpartition(".")[0] in MODULES]
        index.append(f"| {title} | {', '.join(links)} |")
    blocks = [_INTRODUCTION, "\n".join(index)]
    for title, members in sections.items():
        blocks.append(f"## {title}")
        for entry in members:
            blocks += _render(entry, "###")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(entry: Entry) -> str:
    package, folder, module, *_ = entry.source.path.split(".")
    if package in _SECTIONS:
        return _SECTIONS[package]
    return _SECTIONS.get(f"{folder}.{module}") or _SECTIONS[folder]


def _link(entry: Entry) -> str:
    anchor = entry.name.replace(".", "").lower()
    return f"[`{entry.name.rpartition('.')[2]}`](#{anchor})"


def _render(entry: Entry, level: str) -> Iterator[str]:
    """The blocks of Markdown for one name. Some may be empty."""
    yield f"{level} `{entry.name}`"
    yield _declaration(entry)
    yield entry.summary
    yield "\n".join(_list_items(entry))
    for result in entry.items("returns", "yields"):
        verb = "Returns" if entry.items("returns") else "Yields"
        yield f"**{verb}** `{result.annotation}`. {_one_line(result.description)}"
    for error in entry.items("raises"):
        yield f"**Raises** `{error.annotation}`. {_one_line(error.description)}"
    for example in entry.examples:
        yield f"```pycon\n{example}\n```"
    shared = [method for method in entry.methods if _first_mention(method).name != method.name]
    if shared:
        links = [_link(_first_mention(method)) for method in shared]
        yield f"It also has {' and '.join(links)}."
    for method in entry.methods:
        if method not in shared:
            yield from _render(method, level + "#")


def _first_mention(method: Entry) -> Entry:
    """A method that several classes inherit is described under the first of them."""
    methods = (other for entry in entries() for other in entry.methods)
    return next(other for other in methods if other.source is method.source)


def _declaration(entry: Entry) -> str:
    name = entry.source.name
    if isinstance(entry.source, griffe.Function):
        code = name + _signature(entry.value)
    elif isinstance(entry.source, griffe.Attribute):
        if not isinstance(entry.value, int | str | tuple):
            return ""
        code = f"{name} = {entry.source.value}"
    elif issubclass(entry.value, Exception):
        code = f"class {name}({entry.value.__base__.__name__})"
    elif dataclasses.is_dataclass(entry.value):
        code = f"class {name}{_signature(entry.value)}"
    else:
        code = f"class {name}"
    return f"```py\n{textwrap.fill(code, 80, subsequent_indent='    ')}\n```"


def _signature(function: Any) -> str:
    """The arguments without their types, which the list below gives."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.name != "self":
            parameters.append(parameter.replace(annotation=parameter.empty))
    # A default such as <factory> or <function f at 0x1> has no spelling.
    return re.sub(r"=<[^>]*>", "=...", str(inspect.Signature(parameters)))


def _list_items(entry: Entry) -> Iterator[str]:
    for argument in entry.arguments:
        text = _one_line(entry.described(argument.name))
        yield f"- `{argument.name}` (`{argument.annotation}`): {text}"
    defaults = _defaults(entry.value)
    for attribute in entry.attributes:
        name, source = attribute.source.name, attribute.source
        facts = [f"`{source.annotation}`"] if source.annotation else []
        default = defaults.get(name, dataclasses.MISSING)
        # A dataclass's defaults stand in its declaration.
        if _is_model(entry.value) and default is not dataclasses.MISSING:
            facts.append(f"default `{default!r}`")
        if "property" in source.labels:
            facts.append("computed")
        details = f" ({', '.join(facts)})" if facts else ""
        yield f"- `{name}`{details}: {_one_line(entry.described(name))}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

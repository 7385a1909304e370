"""`procbench list`."""

import json
import shutil
import textwrap
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument

from procbench.cli import flags
from procbench.contracts import specs
from procbench.errors import unknown
from procbench.registry import plugins as registry
from procbench.registry.targets import load_target

_KINDS = {f"{word}s": kind for kind, word in registry.KINDS.items() if word != "command"}
_INTERNAL = ("target", "path", "sample", "fetch")


def list_plugins(
    what: Annotated[str, Argument(metavar="|".join(_KINDS), show_default=False)],
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="Show this one, with its parameters.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """List what the installed plugins offer."""
    what = what.lower()
    if what not in _KINDS:
        raise unknown("kind", what, _KINDS)
    kind = _KINDS[what]
    parameters = []
    entries: list[dict[str, Any]]
    if name:
        spec = registry.find(kind, name)
        parameters = _parameters(spec)
        entries = [_public_fields(spec) | {"parameters": parameters}]
    else:
        entries = [_public_fields(spec) for spec in registry.available(kind)]
    if as_json:
        print(json.dumps({what: entries}, indent=2))
        return
    _print_columns(
        [
            [entry["name"], entry.get("track", entry.get("content", "")), _about(entry)]
            for entry in entries
        ]
    )
    if parameters:
        print()
        _print_columns([[f"  {p['name']}={p['default']}", p["description"]] for p in parameters])


def _public_fields(spec: specs.Spec) -> dict[str, Any]:
    return {name: value for name, value in asdict(spec).items() if name not in _INTERNAL}


def _about(entry: dict[str, Any]) -> str:
    if entry.get("citation"):
        return f"{entry['summary']} ({entry['citation']})"
    return str(entry["summary"])


def _parameters(spec: specs.Spec) -> list[dict[str, str]]:
    from pydantic_core import to_jsonable_python

    from procbench.results.provenance import format_value

    if not isinstance(spec, specs.CodeSpec):
        return []
    model = load_target(spec.target)
    parameters = []
    for name, field in getattr(model, "model_fields", {}).items():
        default = "..." if field.is_required() else field.get_default(call_default_factory=True)
        about = " ".join((field.description or "").split())
        shown = format_value(to_jsonable_python(default))
        parameters.append({"name": name, "default": shown, "description": about})
    return parameters


def _print_columns(rows: list[list[str]]) -> None:
    """By hand, as importing Rich's tables would take as long as all the rest."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    screen_width = shutil.get_terminal_size().columns
    for *cells, text in rows:
        start = ""
        for cell, width in zip(cells, widths[:-1], strict=True):
            if width > 0:
                start += cell.ljust(width + 2)
        # Only the last column wraps.
        lines = textwrap.wrap(text, max(30, screen_width - len(start)))
        line_break = "\n" + " " * len(start)
        print((start + line_break.join(lines)).rstrip())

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
    found = [registry.find(_KINDS[what], name)] if name else registry.available(_KINDS[what])
    entries = [{k: v for k, v in asdict(spec).items() if k not in _INTERNAL} for spec in found]
    if name:
        entries[0]["parameters"] = _parameters(found[0])
    if as_json:
        print(json.dumps({what: entries}, indent=2))
        return
    _print_columns([[entry["name"], entry.get("track", ""), _about(entry)] for entry in entries])
    if name and (parameters := entries[0]["parameters"]):
        print()
        _print_columns([[f"  {p['name']}={p['default']}", p["description"]] for p in parameters])


def _about(entry: dict[str, Any]) -> str:
    return (
        f"{entry['summary']} ({entry['citation']})" if entry.get("citation") else entry["summary"]
    )


def _parameters(spec: specs.Spec) -> list[dict[str, str]]:
    from pydantic_core import to_jsonable_python

    from procbench.results.provenance import format_value

    model = load_target(spec.target) if isinstance(spec, specs.CodeSpec) else None
    parameters = []
    for name, field in getattr(model, "model_fields", {}).items():
        default = "..." if field.is_required() else field.get_default(call_default_factory=True)
        about = " ".join((field.description or "").split())
        shown = format_value(to_jsonable_python(default))
        parameters.append({"name": name, "default": shown, "description": about})
    return parameters


def _print_columns(rows: list[list[str]]) -> None:
    """By hand, as importing Rich's tables would take as long as all the rest."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
    for *cells, text in rows:
        start = "".join(c.ljust(w + 2) for c, w in zip(cells, widths, strict=True) if w)
        lines = textwrap.wrap(text, max(30, shutil.get_terminal_size().columns - len(start)))
        print((start + f"\n{' ' * len(start)}".join(lines)).rstrip())

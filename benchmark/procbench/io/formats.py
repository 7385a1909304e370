"""Which file endings are read, and the readers that plugins add."""

from functools import cache
from pathlib import Path
from typing import Any

from procbench.contracts.specs import FileContent, FormatSpec
from procbench.errors import InputError, wrap_plugin_errors
from procbench.registry.guard import plugin_code
from procbench.registry.plugins import uncontested
from procbench.registry.targets import load_target


def format_suffixes(content: FileContent) -> tuple[str, ...]:
    """List the file endings that are read, those of plugins included.

    Args:
        content: "labels", "features" or "subtitles".

    Returns:
        The endings in lower case, with the dot, as `list_files` takes them.

    Example:
        >>> io.format_suffixes("subtitles")
        ('.srt', '.vtt', '.tsv', '.json')
    """
    endings = [suffix.lower() for spec in _formats(content) for suffix in spec.suffixes]
    return tuple(dict.fromkeys(endings))


def read_by_plugin(path: Path, content: FileContent) -> Any:
    """What the first plugin that knows this file reads from it. None if no plugin does."""
    for spec in _formats(content):
        if _is_built_in(spec) or path.suffix.lower() not in map(str.lower, spec.suffixes):
            continue
        with wrap_plugin_errors(f"Reading {path} as {spec.name}", InputError), plugin_code():
            found = load_target(spec.target)(path)
        if found is not None:
            return found
    return None


@cache
def _formats(content: FileContent) -> list[FormatSpec]:
    """Ours come first, so that installing a plugin doesn't change which file is preferred."""
    specs = [spec for spec in uncontested(FormatSpec) if spec.content == content]
    return sorted(specs, key=_is_built_in, reverse=True)


def _is_built_in(spec: FormatSpec) -> bool:
    return spec.target.startswith("procbench.io:")

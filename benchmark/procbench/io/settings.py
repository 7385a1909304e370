"""YAML that people write by hand."""

from pathlib import Path
from typing import Any

from procbench.errors import InputError
from procbench.io.limits import MAX_YAML_BYTES, MAX_YAML_DEPTH, MAX_YAML_VALUES
from procbench.io.text import read_text


def read_yaml(path: Path) -> Any:
    r"""Read one YAML document.

    Args:
        path: The file.

    Returns:
        Plain values, or None if the file is empty.

    Raises:
        InputError: The file is unreadable, not valid YAML, too large, or repeats a key.

    Example:
        >>> _ = Path("dataset.yaml").write_text("fps: 2\nbackground: [idle]\n")
        >>> io.read_yaml(Path("dataset.yaml"))
        {'fps': 2, 'background': ['idle']}
    """
    import yaml

    text = read_text(path, limit=MAX_YAML_BYTES)
    # Parsing that many values would take seconds.
    if max(2 * text.count(": "), text.count(","), text.count("- ")) > MAX_YAML_VALUES:
        raise InputError(f"{path}: more than the limit of {MAX_YAML_VALUES:,} values.")
    try:
        _check(text)
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = ", ".join(filter(None, (error.context, error.problem)))
        hint = " Indent with spaces, not tabs." if "'\\t'" in cause else ""
        raise InputError(f"{path}, line {mark.line + 1 if mark else 1}: {cause}.{hint}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        # PyYAML lets the errors of int(), date() and its own tag tables through.
        raise InputError(f"{path}: not valid YAML ({str(error).splitlines()[0]}).") from None


def _check(text: str) -> None:
    """Apply the limits to the stream of events, before anything recurses or an alias expands."""
    import yaml

    def refuse(problem: str) -> yaml.MarkedYAMLError:
        return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)

    values = 0
    sizes: dict[str | None, int] = {}
    # For each open collection: its first event, the values before it, its items and its keys.
    stack: list[tuple[Any, int, list[Any], set[str]]] = []
    event: Any
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            opening, before, _, _ = stack.pop()
            sizes[opening.anchor] = values - before
        if not isinstance(event, yaml.NodeEvent):
            continue
        if stack:
            opening, _, items, keys = stack[-1]
            is_key = isinstance(opening, yaml.MappingStartEvent) and len(items) % 2 == 0
            items.append(event)
            if is_key and isinstance(event, yaml.ScalarEvent):
                if event.value in keys:
                    raise refuse(f"the key {event.value!r} is given twice")
                keys.add(event.value)
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append((event, values, [], set()))
            # An alias to a collection that is still open would never end.
            sizes[event.anchor] = MAX_YAML_VALUES
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(stack) > MAX_YAML_DEPTH:
            raise refuse(f"nested deeper than the limit of {MAX_YAML_DEPTH} levels")
        if values > MAX_YAML_VALUES:
            raise refuse(f"more than the limit of {MAX_YAML_VALUES:,} values, counting aliases")

"""JSON and XML, with limits that are checked before parsing."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from procbench.errors import InputError
from procbench.io.limits import MAX_DOCUMENT_BYTES, MAX_JSON_VALUES, MAX_XML_TAGS
from procbench.io.text import read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read_json(path: Path) -> Any:
    return parse_json(read_text(path, limit=MAX_DOCUMENT_BYTES), str(path))


def parse_json(text: str, where: str) -> Any:
    if sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        raise InputError(f"{where}: more than the limit of {MAX_JSON_VALUES:,} values.")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InputError(f"{where}: the JSON is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{where}: not valid JSON ({error}).") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The json module would keep the last of two equal keys, and so lose a video."""
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values and values[key] != value:
            raise ValueError(f"the key {key[:50]!r} is given twice")
        values[key] = value
    return values


def read_xml(path: Path) -> "Element":
    """Read an XML file. Entities are refused, and nothing that the file points to is opened.

    Args:
        path: A file in UTF-8 or UTF-16.

    Returns:
        Its root element.

    Raises:
        InputError: The file is unreadable, too large, or not well-formed.

    Example:
        >>> _ = Path("a.xml").write_text('<steps><step name="boil"/></steps>')
        >>> io.read_xml(Path("a.xml"))[0].get("name")
        'boil'
    """
    from defusedxml import DefusedXmlException, ElementTree

    text = read_text(path, limit=MAX_DOCUMENT_BYTES).lstrip()
    if text.count("<") > MAX_XML_TAGS or text.count("=") > 4 * MAX_XML_TAGS:
        raise InputError(
            f"{path}: beyond the limits of {MAX_XML_TAGS:,} tags and {4 * MAX_XML_TAGS:,} "
            "attributes."
        )
    # Defaults in a DTD are copied to every element, so they multiply as entities do.
    if "<!ATTLIST" in text:
        raise InputError(f"{path}: XML attribute declarations are not supported.")
    try:
        root: Element = ElementTree.fromstring(text)
    except DefusedXmlException:
        raise InputError(f"{path}: XML entities are not supported.") from None
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path}: damaged or truncated XML ({error}).") from None
    return root

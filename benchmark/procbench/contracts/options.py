"""Typed settings of methods, adapters and extractors."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from procbench.errors import InputError, unknown


class Options(BaseModel):
    """A frozen model whose fields users set with `-p name=value` or `-o name=value`."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        protected_namespaces=(),
        defer_build=True,
        use_attribute_docstrings=True,
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any], *, kind: str = "option") -> Self:
        """Build from a user's values, which may all be text.

        Args:
            values: A value for each field that isn't to keep its default.
            kind: What errors call a field, such as "kmeans parameter".

        Returns:
            An instance with those values.

        Raises:
            InputError: A name is unknown, or a value doesn't fit its field.
        """
        for name in values:
            if name not in cls.model_fields:
                raise unknown(kind, str(name), cls.model_fields)
        values = dict(values)
        for name, value in values.items():
            if _is_nothing(value) and _allows_none(cls.model_fields[name]):
                values[name] = None
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            decoded = values | _decode_refused(values, error)
        try:
            return cls.model_validate(decoded)
        except ValidationError as error:
            raise _input_error(kind, values, error) from None

    def changed(self) -> dict[str, Any]:
        """List the fields that differ from their defaults.

        Returns:
            Their values by name, as JSON would hold them.
        """
        return self.model_dump(mode="json", exclude_defaults=True)


def parse_pairs(pairs: Iterable[str] | None) -> dict[str, str]:
    """Turn repeated `name=value` arguments into a dictionary.

    Args:
        pairs: The values of a flag such as `-p`. None means none.

    Returns:
        Each name's last value, as text.

    Raises:
        InputError: A pair lacks its name or its `=`.

    Example:
        >>> procbench.parse_pairs(["states=20", "vote = states"])
        {'states': '20', 'vote': 'states'}
    """
    values = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise InputError(f"Expected name=value, but got {pair!r}.")
        values[name.strip()] = value.strip()
    return values


def _is_nothing(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() in ("none", "null", "")


def _allows_none(field: FieldInfo) -> bool:
    """Whether None is what `none` must mean. A field that also takes a list gets an empty one."""
    kinds = [get_origin(kind) or kind for kind in get_args(field.annotation)]
    return type(None) in kinds and tuple not in kinds and list not in kinds


def _decode_refused(values: Mapping[str, Any], error: ValidationError) -> dict[str, Any]:
    """Read as JSON or as a list with commas what a field refused as it was."""
    decoded: dict[str, Any] = {}
    for problem in error.errors():
        name = _field_name(problem)
        if name not in values or isinstance(values[name], list | tuple | dict):
            continue
        text = str(values[name]).strip()
        wants_list = problem["type"] in ("tuple_type", "list_type")
        if wants_list and _is_nothing(text):
            decoded[name] = []
        elif wants_list and not text.startswith("["):
            decoded[name] = [part.strip() for part in text.split(",")]
        else:
            with suppress(ValueError, RecursionError):
                decoded.setdefault(name, json.loads(text))
    return decoded


def _input_error(kind: str, values: Mapping[str, Any], error: ValidationError) -> InputError:
    """The first problem, with the value as the user gave it."""
    problem = error.errors()[0]
    name = _field_name(problem)
    if name in values:
        subject = f"{kind} {name}={values[name]}"
    elif name:
        subject = f"{kind} {name}"
    else:
        subject = kind
    return InputError(f"Bad {subject}: {problem['msg']}.")


def _field_name(problem: ErrorDetails) -> str:
    """Empty for a problem with the model as a whole."""
    return str(problem["loc"][0]) if problem["loc"] else ""

"""Methods given as objects, which may hold more than their parameters say."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from procbench.cache.state import state_of
from procbench.contracts.method import Method


def with_params(method: Method, params: Mapping[str, Any], kind: str) -> Method:
    """The object itself, or a copy with other parameters. `kind` names them in errors."""
    if not params:
        return method
    # Built anew, so that values are checked, and what the class derives from them follows.
    copy = type(method).parse({**_given_fields(method), **params}, kind=kind)
    for name, value in private_state(method).items():
        if name in type(method).__private_attributes__:
            setattr(copy, name, value)
        elif name not in params:
            vars(copy)[name] = value
    return copy


def private_state(method: Method) -> dict[str, Any]:
    """What an object holds that neither its class nor its recorded parameters account for."""
    held = _unrecorded(method)
    if not held:
        return {}
    try:
        usual = _unrecorded(type(method).model_validate(_recorded_fields(method)))
    except Exception:  # Its class has a constructor of its own, which may fail in any way.
        return held
    return {
        name: value
        for name, value in held.items()
        if name not in usual or not _same_state(value, usual[name])
    }


def params_lost_in_record(method: Method) -> dict[str, Any]:
    """The parameters whose recorded JSON doesn't give them back, such as a wrapped method."""
    recorded = method.changed()
    lost = {}
    for name, value in _given_fields(method).items():
        field = type(method).model_fields[name]
        altered = name in recorded and not _reads_back(recorded[name], field.annotation, value)
        if altered or field.exclude:
            lost[name] = value
    return lost


def _reads_back(recorded: Any, annotation: Any, value: Any) -> bool:
    try:
        return bool(recorded == value or TypeAdapter(annotation).validate_python(recorded) == value)
    except Exception:  # The user's own types may refuse to be built, or compared, in any way.
        return False


def _given_fields(method: Method) -> dict[str, Any]:
    return {name: value for name, value in method if name in method.model_fields_set}


def _recorded_fields(method: Method) -> dict[str, Any]:
    recorded = _recorded_names(method)
    return {name: value for name, value in _given_fields(method).items() if name in recorded}


def _recorded_names(method: Method) -> set[str]:
    return {name for name, field in type(method).model_fields.items() if not field.exclude}


def _unrecorded(method: Method) -> dict[str, Any]:
    recorded = _recorded_names(method)
    attributes = vars(method) | (method.__pydantic_private__ or {})
    return {name: value for name, value in attributes.items() if name not in recorded}


def _same_state(one: Any, other: Any) -> bool:
    digest = state_of(one).digest
    return digest is not None and digest == state_of(other).digest

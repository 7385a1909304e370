"""Hashes of what objects and classes hold in memory, which no source file shows."""

import dis
import hashlib
import inspect
import io
import pickle
import sys
from argparse import Namespace
from dataclasses import dataclass, is_dataclass
from enum import Enum
from functools import cache, cached_property, lru_cache, partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from pydantic import BaseModel

from procbench.cache.imports import module_file, origin, own_file

_DECORATED = (staticmethod, classmethod)
_VALUES = (int, float, str, type(None), bytes, range, Enum, PurePath, np.generic)
_CONTAINERS = (tuple, list, dict, set, frozenset, np.ndarray, Namespace, SimpleNamespace, BaseModel)
_CALLABLES = (FunctionType, CodeType, partial, type)
_SETTINGS = (*_VALUES, *_CONTAINERS, *_CALLABLES)
_SETS = (set, frozenset)
# A list that a function only adds to, such as a log of its calls, can't affect its result.
_ADDING = (("append",), ("extend",), ("add",))
_MISSING = object()


@dataclass(frozen=True)
class State:
    digest: str | None
    """None if some part can't be hashed, such as an open file."""
    definitions: tuple[Any, ...]
    """The user's own classes and functions in it."""


def state_of(value: Any) -> State:
    """Equal digests mean equal state. The reverse usually holds, and only reuse depends on it."""
    stream = io.BytesIO()
    pickler = _StatePickler(stream)
    try:
        pickler.dump(value)
    except Exception:  # An object can refuse to be pickled with any error.
        return State(None, tuple(pickler.definitions))
    return State(hashlib.sha256(stream.getbuffer()).hexdigest()[:16], tuple(pickler.definitions))


def has_own_name(definition: Any) -> bool:
    """Whether its name leads to it. That of a class made by a function doesn't."""
    found: Any = sys.modules.get(definition.__module__)
    for name in definition.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is definition


class _StatePickler(pickle.Pickler):
    """Writes the user's classes and functions by content, not by name. Nothing is read back."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, protocol=5)
        self.definitions: list[Any] = []
        self._is_users_module = cache(_is_users_module)

    def persistent_id(self, value: Any) -> Any:
        """Stands in for a set of names, whose order differs from one process to the next."""
        if isinstance(value, _SETS) and all(isinstance(item, str) for item in value):
            return sorted(value)
        return None

    def reducer_override(self, value: Any) -> Any:
        content: object
        if isinstance(value, ModuleType):
            content = value.__name__
        elif isinstance(value, CodeType):
            content = value.co_code, value.co_consts, value.co_names
        elif isinstance(value, _DECORATED):
            content = value.__func__
        elif isinstance(value, property):
            content = value.fget
        elif isinstance(value, cached_property):
            content = value.func
        elif isinstance(value, FunctionType) and self._is_users(value):
            self.definitions.append(value)
            content = _function_content(value)
        elif isinstance(value, type) and self._is_users(value):
            self.definitions.append(value)
            content = _class_content(value)
        elif "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            content = value.detach().cpu().numpy()  # Its own pickle holds a memory address.
        else:
            return NotImplemented
        # As an object's state, which may refer back to the object.
        return object, (), (content,)

    def _is_users(self, definition: Any) -> bool:
        if definition.__module__ == "builtins":
            return False
        if definition.__module__ == "__main__" or not has_own_name(definition):
            return True
        return self._is_users_module(definition.__module__)


def _is_users_module(name: str) -> bool:
    file = module_file(sys.modules[name])
    return file is not None and origin(file) == "own"


def _function_content(function: FunctionType) -> object:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    # A script may change a module's settings, or replace one of its functions, between two runs.
    used = {}
    for names in _globals_used(function.__code__):
        value, attributes = _look_up(names, function.__globals__)
        value = _unwrapped(value)
        only_added_to = isinstance(value, list | set) and attributes in _ADDING
        if _may_be_setting(value) and not only_added_to:
            used[names] = value
    return function.__code__, function.__defaults__, function.__kwdefaults__, closure, used


@lru_cache(maxsize=4096)
def _globals_used(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """Each use of a global with the attributes that follow it: ("config", "RATE")."""
    uses: list[list[str]] = []
    within_use = False
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            uses.append([step.argval])
            within_use = True
        elif within_use and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            uses[-1].append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            within_use = False
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return (*map(tuple, uses), *(use for part in inner for use in _globals_used(part)))


def _look_up(names: tuple[str, ...], namespace: dict[str, Any]) -> tuple[Any, tuple[str, ...]]:
    """What the names lead to through the user's own modules, and the names that are left."""
    value, attributes = namespace.get(names[0], _MISSING), names[1:]
    if attributes and isinstance(value, ModuleType) and own_file(value) is not None:
        return _look_up(attributes, vars(value))
    return value, attributes


def _unwrapped(value: Any) -> Any:
    """For a kernel or another object that wraps a function of the user's, that function's code.

    Not the globals that it reads: the wrapper may have compiled or cached their earlier values.
    """
    if _may_be_setting(value) or not callable(value):
        return value
    inner = inspect.getattr_static(value, "__wrapped__", None)
    if not isinstance(inner, FunctionType):
        return value
    return inner.__code__ if origin(inner.__code__.co_filename) == "own" else value


def _may_be_setting(value: Any) -> bool:
    """Not any object: the pickle of some differs in each process."""
    return isinstance(value, _SETTINGS) or is_dataclass(value)


def _class_content(kind: type) -> object:
    attributes = {
        name: value for name, value in vars(kind).items() if not _is_bookkeeping(name, value)
    }
    if issubclass(kind, BaseModel):
        fields = kind.model_fields | kind.__private_attributes__
        for name, field in fields.items():
            attributes[name] = field.default, field.default_factory
    return kind.__qualname__, kind.__bases__, attributes


def _is_bookkeeping(name: str, value: Any) -> bool:
    """Whether Python or pydantic put it in the class."""
    if name.startswith("__"):
        return not (isinstance(value, FunctionType) and has_own_name(value)) and name != "__call__"
    return name in ("_abc_impl", "model_config", "model_fields", "model_computed_fields")

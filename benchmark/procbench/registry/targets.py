"""Imports the code that a description, or `--method file.py:Class`, points at."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32

from procbench.errors import InputError, unknown
from procbench.registry.guard import plugin_code

# The folder of the last file imported by path, while it is on sys.path only for that file's sake.
_lent: list[str] = []


def load_target(target: str) -> Any:
    """Import what "module:name" or "path/to/file.py:name" points at."""
    where, _, name = target.rpartition(":")
    try:
        with plugin_code():
            is_file = where.endswith(".py")
            module = _import_file(where) if is_file else importlib.import_module(where)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"Can't import {where}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise unknown(f"name in {where}", name, (n for n in vars(module) if n[0] != "_"))
    return getattr(module, name)


def own_import_path() -> list[str]:
    return [entry for entry in sys.path if entry not in _lent]


def _import_file(where: str) -> ModuleType:
    path = Path(where).expanduser().resolve()
    spec = importlib.util.spec_from_file_location(f"procbench_file_{crc32(bytes(path)):x}", path)
    if not path.is_file() or spec is None:
        raise InputError(f"There is no file {where}.")
    _lend(path.parent)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Not exec_module: its bytecode cache misses an edit of the same size within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _lend(folder: Path) -> None:
    """Let a file import its neighbours, as a script can, and not those of an earlier file."""
    for old in _lent:
        for name, module in list(sys.modules.items()):
            file = str(getattr(module, "__dict__", {}).get("__file__"))
            top = f"{old}{os.sep}{name.partition('.')[0]}"
            if file.startswith((f"{top}.py", top + os.sep)):
                del sys.modules[name]
    sys.path[:] = own_import_path()
    _lent[:] = [] if str(folder) in sys.path else [str(folder)]
    sys.path += _lent

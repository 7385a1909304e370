"""Imports the code that a description, or `--method file.py:Class`, points at."""

import importlib
import importlib.util
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from procbench.cache import imports
from procbench.errors import InputError, unknown
from procbench.registry.file_modules import module_name
from procbench.registry.guard import plugin_code


@dataclass
class _LoadedFile:
    """What importing a file by its path added to this process."""

    file: Path | None = None
    path_entries: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)


_last = _LoadedFile()


def load_target(target: str) -> Any:
    """Import the object that a description's `target` points at.

    A file is run anew at each call, and can import the modules beside it, as a script can.

    Args:
        target: `"package.module:name"` or `"path/to/file.py:name"`.

    Returns:
        The class, function or other object of that name.

    Raises:
        InputError: If the module can't be imported, or has no such name.

    Example:
        >>> import procbench
        >>> spec = procbench.find(procbench.MethodSpec, "uniform")
        >>> issubclass(procbench.load_target(spec.target), procbench.DiscoveryMethod)
        True
    """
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
        public = [known for known in vars(module) if not known.startswith("_")]
        raise unknown(f"name in {where}", name, public)
    return getattr(module, name)


def module_of_target(target: str) -> ModuleType:
    """The module of a target that has been loaded."""
    where = target.rpartition(":")[0]
    if where.endswith(".py"):
        return sys.modules[module_name(Path(where).expanduser().resolve())]
    return sys.modules[where]


def own_import_path() -> list[str]:
    """`sys.path` without the entries that are there only for the last file imported by path."""
    added = _added_path_entries()
    return [entry for entry in sys.path if entry not in added]


def _added_path_entries() -> set[str]:
    if _last.file is None:
        return set()
    return _last.path_entries | imports.added_to_path[_last.file]


def _import_file(where: str) -> ModuleType:
    path = Path(where).expanduser().resolve()
    spec = importlib.util.spec_from_file_location(module_name(path), path)
    if not path.is_file() or spec is None:
        raise InputError(f"There is no file {where}.")
    _unload_last_file()
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    path_before, modules_before = set(sys.path), set(sys.modules)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        # Not exec_module, which would leave a __pycache__ beside the file.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        _last.file = path
        _last.path_entries = set(sys.path) - path_before
        _last.modules = set(sys.modules) - modules_before
    return module


def _unload_last_file() -> None:
    """So that the next file gets its own helpers, as they are now, even under the same names."""
    if _last.file is None:
        return
    folders = [Path(entry).resolve() for entry in _added_path_entries()]
    files = _own_modules()
    # Compiled code can't be imported twice, so a package that has some stays.
    compiled = {name.partition(".")[0] for name, file in files.items() if file.suffix != ".py"}
    reloadable = _last.modules - compiled
    for name, file in files.items():
        top = name.partition(".")[0]
        in_folders = any(file.is_relative_to(f / top) or file == f / f"{top}.py" for f in folders)
        if in_folders or top in reloadable:
            del sys.modules[name]
            imports.executed.pop(file, None)
    sys.path[:] = own_import_path()
    imports.added_to_path.pop(_last.file, None)
    _last.file = None


def _own_modules() -> dict[str, Path]:
    files = {}
    for name, module in list(sys.modules.items()):
        file = imports.own_file(module)
        # Plugins and other files stay loaded: other methods of the run hold their classes.
        # So does the running program, which may lie beside the file.
        if file is not None and not name.startswith("procbench") and name != "__main__":
            files[name] = file
    return files

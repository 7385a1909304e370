"""Notes which of the user's files this process has run, and which file asked for each.

Import statements can be read from the source. This covers the rest: `importlib`, a changed
`sys.path`, and a file that was edited after it was imported. It is imported with `procbench`
itself, so it uses only the standard library.
"""

import functools
import hashlib
import importlib
import importlib.util
import inspect
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, Literal

Origin = Literal["own", "harness", "library"]

UNKNOWN = "unknown"
"""Stands for the hash of a file whose content, as it ran, can't be known."""

executed: dict[Path, str] = {}
"""The hash that each file had when it last ran."""
imported_by: dict[Path, set[Path]] = defaultdict(set)
"""For each file, the files that it has imported or run."""
added_to_path: dict[Path, set[str]] = defaultdict(set)
"""For each file, what its method or cached step added to `sys.path` as it ran."""

_running: list[Path] = []
_resolved: dict[str, Path] = {}

_HARNESS = Path(__file__).resolve().parents[1]
_STANDARD_LIBRARY = Path(os.__file__).resolve().parent
_INSTALLED = ("site-packages", "dist-packages")
# These import on their caller's behalf.
_LOADERS = (__name__, "procbench.registry.targets")


@functools.cache
def origin(file: str | Path) -> Origin:
    """Whose a file is. Packages named `procbench_*` are plugins: own code, even when installed."""
    if str(file).startswith("<"):
        return "library"
    for folder in _INSTALLED:
        _, found, inside = str(file).rpartition(f"{os.sep}{folder}{os.sep}")
        if found and not inside.startswith("procbench"):
            return "library"
    path = Path(file).resolve()
    if path.is_relative_to(_HARNESS):
        return "harness"
    if path.is_relative_to(_STANDARD_LIBRARY) and set(path.parts).isdisjoint(_INSTALLED):
        return "library"
    return "own"


def resolved(file: str) -> Path:
    """A path without its symbolic links. That is slow, so it is kept while it leads to the file."""
    with suppress(KeyError, OSError):
        known = _resolved[file]
        # Hard links are one file in several folders, and its neighbours there may differ.
        if known.samefile(file) and known.stat().st_nlink == 1:
            return known
    _resolved[file] = Path(os.path.realpath(file))  # Unlike `resolve`, it never raises on a loop.
    return _resolved[file]


def module_file(module: object) -> Path | None:
    """The file that a module came from, if it still exists."""
    # Not getattr, which makes a lazy module load.
    file = inspect.getattr_static(module, "__file__", None)
    if not isinstance(file, str):
        return None
    path = resolved(file)
    return path if path.is_file() else None


def own_file(module: object) -> Path | None:
    """The same for a module of the user's own, and None for any other."""
    file = inspect.getattr_static(module, "__file__", None)
    if isinstance(file, str) and origin(file) == "own":
        return resolved(file)
    return None


def code_hash(path: Path) -> str:
    """A hash of a file of code that ignores its line endings."""
    try:
        content = path.read_bytes()
    except OSError:
        return UNKNOWN
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


@contextmanager
def running(file: Path | None) -> Iterator[None]:
    """Mark the call of a method or cached step that `file` defines."""
    if file is None:
        yield
        return
    path_before = set(sys.path)
    _running.append(file)
    try:
        yield
    finally:
        _running.pop()
        added_to_path[file] |= set(sys.path) - path_before


@functools.cache
def watch_imports() -> None:
    """Start taking notes, for the life of the process."""
    for module in list(sys.modules.values()):
        _note_earlier_import(module)
    sys.addaudithook(_on_audit_event)
    import_module = importlib.import_module

    # Asking for a module that is already loaded raises no audit event.
    @functools.wraps(import_module)
    def noting_import_module(name: str, package: str | None = None) -> Any:
        module = import_module(name, package)
        with suppress(Exception):  # As in `_on_audit_event`.
            file = own_file(module)
            if file is not None and file.is_file():
                _note_importer(file)
        return module

    importlib.import_module = noting_import_module


def _note_earlier_import(module: object) -> None:
    file = own_file(module)
    if file is None:
        return
    bytecode = getattr(getattr(module, "__spec__", None), "cached", None)
    if bytecode and _is_newer(file, Path(bytecode)):
        executed[file] = UNKNOWN
    else:
        executed[file] = code_hash(file)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec":
        # An error here would be raised in the host program, from a call that isn't about us.
        with suppress(Exception):
            _note_execution(getattr(arguments[0], "co_filename", ""))
    elif event == "open" and _is_stale_bytecode(arguments[0]):
        opener = sys._getframe().f_back
        if opener is not None and opener.f_code is SourceFileLoader.get_data.__code__:
            # An import that can't read the bytecode compiles the source.
            raise OSError(f"{arguments[0]} is older than its source.")


def _note_execution(name: str) -> None:
    if not name.endswith(".py") or origin(name) == "library":
        return
    file = resolved(name)
    if file.is_file():
        executed[file] = code_hash(file)
        imported_by.pop(file, None)
        _note_importer(file)


def _is_stale_bytecode(path: object) -> bool:
    """Python would use it after an edit that keeps the size and falls in the same second."""
    if not isinstance(path, str) or not path.endswith(".pyc"):
        return False
    try:
        source = importlib.util.source_from_cache(path)
        return origin(source) == "own" and _is_newer(Path(source), Path(path))
    except (ValueError, OSError):
        return False


def _is_newer(source: Path, bytecode: Path) -> bool:
    try:
        return source.stat().st_mtime_ns > bytecode.stat().st_mtime_ns
    except OSError:
        return False


def _note_importer(file: Path) -> None:
    if origin(file) == "own":
        importer = _importer()
        if importer is not None:
            imported_by[importer].add(file)


def _importer() -> Path | None:
    """The file that wants the import under way. None if it is only the harness or its caller."""
    frame = inspect.currentframe()
    while frame is not None:
        code = frame.f_code
        whose = origin(code.co_filename)
        if whose == "own" and (_running or code.co_name == "<module>"):
            return resolved(code.co_filename)
        if whose == "harness" and frame.f_globals.get("__name__") not in _LOADERS:
            break
        frame = frame.f_back
    return _running[-1] if _running else None

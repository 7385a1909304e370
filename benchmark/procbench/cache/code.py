"""Hashes of source code, by which an edit outdates results and cached steps.

Code is known in two parts. What its import statements reach is hashed before it runs, and is part
of a key. What shows only as it runs is stored with the result, and checked before that is reused.
"""

import ast
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Any

from procbench.cache import imports
from procbench.cache.digest import change_stamp, digest
from procbench.cache.imports import UNKNOWN, code_hash, module_file, origin, resolved

_MODULE_ENDINGS = (f"{os.sep}__init__.py", *EXTENSION_SUFFIXES, ".py")
_NEVER_HASHED = sys.stdlib_module_names | {"", "__main__"}


@dataclass(frozen=True)
class Code:
    """The files behind a class or function."""

    source: str | None = None
    """A hash of `files`. None if they don't say what would run: there are none, as in a notebook,
    or one has changed since its import."""
    file: Path | None = None
    """The one that defines it."""
    files: frozenset[Path] = frozenset()
    """That one, and the user's own that its import statements reach."""
    search_path: tuple[str, ...] = ()

    def other_imports(self) -> dict[str, str]:
        """What it has used besides `files`: a hash for each file, a version for each library."""
        finder = _Finder(self.search_path)
        used: dict[str, str] = {}
        seen, waiting = set(self.files), list(self.files)
        seen_names: set[str] = set()
        while waiting:
            file = waiting.pop()
            found = set(imports.imported_by.get(file, ()))
            names = _imported_names(file) - seen_names
            seen_names |= names
            for name in names:
                loaded = _loaded_file(name) or finder.find(name)
                if loaded is None:
                    continue
                if origin(loaded) == "own":
                    found.add(loaded)
                elif origin(loaded) == "library" and "." not in name:
                    used[name] = _library_version(name)
            for new in found - seen:
                seen.add(new)
                waiting.append(new)
                used[self._name_of(new, finder)] = imports.executed.get(new) or code_hash(new)
        return dict(sorted(used.items()))

    def still_has(self, other_imports: Mapping[str, str]) -> bool:
        """Whether each of an earlier `other_imports()` can be found, and is as it was."""
        finder = _Finder(self.search_path)
        for name, before in other_imports.items():
            file = self._locate(name, finder)
            if file is not None and origin(file) == "own":
                now = code_hash(file)
            else:
                now = _library_version(name)
            if now == UNKNOWN or now != before:
                return False
        return True

    def adopt(self, other_imports: Iterable[str]) -> None:
        """Count as imported what a reused result once imported, so that its users depend on it."""
        finder = _Finder(self.search_path)
        for name in other_imports:
            file = self._locate(name, finder)
            if self.file is not None and file is not None and origin(file) == "own":
                imports.imported_by[self.file].add(file)

    def _name_of(self, file: Path, finder: "_Finder") -> str:
        """Its module's name, or else its path from the defining file. Records are shared."""
        name = _module_name(file)
        if finder.find(name) == file:
            return name
        assert self.file is not None
        if set(file.parents[:-1]).isdisjoint(self.file.parents):
            return f".../{file.name}"
        return "./" + Path(os.path.relpath(file, self.file.parent)).as_posix()

    def _locate(self, name: str, finder: "_Finder") -> Path | None:
        if "/" not in name:
            return finder.find(name)
        return None if self.file is None else (self.file.parent / name).resolve()


def code_of(definition: Any, *others: Any) -> Code:
    """The code of a class or function, with that of its base classes and of `others`.

    Each may also be a module. Imports are followed within its own package and into the user's own
    modules. So editing a shared algorithm outdates the methods that use it, and no others.
    """
    file = _file_of(definition)
    if file is None:
        return Code()
    starts = {file}
    for other in (*getattr(definition, "__mro__", ()), *others):
        other_file = _file_of(other)
        if other_file is None and _module_of(other) is sys.modules["__main__"]:
            return Code()
        if other_file is not None and origin(other_file) == "own":
            starts.add(other_file)
    search_path = _search_path(file)
    files = _reached_from(starts, _module_name(file).partition(".")[0], _Finder(search_path))
    hashes = {path: code_hash(path) for path in files}
    as_imported = all(imports.executed.get(path, now) == now for path, now in hashes.items())
    name = getattr(definition, "__qualname__", None)
    source = digest(name, _by_file_name(hashes)) if as_imported else None
    return Code(source, file, files, search_path)


def source_digest(definition: Any) -> str | None:
    """The `source` of a class or function's `Code`."""
    return code_of(definition).source


def merged_imports(each: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """The imports of several units as one. A file that changed between them has no one hash."""
    merged: dict[str, str] = {}
    for used in each:
        for name, content in used.items():
            merged[name] = content if merged.get(name, content) == content else UNKNOWN
    return dict(sorted(merged.items()))


def _by_file_name(hashes: Mapping[Path, str]) -> list[tuple[str, str]]:
    """Without their folders, so that the hash is the same on every machine."""
    return sorted((path.name, content) for path, content in hashes.items())


def _module_of(definition: Any) -> ModuleType | None:
    if isinstance(definition, ModuleType):
        return definition
    return sys.modules.get(definition.__module__)


def _file_of(definition: Any) -> Path | None:
    return module_file(_module_of(definition))


def _loaded_file(name: str) -> Path | None:
    return module_file(sys.modules[name]) if name in sys.modules else None


def _search_path(file: Path) -> tuple[str, ...]:
    """Without what running code has added, so that a hash is the same before and after a unit."""
    added = {entry for entries in imports.added_to_path.values() for entry in entries}
    entries = [entry for entry in sys.path if entry not in added]
    return tuple(str(Path(entry).absolute()) for entry in [*entries, str(_root(file))])


def _reached_from(starts: set[Path], package: str, finder: "_Finder") -> frozenset[Path]:
    reached, waiting = set(starts), list(starts)
    while waiting:
        for name in _imported_names(waiting.pop()):
            in_package = name.partition(".")[0] == package
            file = finder.find(name, inside_libraries=in_package)
            if file is None or file in reached:
                continue
            if in_package or origin(file) == "own":
                reached.add(file)
                waiting.append(file)
    return frozenset(reached)


class _Finder:
    """Finds modules' files without importing their packages, as `importlib` would have to."""

    def __init__(self, search_path: tuple[str, ...]) -> None:
        self._search_path = search_path
        self._found: dict[str, Path | None] = {}

    def find(self, name: str, *, inside_libraries: bool = False) -> Path | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names:
            return None
        package = self._search(top, self._search_path)
        if name == top:
            return package
        if package is None:  # A namespace package has no file, and may span several folders.
            return self._search(name, self._search_path)
        if package.name == "__init__.py" and (inside_libraries or origin(package) == "own"):
            return self._search(name, [str(package.parents[1])])
        return None

    def _search(self, name: str, folders: Iterable[str]) -> Path | None:
        if name not in self._found:
            # As text, since every unit tries thousands of paths and most are no file.
            stems = (os.sep.join([folder, *name.split(".")]) for folder in folders)  # noqa: PTH118
            paths = (stem + ending for stem in stems for ending in _MODULE_ENDINGS)
            file = next(filter(os.path.isfile, paths), None)
            self._found[name] = None if file is None else resolved(file)
        return self._found[name]


def _root(file: Path) -> Path:
    """The folder that holds a file's top package, or else the file itself."""
    return next(folder for folder in file.parents if not (folder / "__init__.py").is_file())


def _module_name(file: Path) -> str:
    parts = file.relative_to(_root(file)).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def _imported_names(file: Path) -> frozenset[str]:
    """Every name that may be a module which the file imports, at its top or in a function."""
    try:
        return _read_imported_names(change_stamp(file), file)
    except (OSError, SyntaxError, ValueError):  # Importing it would fail too, and say why.
        return frozenset()


@lru_cache(maxsize=1024)
def _read_imported_names(stamp: object, file: Path) -> frozenset[str]:
    names = {_module_name(file)}
    for node in ast.walk(ast.parse(file.read_bytes())):
        names.update(_names_in(node, file))
    # The harness's own top package names every module, for type checkers.
    if origin(file) != "harness":
        names |= {package for name in names for package in _packages_above(name)}
    return frozenset(name for name in names if name.partition(".")[0] not in _NEVER_HASHED)


def _names_in(node: ast.AST, file: Path) -> Iterator[str]:
    match node:
        case ast.Import(names=aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(module=module, names=aliases, level=level):
            base = [module] if module else []
            if level:
                base = [*_package_parts(file, level), *base]
            yield ".".join(base)
            yield from (".".join([*base, alias.name]) for alias in aliases)
        case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
            if ast.unparse(function).endswith(("import_module", "__import__")):
                yield name


def _package_parts(file: Path, level: int) -> tuple[str, ...]:
    """The package that a relative import with `level` dots starts from."""
    folder = file.parents[level - 1]
    # A namespace package has no __init__.py to show where it begins.
    roots = [_root(file), *(Path(entry).resolve() for entry in sys.path)]
    root = next((root for root in roots if root in folder.parents), folder)
    return folder.relative_to(root).parts


def _packages_above(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts))]


def _library_version(name: str) -> str:
    try:
        return _installed_version("scikit-learn" if name == "sklearn" else name)
    except metadata.PackageNotFoundError:
        # Slow, and needed only where a library is imported under another name than its own.
        versions = map(_installed_version, _distributions().get(name, ()))
        return ",".join(sorted(set(versions))) or "none"


def _installed_version(distribution: str) -> str:
    text = metadata.distribution(distribution).read_text("METADATA")
    if text is None:  # An egg has no such file.
        return metadata.version(distribution)
    return _parsed_version(text, distribution)


@lru_cache(maxsize=256)
def _parsed_version(text: str, distribution: str) -> str:
    """Parsing the metadata is slow, and every unit asks. `text` changes with an upgrade."""
    return metadata.version(distribution)


_distributions = cache(metadata.packages_distributions)

"""Digests of source code, by which an edit outdates results and cached steps."""

import ast
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from procbench.cache.digest import digest, file_stamp

# For each module, the import that it came from and its file's hash when that was first seen.
_imported: dict[str, tuple[object, str]] = {}


def source_digest(code: Any) -> str | None:
    """A hash of the file that defines a class or function, and of its package's that it imports.

    So editing a shared algorithm outdates the methods that use it, and no others. None where the
    files don't say what would run: there is none, as in a notebook, or one has changed since its
    import.
    """
    file = getattr(sys.modules.get(code.__module__), "__file__", None)
    if file is None or not file.endswith(".py") or not Path(file).is_file():
        return None
    start = Path(file)
    root = start.parents[code.__module__.count(".") + (start.name == "__init__.py")]
    package = code.__module__.partition(".")[0] if root != start.parent else None
    hashes: dict[Path, str] = {}
    waiting, current = [start], True
    while waiting:
        if (path := waiting.pop()) not in hashes:
            hashes[path], imported = _scan(file_stamp(path), path, root, package)
            waiting += imported
            name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            current &= _as_imported(code.__module__ if path == start else name, hashes[path])
    return digest(code.__qualname__, sorted(hashes.values())) if current else None


def _as_imported(module: str, content: str) -> bool:
    # Each import or reload makes a new spec.
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if spec is None or _imported.get(module, (None,))[0] is not spec:
        _imported[module] = spec, content
    return _imported[module][1] == content


@lru_cache(maxsize=1024)
def _scan(stamp: object, path: Path, root: Path, package: str | None) -> tuple[str, list[Path]]:
    """The hash of one file, and the files under `root` that it imports."""
    source = path.read_bytes().replace(b"\r\n", b"\n")
    here = path.relative_to(root).parts
    modules: list[list[str]] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = [*here[: -node.level], *(node.module.split(".") if node.module else ())]
            modules += [base, *([*base, alias.name] for alias in node.names)]
    # A lone file's neighbours count as its package, unless they are just other installed packages.
    lone = package is None and root.name not in ("site-packages", "dist-packages")
    own = [root.joinpath(*parts) for parts in modules if parts and (lone or parts[0] == package)]
    files = [file for stem in own for file in (stem.with_suffix(".py"), stem / "__init__.py")]
    return digest(source), [file for file in files if file.is_file()]

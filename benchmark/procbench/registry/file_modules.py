"""The package in which files given by path, as in `--method file.py:Class`, are modules.

Pickle names a function by its module. A process that a method spawns imports this package on the
way to that module, and so gains the finder below.
"""

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from zlib import crc32

__path__: list[str] = []


def module_name(file: Path) -> str:
    """A name that no other file or library has."""
    return f"{__name__}.file_{crc32(bytes(file)):x}"


class _FileFinder:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith(f"{__name__}."):
            return None
        # A spawned process inherits sys.path, which ends with the file's folder.
        for folder in reversed(sys.path):
            for file in Path(folder).resolve().glob("*.py"):
                if module_name(file) == name:
                    return importlib.util.spec_from_file_location(name, file)
        return None


sys.meta_path.append(_FileFinder)

"""Writes a new plugin package from the files in template/."""

import re
from pathlib import Path
from string import Template

from procbench.contracts.specs import MethodSpec
from procbench.errors import InputError
from procbench.registry import plugins as registry

_TEMPLATES = Path(__file__).with_name("template")

# Names that would hide one of procbench's own packages, or mean something else to --method.
_RESERVED = ("all", "datasets", "discover", "leaderboard", "methods", "suite")


def write_plugin(folder: Path) -> str:
    """Write the package, and return the name of its method, which comes from the folder's."""
    name = _method_name(folder)
    if folder.exists() and not _is_empty_folder(folder):
        raise InputError(f"{folder} already exists and is not an empty folder.")
    # The prefix keeps a folder named "random" or "torch" from hiding that module.
    package = f"procbench_{name.replace('-', '_')}"
    targets = {
        "pyproject.toml": folder / "pyproject.toml",
        "README.md": folder / "README.md",
        "plugin.py": folder / "src" / package / "__init__.py",
        "method.py": folder / "src" / package / "method.py",
        "test_method.py": folder / "tests" / "test_method.py",
    }
    for source, target in targets.items():
        template = Template((_TEMPLATES / f"{source}.txt").read_text(encoding="utf-8"))
        text = template.substitute(name=name, package=package, distribution=f"procbench-{name}")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")
    return name


def _method_name(folder: Path) -> str:
    words = re.findall(r"[a-z0-9]+", folder.resolve().name.lower())
    if words and words[0] == "procbench":
        del words[0]
    name = "-".join(words)
    rule = f"The method is named after the folder {folder}"
    if not name:
        raise InputError(f"{rule}, and it needs letters or digits of its own.")
    if name in _RESERVED or name in registry.names(MethodSpec):
        raise InputError(f"{rule}, and {name!r} is taken.")
    return name


def _is_empty_folder(path: Path) -> bool:
    """Hidden files, such as .git, don't count."""
    return path.is_dir() and not any(path.glob("[!.]*"))

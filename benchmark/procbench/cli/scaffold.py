"""Writes a new plugin package from the files in template/."""

import re
from pathlib import Path
from string import Template

from procbench.contracts.specs import MethodSpec
from procbench.errors import InputError
from procbench.registry import plugins as registry

# Names that would hide one of procbench's own packages, or mean something else to --method.
_RESERVED = ("all", "datasets", "leaderboard", "methods", "suite")


def write_plugin(folder: Path) -> str:
    """Returns the name of the method, which comes from the folder's."""
    words = re.findall(r"[a-z0-9]+", folder.resolve().name.lower())
    name = "-".join(words[1:] if words[:1] == ["procbench"] else words)
    if not name or name in _RESERVED or name in registry.names(MethodSpec):
        cause = f"{name!r} is taken" if name else "it needs letters or digits of its own"
        raise InputError(f"The method is named after the folder {folder}, and {cause}.")
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} already exists and is not an empty folder.")
    # The prefix keeps a folder named "random" or "torch" from hiding that module.
    package = f"procbench_{name.replace('-', '_')}"
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "plugin.py": f"src/{package}/__init__.py",
        "method.py": f"src/{package}/method.py",
        "test_method.py": "tests/test_method.py",
    }
    for source, target in files.items():
        template = Template((Path(__file__).with_name("template") / f"{source}.txt").read_text())
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(
            template.substitute(name=name, package=package, distribution=f"procbench-{name}")
        )
    return name

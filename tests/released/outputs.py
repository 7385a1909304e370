"""Runs every command that prints JSON, so that each list in its output has an entry."""

import json
import shutil
from pathlib import Path

from tests.released.surface import json_keys

STORED = Path(__file__).with_name("stored")
_SMALL_DEMO = ["-o", "tasks=1", "-o", "videos=5", "-o", "rows=40", "-o", "steps=3"]
_LISTED = {
    "methods": "kmeans",
    "datasets": "demo",
    "metrics": "mof",
    "extractors": "timm",
    "suites": None,
}
_FAILING = """
import procbench

class Failing(procbench.DiscoveryMethod):
    def discover(self, task):
        raise ValueError("on purpose")
"""


def printed_keys(cli):
    """`cli` runs a command in the current folder, which is empty."""
    shutil.copytree(STORED / "dataset", "dataset")
    Path("failing.py").write_text(_FAILING)
    folder = ["--dataset", "folder", "--data", "dataset"]
    commands = {
        "run": ["run", "--method", "uniform,alayrac,failing.py:Failing", *folder],
        "run completion": ["run", "--method", "uniform-spaced", "--folds", "1", *_SMALL_DEMO],
        "score": ["score", "dataset/tea/labels", *folder],
        "data check": ["data", "check", "folder", "--data", "dataset"],
    }
    for kind, name in _LISTED.items():
        commands[f"list {kind}"] = ["list", kind]
        if name is not None:
            commands[f"list {kind} {name}"] = ["list", kind, name]
    facts = {}
    for name, words in commands.items():
        facts |= json_keys(name, json.loads(cli(*words, "--json").stdout))
    return facts

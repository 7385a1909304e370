"""The rules of docs/architecture.md that import-linter can't check."""

import ast
import re
from pathlib import Path

import pytest

from procbench import TRACKS

ROOT = Path(__file__).parents[1]
HARNESS = ROOT / "benchmark/procbench"
PACKAGES = {path.name: path for path in ROOT.glob("*/procbench*") if (path / "py.typed").exists()}


def branches_on_a_track(source):
    """The lines that compare with a track's name, match it, or key a table by it."""
    lines = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare | ast.MatchValue):
            suspects = list(ast.walk(node))
        elif isinstance(node, ast.Dict):
            suspects = node.keys
        else:
            continue
        if any(isinstance(it, ast.Constant) and it.value in TRACKS for it in suspects):
            lines.append(node.lineno)
    return lines


@pytest.mark.parametrize(
    "source", ['track == "discovery"', 'track in ("completion",)', '{"discovery": "jaccard"}']
)
def test_a_branch_on_a_track_is_found(source):
    assert branches_on_a_track(source) == [1]


def test_only_the_tracks_know_their_names():
    found = {
        str(path.relative_to(ROOT)): branches_on_a_track(path.read_text())
        for package in PACKAGES.values()
        for path in package.rglob("*.py")
        if not path.is_relative_to(HARNESS / "tracks")
    }
    assert len(found) > 100
    assert {path: lines for path, lines in found.items() if lines} == {}


def test_the_files_on_the_architecture_page_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    paths = [str(path) for package in PACKAGES.values() for path in (package, *package.rglob("*"))]
    named = re.findall(r"`([\w/]+(?:/|\.py))`", page)
    assert len(named) > 30
    missing = [name for name in named if not any(p.endswith(f"/{name.rstrip('/')}") for p in paths)]
    assert missing == []

"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import procbench
from procbench.api.check import check_method

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    """The fenced blocks, but for those under a comment that says what else they need."""
    found = re.findall(rf"(<!-- needs .*-->\n)?```{language}\n((?s:.*?))```", page.read_text())
    return [code for needs, code in found if not needs]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run_and_their_methods_conform(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "python"):
        exec(code, names := {"__name__": "example"})
        for kind in names.values():
            if not isinstance(kind, type) or kind.__module__ != "example":
                continue
            if issubclass(kind, procbench.DiscoveryMethod | procbench.CompletionMethod):
                assert [check for check in check_method(kind()) if check.problem] == []
            elif issubclass(kind, procbench.Adapter):
                np.savez("video.npz", features=np.eye(2), labels=[0, 1])
                assert procbench.run("kmeans", kind().load(tmp_path)).results[0].metrics["mof"] == 1


@pytest.mark.slow
def test_the_commands_and_suites_of_the_running_page_work(cli, tmp_path):
    page = ROOT / "docs/running.md"
    (tmp_path / "suite.yaml").write_text(*blocks(page, "yaml"))
    lines = [line for code in blocks(page, "sh") for line in code.splitlines()]
    commands = [shlex.split(line)[1:] for line in lines]
    for suite in ("suite.yaml", ROOT / "examples/suite.yaml"):
        commands.append(["run", suite, "--task", "brew_coffee"])
    assert [cli(*words).returncode for words in commands] == [0] * 4


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tuning.md", "other-code.md"])
def test_the_commands_of_a_page_work(name, cli, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    lines = [line for code in blocks(ROOT / "docs" / name, "sh") for line in code.splitlines()]
    assert lines
    for program, *words in map(shlex.split, lines):
        if program == "python":
            subprocess.run([sys.executable, *words], check=True)
        else:
            # --debug spares the start of a worker.
            assert cli("--debug", *words).returncode == 0, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]

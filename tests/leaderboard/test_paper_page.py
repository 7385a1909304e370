"""docs/paper.md works from top to bottom."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from procbench.registry import plugins
from tests.harness.test_plugins import PIP

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs/paper.md"
FILES = {"class Method": "smooth/src/procbench_smooth/method.py", "reported:": "reported.yaml"}


def forget_plugins():
    for value in vars(plugins).values():
        if hasattr(value, "cache_clear"):
            value.cache_clear()


@pytest.fixture
def shell(cli, monkeypatch):
    """Runs a line quickly: with one seed, and in this process, which imports torch only once."""

    def run(line):
        program, *words = shlex.split(line.replace("--seeds 3", "--seeds 1"))
        if program == "procbench":
            done = cli(*words, "--debug")
            assert done.returncode == 0, done.stderr
            return done.stdout
        # As `pip install -e` does, but into a folder of the test's own.
        assert [program, *words[:2]] == ["pip", "install", "-e"]
        subprocess.run([*PIP, "--quiet", "--target", "site", words[2]], check=True)
        monkeypatch.syspath_prepend("site")
        monkeypatch.syspath_prepend(Path(words[2], "src").resolve())
        forget_plugins()
        return ""

    yield run
    forget_plugins()


def test_the_page_leads_from_a_new_plugin_to_a_table_and_figures(shell):
    printed = ""
    blocks = re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    for language, code in blocks:
        saved_as = [name for sign, name in FILES.items() if sign in code]
        if saved_as:
            Path(*saved_as).write_text(code)
        elif language == "sh":
            printed += "".join(map(shell, code.replace("\\\n", "").splitlines()))
        else:
            exec(code, {})

    assert re.search(r"Difference \S+, 95% interval \S+ to \S+, p", printed)
    assert "smooth (tuned): tuned on other tasks" in printed
    table = Path("main.tex").read_text()
    assert re.findall(r"^(\w+).* & \S*\d\.\d", table, re.MULTILINE) == [
        "uniform",
        "kmeans",
        "Ours",
        "Earlier",
    ]
    for name in ("timelines.pdf", "sweep.pdf", "steps.svg", "sweep.png", "by-task.csv"):
        assert Path(name).stat().st_size > 200
    assert any('"time/loss"' in path.read_text() for path in Path("results").rglob("*.json"))

"""A program written against 0.1.0 keeps working."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import procbench
from tests.released import surface
from tests.released.outputs import printed_keys

_HOOKS = {
    "methods": "procbench.MethodSpec(name='mine', target='a:b')",
    "datasets": "procbench.DatasetSpec(name='mine', target='a:b')",
    "metrics": "procbench.MetricSpec(name='mine', target='a:b')",
    "extractors": "procbench.ExtractorSpec(name='mine', target='a:b')",
    "suites": "procbench.SuiteSpec(name='mine', path=pathlib.Path('a.yaml'))",
    "commands": "procbench.CommandSpec(name='mine', target='a:b')",
}


def released(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return dict(line.split(": ", 1) for line in lines)


def test_public_names_keep_their_members_and_arguments():
    assert surface.breaks(released("api.txt"), surface.api()) == []


def test_registered_names_keep_their_parameters():
    assert surface.breaks(released("plugins.txt"), surface.plugins()) == []


def test_commands_keep_their_flags():
    flags = released("commands.txt")
    # The one default that was corrected: 0.1.0 assumed seven steps, whatever the videos showed.
    flags["discover(--steps)"] = "value; auto"
    assert surface.breaks(flags, surface.commands()) == []


def test_json_output_keeps_its_keys(cli):
    assert surface.breaks(released("json.txt"), printed_keys(cli)) == []


def test_the_entry_point_and_the_global_flags_work(cli):
    assert callable(import_module("procbench.cli.main").main)
    assert cli("--version").stdout == f"procbench {procbench.__version__}\n"
    for words in (["-h"], ["--help"], ["run", "-h"], ["list", "metrics", "--debug"]):
        assert cli(*words).returncode == 0
    assert cli("list", "methods", "no-such-method").returncode == 2


def test_an_installed_plugin_is_asked_through_every_hook(tmp_path):
    lines = ["import pathlib, procbench"]
    for kind, spec in _HOOKS.items():
        lines += ["@procbench.hookimpl", f"def procbench_{kind}():", f"    return [{spec}]"]
    (tmp_path / "mine.py").write_text("\n".join(lines))
    info = tmp_path / "mine-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[procbench]\nmine = mine\n")
    lines = ["import pathlib, procbench"]
    for spec in _HOOKS.values():
        lines.append(f"assert procbench.find(type({spec}), 'mine') == {spec}")
    # These need no import of their own.
    lines.append("procbench.io.read_labels, procbench.metrics.step_f1")
    subprocess.run([sys.executable, "-c", "\n".join(lines)], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("function", "is_break"),
    [
        (lambda a, b=1, *, c=2: None, False),
        (lambda a, b=1, d=0, *, e=0, c=2: None, False),
        (lambda a=0, b=1, *, c=2: None, False),
        (lambda a, *, c=2: None, True),
        (lambda a, d=0, b=1, *, c=2: None, True),
        (lambda a, *, b=1, c=2: None, True),
        (lambda a, b=1, *, c=3: None, True),
        (lambda a, b, *, c=2: None, True),
        (lambda a, b=1, *, c=2, d: None, True),
    ],
)
def test_only_a_break_is_reported(function, is_break):
    before = surface._describe("f", lambda a, b=1, *, c=2: None)
    assert bool(surface.breaks(before, surface._describe("f", function))) == is_break

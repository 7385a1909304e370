"""What the process prints, and how it takes Ctrl-C and a debugger."""

import json
import os
import subprocess

import pytest

import procbench
from tests.harness.helpers import install, write_folder


@pytest.fixture
def call(command, tmp_path):
    def call(*words, typed="", env=None):
        pipes = {"input": typed, "capture_output": True, "text": True}
        return subprocess.run([*command, *map(str, words)], cwd=tmp_path, env=env, **pipes)

    return call


NOISE = """
import atexit, ctypes, os
print("from Python")
os.system("echo from a subprocess")
ctypes.CDLL(None).puts(b"from C")
atexit.register(print, "at the exit")
"""
NOISY_PLUGIN = """
import procbench

@procbench.hookimpl
def procbench_methods():
    return [procbench.MethodSpec(name="noisy", target="noisy_code:Noisy")]

@procbench.hookimpl
def procbench_datasets():
    return [procbench.DatasetSpec(name="noisy", target="noisy_code:NoisyData", embedded=True)]
"""
NOISY_CODE = """
import procbench

class Noisy(procbench.DiscoveryMethod):
    def discover(self, task):
        return procbench.Discovery([[0] * video.rows for video in task.videos])

class NoisyData(procbench.Adapter):
    def load(self, root):
        print("while loading")
        return procbench.load_dataset("demo")
"""


@pytest.mark.parametrize(
    "words",
    ["run --method noisy --dataset noisy", "list methods noisy", "data check noisy"],
)
def test_json_stays_clean_whatever_plugins_print(call, tmp_path, words):
    variables = install(tmp_path / "site", "noisy", NOISE + NOISY_PLUGIN)
    (tmp_path / "site/noisy_code.py").write_text(NOISE + NOISY_CODE)
    done = call(*words.split(), "--json", env=variables)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)
    for source in ("Python", "a subprocess", "C"):
        assert f"from {source}" in done.stderr


@pytest.mark.parametrize("words", ["run --method uniform --dataset folder", "data check folder"])
def test_a_name_that_the_terminal_lacks_is_escaped(call, tmp_path, words):
    folder = write_folder(tmp_path / "data", tasks=["茶"], text="切切切煮煮/切切煮煮煮")
    done = call(*words.split(), "--data", folder, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0, done.stderr
    assert "\\u8336" in done.stdout


INTERRUPTED_IMPORT = """
import signal
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    {reaction}
"""


@pytest.mark.parametrize(
    ("module", "reaction"),
    [("typer", "raise"), ("numpy", "raise ImportError('a C extension was cut short')")],
)
def test_ctrl_c_during_start_up_prints_no_traceback(call, tmp_path, module, reaction):
    (tmp_path / f"{module}.py").write_text(INTERRUPTED_IMPORT.format(reaction=reaction))
    done = call("run", "--method", "uniform")
    assert done.returncode == 130
    assert "Traceback" not in done.stderr


@pytest.fixture
def paused(folder, tmp_path):
    """The words that run a method with a breakpoint on two tasks."""
    (tmp_path / "paused.py").write_text(
        "import procbench\n"
        "class Paused(procbench.DiscoveryMethod):\n"
        "    def discover(self, task):\n"
        "        breakpoint()\n"
        "        return procbench.Discovery([[0] * video.rows for video in task.videos])\n"
    )
    return ["run", "--method", "paused.py:Paused", "--dataset", "folder", "--data", folder]


def test_debug_stops_at_a_breakpoint(call, paused):
    typed = "p task.name.upper()\ncontinue\n" * 2
    done = call(*paused, "--debug", "--jobs", 2, "--json", typed=typed)
    assert done.returncode == 0, done.stderr
    assert "(Pdb) 'TEA'" in done.stderr
    assert "(Pdb) 'TOAST'" in done.stderr
    assert json.loads(done.stdout)["failed"] == []


def test_quitting_the_debugger_stops_the_run(call, paused, tmp_path):
    done = call(*paused, "--debug", typed="quit\ny\n")
    assert done.returncode == 130
    assert done.stderr.count("(Pdb)") == 1
    assert "Traceback" not in done.stderr
    assert not any(record.error for record in procbench.read_records(tmp_path / "results"))


def test_a_breakpoint_in_a_child_process_says_what_it_needs(cli, paused):
    done = cli(*paused, "--debug", "--timeout", 100, "--task", "tea")
    assert done.returncode == 1
    assert "A debugger needs --debug, without --timeout or --scheduler" in done.stderr

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import procbench
from procbench.api.check import check_method
from tests.harness.helpers import install
from tests.harness.method_files import method_file

PIP = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation"]
CLAIM = """
import procbench

@procbench.hookimpl
def procbench_methods():
    return [procbench.MethodSpec(name="Twin", target="nowhere:Twin")]
"""


def call(words, variables, cwd=None):
    words = list(map(str, words))
    return subprocess.run(words, env=variables, cwd=cwd, capture_output=True, text=True)


def pip_install(package, site):
    subprocess.run([*PIP, "--quiet", "--target", site, package], check=True)
    return os.environ | {"PYTHONPATH": str(site)}


@pytest.mark.slow
def test_the_example_installs_is_listed_and_runs(command, pytestconfig, tmp_path):
    variables = pip_install(pytestconfig.rootpath / "examples/change-points", tmp_path / "site")
    assert "change-points" in call([*command, "list", "methods"], variables).stdout
    done = call([*command, "run", "--method", "change-points", "--json"], variables, tmp_path)
    assert json.loads(done.stdout)["results"][0]["metrics"]["jaccard"] > 0.1


@pytest.mark.slow
def test_a_new_plugin_passes_its_test_and_reaches_the_leaderboard(cli, command, tmp_path):
    assert "pip install -e ./My_Idea" in cli("plugin", "new", "My_Idea").stdout
    variables = pip_install(tmp_path / "My_Idea", tmp_path / "site")
    done = call([sys.executable, "-m", "pytest", "My_Idea/tests"], variables)
    assert "1 passed" in done.stdout
    assert call([*command, "plugin", "check", "my-idea"], variables).returncode == 0
    assert call([*command, "run", "--method", "my-idea"], variables).returncode == 0
    assert cli("leaderboard").returncode == 0
    assert "my-idea" in (tmp_path / "results/leaderboard.csv").read_text()
    assert "already exists" in cli("plugin", "new", "My_Idea").stderr
    assert "'kmeans' is taken" in cli("plugin", "new", "kmeans").stderr


def test_broken_plugins_stop_nothing_else(command, tmp_path):
    install(site := tmp_path / "site", "no_import", "import absent_module")
    install(site, "no_exit", "raise SystemExit(5)")
    install(site, "bad_hook", CLAIM.replace("return", "return 1 / 0 +"))
    variables = install(site, "bad_target", f"{CLAIM}\nprint('chatter')")
    done = call([*command, "run", "--method", "uniform", "--json"], variables, tmp_path)
    assert done.returncode == 0
    assert len(json.loads(done.stdout)["results"]) == 1
    assert [done.stderr.count(f"{name} (") for name in ("no_import", "no_exit", "bad_hook")] == [
        1
    ] * 3
    done = call([*command, "run", "--method", "twin"], variables, tmp_path)
    assert (done.returncode, "Can't import nowhere" in done.stderr) == (2, True)


def test_two_claims_to_a_name_are_an_error_that_names_both(command, tmp_path):
    install(tmp_path / "site", "first_one", CLAIM)
    variables = install(tmp_path / "site", "second_one", CLAIM.replace("Twin", "TWIN"))
    done = call([*command, "list", "methods"], variables)
    assert done.returncode == 2
    assert "first_one" in done.stderr
    assert "second_one" in done.stderr


def test_a_third_party_adds_a_dataset_a_metric_and_a_command(command, tmp_path):
    source = """
import numpy as np
from procbench import *

class Tiny(Adapter):
    def load(self, root):
        return Dataset((Task("t", (Video("v", 4),), (np.array([0, 0, 1, 1]),), ("a", "b")),))

def rows(truth, prediction, steps):
    return steps / len(prediction[0])

def hello():
    print("hello there")

@hookimpl
def procbench_datasets():
    return [DatasetSpec(name="tiny", target="extras:Tiny", embedded=True)]

@hookimpl
def procbench_metrics():
    return [MetricSpec(name="rows", target="extras:rows", needs=("steps",))]

@hookimpl
def procbench_commands():
    return [CommandSpec(name="hello", target="extras:hello")]
"""
    variables = install(tmp_path / "site", "extras", source)
    words = ["run", "--method", "uniform", "--dataset", "tiny", "--metrics", "rows", "--json"]
    scores = json.loads(call([*command, *words], variables, tmp_path).stdout)["results"][0][
        "metrics"
    ]
    assert (scores["jaccard"], scores["rows"]) == (1, 0.5)
    assert call([*command, "hello"], variables).stdout == "hello there\n"


@pytest.mark.parametrize("name", [spec.name for spec in procbench.available(procbench.MethodSpec)])
def test_every_method_finishes_on_awkward_input_and_repeats(name, pytestconfig):
    params = {"epochs": 2} if name in ("cnc", "hvq") else {}  # These two train slowly.
    if name == "command":
        script = pytestconfig.rootpath / "examples/command/nearest_row.py"
        params = {"script": script, "interpreter": f"'{sys.executable}' -S"}
    assert [check for check in check_method(name, params) if check.problem] == []


class Careless(procbench.DiscoveryMethod):
    fault: str

    def discover(self, task):
        rng = np.random.default_rng(None if self.fault == "unseeded" else 0)
        features = task.videos[0].features()
        if self.fault == "writes":
            features += 1
        if self.fault == "second video":
            task.videos[1].features()
        return procbench.Discovery([rng.integers(task.steps, size=v.rows) for v in task.videos])


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("unseeded", "repeats for a seed"),
        ("writes", "leaves its input unchanged"),
        ("second video", "one video"),
    ],
)
def test_the_check_finds_each_fault(fault, check):
    assert [c.name for c in check_method(Careless(fault=fault)) if c.problem] == [check]


def test_the_check_of_a_dataset_names_a_bad_file(cli, folder):
    assert cli("plugin", "check", "folder", "--data", folder).returncode == 0
    np.save(path := folder / "tea/features/v1.npy", np.load(path) * np.nan)
    done = cli("plugin", "check", "folder", "--data", folder)
    assert (done.returncode, "v1.npy" in done.stdout) == (1, True)


def test_every_public_name_resolves():
    assert all(getattr(procbench, name) is not None for name in dir(procbench))


def test_a_star_import_leaves_pythons_own_io_alone():
    names = {}
    exec("import io\nfrom procbench import *", names)
    assert (names["io"].__name__, names["run"]) == ("io", procbench.run)


@pytest.mark.usefixtures("clean_process")
@pytest.mark.parametrize("start", ["spawn", "forkserver"])
def test_a_one_file_method_can_start_a_pool(in_worker, tmp_path, start):
    body = f"""
        import concurrent.futures, multiprocessing
        context = multiprocessing.get_context({start!r})
        with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
            cluster = pool.submit(one).result()
        """
    method = method_file(tmp_path / "code/my-method.v2.py", "def one(): return 1", body)
    assert in_worker(method, tasks="tea")[0] == [1]
